"""Python itself, and its package and environment managers."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CREDENTIALS,
    INSTALL,
    NETWORK,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    WRAPPER,
)
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from events.containment import folded

_PIP = """--format= -f --files -v --verbose -l --local --user -e --editable --exclude-editable --all
    --not-required --exclude= --disable-pip-version-check"""
_TREE = """--depth= -d= --package= --invert --no-dedupe --prune= --frozen --locked --offline
    --no-dev --group= --all-groups --universal"""
_POETRY = """-[tTav] --tree --top-level --all --why --only= --with= --without= --no-dev --no-ansi
    --lock --strict"""
_PIPDEPTREE = """-[rfjal] -[pewd]= --reverse --freeze --json --json-tree --all --local-only --warn=
    --packages= --exclude= --depth= --mermaid --license"""
_CONDAS = "conda|mamba|micromamba"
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
    elif args and folded(args[0]).endswith("manage.py"):
        call.note(SCRIPT_FILE)
        call.run(["django-admin", *args[1:]])
    else:
        if args and folded(args[0]).endswith("setup.py") and {"upload", "register"} & set(args):
            call.note(RELEASE)
        call.follow_table()


SUBJECT = Subject(
    rows=(
        Row("python|python3", SCRIPT_FILE, "-[c]=code -[m]=module -[WX]=", "run", stdin="code"),
        Row("pypy|pypy3|ipython", SCRIPT_FILE, "-[c]=code -[m]=module", "run", stdin="code"),
        Row("venv|virtualenv", REWRITE, "-p= --python= --prompt=", "write"),
        Row("uv venv|init", REWRITE, "-p= --python= --name=", "write"),
        Row("pip|pip3 list|show|freeze|check", READ, _PIP, "printed"),
        Row("pip|pip3 cache dir|info|list", READ, "", "printed"),
        Row("pipdeptree", READ, _PIPDEPTREE, "none"),
        Row("pipx list", READ, "--short --json --include-injected", "none"),
        Row("pip|pip3 install -t|--target|--prefix|--root", INSTALL, _DESTINATIONS),
        Row("pip|pip3 download|wheel|index|search", NETWORK, "-d=write --dest=write"),
        Row("uv pip list|show|freeze|check|tree", READ, f"{_PIP} {_TREE}", "printed"),
        Row("uv tree", READ, _TREE, "none"),
        Row("uv python list|find|dir", READ, "--only-installed --all-versions", "none"),
        Row("uv tool|cache list|dir", READ, "--show-paths", "none"),
        Row("uv|poetry version", READ, "-s --short", "none"),
        Row("poetry show|check|about", READ, _POETRY, "printed"),
        Row("poetry env info|list", READ, "-p --path -e --executable --full-path", "none"),
        Row("pipenv graph|verify", READ, "--reverse --json --json-tree --bare", "none"),
        Row("pipenv requirements", READ, "--dev --dev-only --hash --exclude-markers", "none"),
        Row("pipenv --venv|--where|--py", READ, "", "none"),
        Row("pdm|rye|pixi list", READ, "--tree --graph --reverse --json --freeze", "printed"),
        Row("pdm info", READ, "--python --where --packages", "none"),
        Row("pdm venv list", READ, "", "none"),
        Row("hatch env show|find", READ, "--ascii --json", "printed"),
        Row("hatch dep show table|requirements", READ, "--ascii --all", "none"),
        Row(f"{_CONDAS} list", READ, "-n= --name= --json -e --export --no-pip", "printed"),
        Row(f"{_CONDAS} info", READ, "-e --envs --base", "none"),
        Row(f"{_CONDAS} env list", READ, "--json", "none"),
        Row("uv pip compile", INSTALL, "-o=write --output-file=write"),
        Row(f"{_PROJECTS}|pipx|conda|mamba|micromamba run", WRAPPER, _RUNNER, "command"),
        Row("uv tool run", WRAPPER, _RUNNER, "command"),
        Row("uvx", WRAPPER, _RUNNER, "command"),
        Row("pyenv exec", WRAPPER, "", "command"),
        Row(f"{_PROJECTS}|flit build|export", REWRITE, "-o=write --output=write"),
        Row(f"{_PROJECTS}|flit publish|upload", RELEASE),
        Row("twine|anaconda|devpi upload|register", RELEASE),
        Row("uv|pixi auth", CREDENTIALS),
        Row("poetry|pdm|pip|pip3 config ... *token*|http-basic*|*password*", CREDENTIALS),
        Row("keyring get|set|del", CREDENTIALS),
    ),
    options={"uv": "--directory=folder --project= --cache-dir=write", "poetry": "-C=folder"},
    handlers={"python|python3": _python},
)
