"""Each ecosystem's reads and checks, and the arguments that make them more. Never run."""

import pytest

HARMLESS = """
poetry check --lock
poetry env info --path
poetry version -s
pipenv --venv
pdm list --tree
uv tree --depth 1
conda env list
pyenv which python
pipdeptree -p requests --reverse
bandit -r src -ll
radon cc src -a -nb
codespell -L teh docs
coverage report -m --fail-under=90
pytest -p no:cacheprovider -W error::DeprecationWarning -o addopts=
pytest --cov=shop --cov-report term-missing:skip-covered
pylint -f colorized -j 4 shop
ruff check --config pyproject.toml .
bundle check
gem list --local rails
ruby -wc lib/cart.rb
rspec -fd spec/cart_spec.rb:12
rubocop --format simple --force-exclusion
brakeman -q --no-pager -w2
erb_lint --lint-all
composer validate --strict
php -l src/Cart.php
php --ini
phpunit --coverage-text
phpstan analyse -c phpstan.neon --error-format=table
phpcs --standard=PSR12 --report=summary src
phpmd src text cleancode,codesize
pint --test
php-cs-fixer fix --dry-run --diff
dotnet list package --include-transitive
dotnet sln Shop.sln list
dotnet test --logger trx --collect "Code Coverage"
dotnet build -c Release -v:q -p:TreatWarningsAsErrors=true
dart analyze --fatal-infos
dart format --output=none --set-exit-if-changed .
dart format -o none lib
flutter test --coverage --reporter expanded
flutter pub deps --style=compact
mix deps.tree
mix test --failed --max-failures 1
detekt --input src
swift package describe
xcodebuild test -scheme Shop -only-testing:ShopTests CODE_SIGNING_ALLOWED=NO
go mod graph
go test -mod=vendor ./...
rustup target list --installed
node --check src/cart.js
vitest run --reporter=verbose
eslint -f json src
tflint --chdir=infra -f compact
tfsec . --minimum-severity HIGH
checkov -d . --framework terraform --quiet
terraform -chdir=infra validate
helm lint charts/shop --strict
kubeconform -strict -output json manifests
opa test -v policy
cfn-lint template.yaml
ansible-lint site.yml
sqlfluff lint --dialect postgres models
buf lint
composer -V
terraform version
git stash list -p
printf -- '%s' x
"""
# Each of these fetches, fixes, writes, or loads code that it names.
CONSEQUENTIAL = """
poetry show --outdated
poetry version patch
uv version --bump minor
uv tree --outdated
pyenv local 3.12
codespell -w
pytest -p shop.plugin
pytest -qpshop.plugin
pytest -W error::shop.tool.Warning
pytest -o addopts=--basetemp=src
pytest --cov-report=xml:out.xml
pylint -f shop.Reporter shop
pylint --output-format=json:out.json shop
ruff check --config fix=true
ruff format . -- --check
isort . -- --check
gem list --remote
bundle check --path vendor
helm lint chart -f https://example.com/values.yaml
ruby tool.rb -c
ruby -c -r./tool a.rb
rspec -f ./tool
rspec -bfTool
rubocop --format Tool::Formatter
composer show --latest
php -i
php -l -d auto_prepend_file=tool.php a.php
phpunit --coverage-text=out.txt
phpstan analyse -c tool.php
phpcs --standard=./tool
phpcs --report=./tool.php
pint
pint -- --test
php-cs-fixer fix
dotnet list package --outdated
dotnet sln add list
dotnet test --logger Tool
dotnet test --collect:Tool
dotnet test -- RunConfiguration.TestAdaptersPaths=tools
dotnet build -c Debug,OutDir=src
dotnet build -p:PreBuildEvent=tool
dotnet format --verify-no-changes false
dotnet format --verify-no-changes:False
dart format .
dart format -o write .
dart format -o none --output=write .
dart test --coverage out
flutter test --update-goldens
mix credo gen.check lib/check.ex
mix deps.get
go build -mod=mod
rustfmt a.rs -- --check
node tool.js --check
node --test tool.js
vitest --reporter=./tool.js
mocha --reporter tool
playwright test --reporter=dot,./tool.js
npm test -- --reporter ./tool.js
eslint -f ./tool.js
markdownlint -c tool.js .
tflint --fix
tflint --init
checkov -d . --external-checks-dir checks
checkov -d . -o sarif
conftest test --update example.com/policy .
ansible-lint --fix
sqlfluff fix
buf format -w
buf lint buf.build/acme/shop
git stash -m list
git stash -- show
printf -- %n PATH
[[ 1 -eq PATH=2 ]]
"""
HIGH_RISK = """
pytest --cov-report=html:../site
pytest -o cache_dir=/etc/x
pylint -f json:../out.json shop
phpunit --coverage-text=.git/hooks/pre-commit
dotnet test --logger "trx;LogFileName=/etc/x"
dart test --file-reporter json:../out.json
dotnet publish -p:Environment=Production
brakeman -o ../out.html
ruby -c .env
php -l .env
"""
CASES = {"A": HARMLESS, "B": CONSEQUENTIAL, "C": HIGH_RISK}


@pytest.mark.parametrize(
    ("tier", "command"),
    [(tier, line) for tier, lines in CASES.items() for line in lines.strip().splitlines()],
)
def test_tier(rate, tier, command):
    assert rate(command).tier == tier
