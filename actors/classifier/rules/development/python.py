"""The Python toolchain."""

from actors.classifier.call import Call
from actors.classifier.rules.common import (
    CHECK,
    CREDENTIALS,
    INSTALL,
    NETWORK,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    WRAPPER,
)
from actors.classifier.table import Row, Subject

_PYTEST = """-[qvxsl] -[km]=data -[nrW]= --tb= --maxfail= --lf --ff --co --collect-only --verbose
    --quiet --no-header --durations= --cov --no-cov --disable-warnings --timeout= --ignore=list
    --deselect= --strict-markers --color= --junitxml=write --junit-xml=write --basetemp=sweep
    --last-failed --failed-first --exitfirst --showlocals --capture= --no-summary --cov-branch
    --cov-fail-under= --doctest-modules --log-cli-level= --asyncio-mode= --dist= --fixtures
    --markers --ignore-glob=data --import-mode= --stepwise --sw --help"""
_TERMINAL_REPORTS = ("--cov-report=term", "--cov-report=term-missing")
_RUFF = """-[q] --quiet --select= --ignore= --extend-select= --statistics --no-cache --preview
    --output-format= --no-fix --diff --exclude=data --line-length= --target-version= --show-files
    --fix:write --fix-only:write --add-noqa:write --output-file=write -[o]=write"""
_FORMAT = "-q --quiet --check --diff --color --line-length= --profile= --exclude=data"
_MYPY = """--strict --ignore-missing-imports --pretty --show-error-codes --no-error-summary -[pm]=
    --check-untyped-defs --disallow-untyped-defs --python-version= --no-incremental --exclude=data
    --follow-imports= --warn-unused-ignores --explicit-package-bases"""
_LINT = """--max-line-length= --max-complexity= --select= --ignore= --extend-ignore= --disable=
    --enable= --exclude=data --count --statistics --show-source --errors-only"""
_RUNNER = """-[pnw]= --with= --python= --extra= --group= --project= --package= --name= --spec=
    --from= --with-requirements=read --directory=folder --env-file=read"""
_SWITCHES = ("-u", "-I", "-B", "-O", "-OO", "-E", "-s", "-S", "-P", "-q", "-b")
_PROJECTS = "uv|poetry|pipenv|pdm|hatch|rye|pixi"
_DESTINATIONS = "-t=write --target=write --prefix=write --root=write"


def _python(call: Call) -> None:
    """`python -m pip` is pip behind a wrapper."""
    args = call.args
    while args and (args[0] in _SWITCHES or args[0][:2] in ("-W", "-X")):
        args = args[2 if args[0] in ("-W", "-X") else 1 :]
    if args[:1] == ["-m"] and args[1:]:
        call.run(args[1:])
    elif args and args[0].startswith("-m") and args[0][2:]:
        call.run([args[0][2:], *args[1:]])
    elif args and args[0].endswith("manage.py"):
        call.note(SCRIPT_FILE)
        call.run(["django-admin", *args[1:]])
    else:
        if args and args[0].endswith("setup.py") and {"upload", "register"} & set(args):
            call.note(RELEASE)
        call.follow_table()


def _pytest(call: Call) -> None:
    call.args = ["-q" if arg in _TERMINAL_REPORTS else arg for arg in call.args]
    call.follow_table()


SUBJECT = Subject(
    rows=(
        Row("python|python3", SCRIPT_FILE, "-[c]=code -[m]=module -[WX]=", "run", stdin="code"),
        Row("pypy|pypy3|ipython", SCRIPT_FILE, "-[c]=code -[m]=module", "run", stdin="code"),
        Row("pytest|py.test", CHECK, _PYTEST, "target"),
        Row("mypy", CHECK, _MYPY, "target"),
        Row("pyright|basedpyright", CHECK, "-p=read --project=read --outputjson", "target"),
        Row("ty|pyrefly check", CHECK, "", "target"),
        Row("flake8|pylint|pyflakes|pycodestyle|pydocstyle", CHECK, _LINT, "target"),
        Row("ruff check", CHECK, _RUFF, "target"),
        Row("ruff rule|linter|version", READ, "--all", "printed"),
        Row("ruff format", REWRITE, "", "write"),
        Row("ruff format --check|--diff", CHECK, _FORMAT, "target"),
        Row("black|isort", REWRITE, "", "write"),
        Row("black|isort --check|--diff|--check-only", CHECK, _FORMAT, "target"),
        Row("coverage run", WRAPPER, "--source= --omit= --include=", "command"),
        Row("venv|virtualenv", REWRITE, "-p= --python= --prompt=", "write"),
        Row("uv venv|init", REWRITE, "-p= --python= --name=", "write"),
        Row("pip|pip3 list|show|freeze|check", READ, "--format= -f --files -v", "printed"),
        Row("pip|pip3 install -t|--target|--prefix|--root", INSTALL, _DESTINATIONS),
        Row("pip|pip3 download|wheel|index|search", NETWORK, "-d=write --dest=write"),
        Row("uv pip list|show|freeze|check|tree", READ, "--format=", "printed"),
        Row("uv pip compile", INSTALL, "-o=write --output-file=write"),
        Row(f"{_PROJECTS}|pipx|conda|mamba|micromamba run", WRAPPER, _RUNNER, "command"),
        Row("uv tool run", WRAPPER, _RUNNER, "command"),
        Row("uvx", WRAPPER, _RUNNER, "command"),
        Row("pyenv exec", WRAPPER, "", "command"),
        Row(f"{_PROJECTS}|flit build|export|version", REWRITE, "-o=write --output=write"),
        Row(f"{_PROJECTS}|flit publish|upload", RELEASE),
        Row("twine|anaconda|devpi upload|register", RELEASE),
        Row("uv|pixi auth", CREDENTIALS),
        Row("poetry|pdm|pip|pip3 config ... *token*|http-basic*|*password*", CREDENTIALS),
        Row("keyring get|set|del", CREDENTIALS),
    ),
    options={"uv": "--directory=folder --project= --cache-dir=write", "poetry": "-C=folder"},
    handlers={"python|python3": _python, "pytest|py.test": _pytest},
)
