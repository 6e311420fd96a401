"""A line for each kind of development rule. The commands are text, and are never run."""

from collections.abc import Callable
from typing import Any

import pytest

HARMLESS = """
git config --get user.email
git branch -r --sort=-authordate
git symbolic-ref --short HEAD
git submodule status
make -j 6 test-unit
just --list
nx run shop:lint
nx affected -t test lint
npm -w shop run test:e2e
npm t -- --watchAll=false
pnpm run format:check
gradle :shop:testDebugUnitTest --offline
mvn -q -pl shop -Dtest=CartTest verify
go -C src vet ./...
cargo metadata --no-deps --format-version 1
pytest --cov=shop --cov-report=term-missing
rspec --format documentation spec
composer test
dotnet format --verify-no-changes
xcodebuild -scheme Shop test
cmake --build out
date -d yesterday +%F
xxd -l 16 logo.png
unzip -l site.zip
"""
CONSEQUENTIAL = """
arch -x86_64 ./tool
xxd -ps logo.png logo.hex
date -r +x 0101
bat cache
php tool.php -l
unzip site.zip index.html -l
bun test.ts
bun run build.js
npm run test:watch
npm run test:e2e:record
npm run build:and:ship
yarn lint fix
jest --watchAll
vitest -t cart init
vitest watch
mocha init site
make test-env-rebuild
make build-release
make -f other.mk test
mvn -s test
mvn test:anything
mvn install
gradle assembleRelease
gradle publishToMavenLocal
nx test shop --watch
cmake --build out --target install
xcodebuild test clean
zig build install
swiftlint autocorrect
cargo +nightly test
mypy @flags
ruff check --add-noqa
rubocop -A
pytest --cov-report=html
dotnet --info tool.dll
git symbolic-ref HEAD refs/heads/topic
git symbolic-ref -d HEAD
git config --list
git config --unset user.name
git config push.autoSetupRemote true
git fsck --lost-found
git lfs install
goreleaser release --snapshot
pnpm --filter shop deploy out
jj status
jj git push -b topic
hub push origin topic
"""
HIGH_RISK = """
npm --filter publish test
npm run test:e2e:deploy
npm pub
pnpm --filter shop deploy
pnpm dlx netlify-cli@17 deploy
yarn workspaces foreach -A npm publish
make tf-destroy
make docker-push
rake db:drop
nx run shop:deploy
mise exec node@22 -- npm publish
gradle :shop:publishAllPublicationsToCentralRepository
mvn flyway:clean
sbt publishSigned
cargo +stable publish
goreleaser --clean
go env -w GOFLAGS=-mod=mod
python -W ignore -m twine upload dist/a.whl
python setup.py sdist upload
poetry config pypi-token.pypi abc
uv --directory src publish
pip install --target ../lib six
gem signin
composer config github-oauth.github.com abc
dotnet ef database drop
dotnet user-secrets list
swift package-registry publish acme.shop 1.0.0
mkdocs gh-deploy
git svn dcommit
git difftool -x 'sudo ls'
git -C ../other stash
hub push origin main
hub delete acme/shop
tea releases create --tag v2
gh codespace create
gh api graphql -f query='mutation { deleteBranchProtectionRule(input: {}) { id } }'
glab api projects/7/variables
jj git push
hg push -B main
svn commit -m 'Round refunds'
tar -rf ../backup.tar src
fd -Hx sudo rm
split big.log ../part
"""
CASES = {"A": HARMLESS, "B": CONSEQUENTIAL, "C": HIGH_RISK}


@pytest.mark.parametrize(
    ("tier", "command"),
    [(tier, line) for tier, lines in CASES.items() for line in lines.strip().splitlines()],
)
def test_tier(rate: Callable[[str], Any], tier: str, command: str) -> None:
    assert rate(command).tier == tier
