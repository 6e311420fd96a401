"""Python's test runners, type checkers, linters and formatters."""

from actors.classifier.judging.common import CHECK, READ, REWRITE, WRAPPER
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.development.choices import limited

_PYTEST = """-[qvxsl] -[km]=data -[nrWpo]= -[c]=read --tb= --maxfail= --lf --ff --co --collect-only
    --verbose --quiet --no-header --durations= --cov --no-cov --disable-warnings --timeout=
    --ignore=list --deselect= --strict-markers --color= --junitxml=write --junit-xml=write
    --basetemp=sweep --last-failed --failed-first --exitfirst --showlocals --capture= --no-summary
    --cov-branch --cov-fail-under= --doctest-modules --log-cli-level= --asyncio-mode= --dist=
    --fixtures --markers --ignore-glob=data --import-mode= --stepwise --sw --help --cov-report=
    --cov-append --cov-config=read --no-cov-on-fail --nf --new-first --lfnf= --stepwise-skip
    --durations-min= --strict-config --show-capture= --full-trace --setup-show --setup-plan
    --fixtures-per-test --runxfail --log-level= --log-file=write --numprocesses= --maxprocesses=
    --reruns= --reruns-delay= --count= --randomly-seed= --random-order --reuse-db --nomigrations
    --no-migrations --disable-pytest-warnings --continue-on-collection-errors --doctest-glob=data
    --hypothesis-seed= --hypothesis-show-statistics --benchmark-skip --benchmark-disable
    --benchmark-only --override-ini= --pythonwarnings= --cache-show --timeout-method= --html=write
    --report-log=write"""
_PYTEST_CHOICES = {
    "--cov-report": r"|term(?:-missing)?(?::skip-covered)?|(?!term)[\w-]+:(?P<file>.+)",
    "-p": r"no:[\w.-]+",
    # A category with a dot in it is imported.
    "-W|--pythonwarnings": r"\w+(?::[^:]*(?::(?:pytest\.)?\w*(?::.*)?)?)?",
    "-o|--override-ini": r"addopts=|log_cli(?:_level)?=\w+|(?:cache_dir|log_file)=(?P<file>.+)",
}
_RUFF_COMMON = """-- -[qvn] --quiet --verbose --no-cache --preview --diff --exclude=data --isolated
    --extend-exclude=data --force-exclude --line-length= --target-version= --config=read
    --output-format= --color="""
_RUFF = f"""{_RUFF_COMMON} --select= --ignore= --extend-select= --extend-ignore= --statistics
    --no-fix --show-files --show-settings --show-fixes --unsafe-fixes --exit-zero --ignore-noqa
    --per-file-ignores=data --fix:write --fix-only:write --add-noqa:write --output-file=write
    -[o]=write"""
_FORMAT = """-- -q -v --quiet --verbose --check --diff --color -l= --line-length= --profile=
    --exclude=data --extend-exclude=data --skip=data --target-version= --preview --fast
    --skip-string-normalization"""
_MYPY = """--strict --ignore-missing-imports --pretty --show-error-codes --no-error-summary -[pm]=
    --check-untyped-defs --disallow-untyped-defs --python-version= --no-incremental --exclude=data
    --follow-imports= --warn-unused-ignores --explicit-package-bases --config-file=read -[v]
    --package= --module= --platform= --namespace-packages --show-column-numbers --no-color-output
    --show-error-context --hide-error-context --hide-error-codes --show-traceback --no-pretty
    --warn-unreachable --warn-return-any --warn-redundant-casts --warn-unused-configs --verbose
    --no-implicit-optional --no-strict-optional --strict-equality --disallow-any-generics
    --disallow-incomplete-defs --disallow-untyped-calls --enable-error-code= --disable-error-code=
    --no-site-packages --cache-dir=write --junit-xml=write"""
_PYRIGHT = """-p=read --project=read --outputjson --level= --warnings --stats --verbose
    --pythonversion= --pythonplatform= --skipunannotated"""
_STYLE = """-[qv] --quiet --verbose --max-line-length= --max-complexity= --select= --ignore=
    --extend-ignore= --extend-select= --exclude=data --extend-exclude=data --count --statistics
    --show-source --exit-zero --config=read --per-file-ignores=data --max-doc-length= --jobs=
    --convention= --first --isolated --output-file=write"""
_PYLINT = """-[Ev] -[dejrsf]= --disable= --enable= --errors-only --jobs= --reports= --score=
    --fail-under= --fail-on= --recursive= --rcfile=read --ignore= --ignore-paths=data --exit-zero
    --ignore-patterns=data --max-line-length= --output-format= --py-version= --list-msgs
    --output=write"""
_PYLINT_FORMATS = r"(?:text|parseable|colorized|json2?|msvs|github|no-header)(?::(?P<file>[^,]+))?"
_BANDIT = """-[rqvli] -[fstn]= -[x]=data -[cb]=read -[o]=write --recursive --quiet --verbose
    --format= --skip= --tests= --exclude=data --configfile=read --severity-level= --exit-zero
    --confidence-level= --output=write"""
_RADON = """-[asjm] -[nxo]= -[ei]=data --average --total-average --show-complexity --show --json
    --min= --max= --order= --exclude=data --ignore=data --summary --no-assert -[O]=write"""
_VULTURE = """-v --min-confidence= --exclude=data --ignore-names=data --ignore-decorators=data
    --sort-by-size --config=read"""
_DEPTRY = """-v --verbose --no-ansi --config=read -i= --ignore= -e=data --exclude=data -ee=data
    --extend-exclude=data --ignore-notebooks --known-first-party= --per-rule-ignores=data"""
_COVERAGE = """-[mi] --show-missing --skip-covered --skip-empty --fail-under= --include=data
    --omit=data --sort= --precision= --format= --ignore-errors --rcfile=read"""

SUBJECT = Subject(
    rows=(
        Row("pytest|py.test", CHECK, _PYTEST, "target"),
        Row("mypy", CHECK, _MYPY, "target"),
        Row("pyright|basedpyright", CHECK, _PYRIGHT, "target"),
        Row("ty|pyrefly check", CHECK, "--output-format= --python-version=", "target"),
        Row("flake8|pyflakes|pycodestyle|pydocstyle", CHECK, _STYLE, "target"),
        Row("pylint", CHECK, _PYLINT, "target"),
        Row("ruff check", CHECK, _RUFF, "target"),
        Row("ruff rule|linter|version|config", READ, "--all --output-format=", "printed"),
        Row("ruff format", REWRITE, "", "write"),
        Row("ruff format --check|--diff", CHECK, _RUFF_COMMON, "target"),
        Row("black|isort", REWRITE, "", "write"),
        Row("black|isort --check|--diff", CHECK, _FORMAT, "target"),
        Row("isort -c|--check-only", CHECK, _FORMAT, "target"),
        Row("yapf|autopep8 -d|--diff", CHECK, "-- -r --recursive --exit-code", "target"),
        Row("bandit", CHECK, _BANDIT, "target"),
        Row("radon cc|mi|raw|hal", CHECK, _RADON, "target"),
        Row("xenon", CHECK, "-[abm]= --max-absolute= --max-modules= --max-average=", "target"),
        Row("vulture", CHECK, _VULTURE, "target"),
        Row("deptry", CHECK, _DEPTRY, "target"),
        Row("interrogate", CHECK, "-[vqiI] -[f]= --fail-under= --verbose --quiet", "target"),
        Row("lint-imports", CHECK, "--verbose --no-cache --contract= --config=read", "none"),
        Row("djlint", CHECK, "--lint --check --profile= --reformat:write", "target"),
        Row("twine check", CHECK, "--strict", "read"),
        Row("coverage report", READ, _COVERAGE, "read"),
        Row("coverage run", WRAPPER, "--source= --omit= --include=", "command"),
    ),
    handlers={
        "pytest|py.test": limited(_PYTEST_CHOICES),
        "pylint": limited({"-f|--output-format": _PYLINT_FORMATS}),
        "ruff": limited({"--config": r"[^=]+\.toml"}),  # Or else a setting, such as `fix=true`.
    },
)
