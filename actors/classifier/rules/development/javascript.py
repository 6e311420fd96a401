"""The JavaScript toolchain."""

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
    TASK,
    WRAPPER,
)
from actors.classifier.rules.development.tasks import task_rule
from actors.classifier.table import Entry, Row, Subject

_MANAGERS = "npm|pnpm|yarn|bun"
_OPTIONS = """--filter= -F= --workspace= --prefix=folder -C=folder --dir=folder --cwd=folder -r
    --recursive --workspaces --silent -s --if-present --registry=none"""
_TESTS = """-t=data --testNamePattern=data --test-name-pattern=data --grep=data -g=data --run --ci
    --testPathPattern=data --testPathPatterns=data --coverage --no-coverage --verbose --silent
    --bail --runInBand -i --passWithNoTests --watchAll --no-watch --no-cache --timeout= --no-color
    --testTimeout= --maxWorkers= --project= --reporter= --detectOpenHandles --forceExit
    --listTests --outputFile=write --coverageDirectory=write --help"""
_TSC = """--noEmit -p=read --project=read -b --build --pretty --skipLibCheck --strict --incremental
    --listFiles --showConfig --target= --module= --moduleResolution= --jsx= --lib= --declaration
    --esModuleInterop --outDir=write --outFile=write --declarationDir=write"""
_LINT = """--quiet --max-warnings= --ext= --no-color --cache --max-diagnostics= --verbose
    --fix:write --write:write --apply:write --apply-unsafe:write --output-file=write
    --diagnostic-level="""
_NODE = """-[ep]=code -pe=code --eval=code --print=code -[r]=read --require=read --import=
    --env-file=read"""

_TEST_SCRIPT = Entry(Row("*", CHECK, f"{_OPTIONS} {_TESTS} --noEmit {_LINT}", "target"))


def _package_manager(call: Call) -> None:
    """Anything that is not one of the manager's own commands is a script, or a program."""
    if call.name == "yarn" and call.args[:1] == ["workspace"]:
        call.args = call.args[2:]
    words = call.words()
    if call.has_row() or not words:
        call.follow_table(INSTALL if call.name == "yarn" and not call.args else None)
        return
    named = words[:2] if words[0] in ("run", "run-script") else words[:1]
    script = named[-1]
    rule = task_rule(script)
    if call.name == "npm" and len(named) == 1 and rule is CHECK and script != "test":
        rule = TASK
    call.follow(_TEST_SCRIPT, named, SCRIPT_FILE if "/" in script else rule)
    if rule is not CHECK and call.name != "npm" and call.shell.knows(script):
        call.run(call.args[call.args.index(script) :])


def _package_runner(call: Call) -> None:
    """`npx vercel@latest` runs `vercel`."""
    at = next((at for at, arg in enumerate(call.args) if not arg.startswith("-")), None)
    if at is not None and "@" in call.args[at][1:]:
        call.args[at] = call.args[at].rpartition("@")[0]
    call.follow_table()


SUBJECT = Subject(
    rows=(
        Row(f"{_MANAGERS} install|i|ci|add|remove|rm|uninstall|un|update|up|upgrade", INSTALL),
        Row(f"{_MANAGERS} link|unlink|dedupe|prune|rebuild|create|init|global", INSTALL),
        Row(f"{_MANAGERS} view|info|show|search|outdated|audit|ping|whoami", NETWORK, "", "data"),
        Row(f"{_MANAGERS} audit fix", INSTALL),
        Row(f"{_MANAGERS} publish|unpublish|deprecate|dist-tag|owner|access", RELEASE),
        Row(f"{_MANAGERS} dist-tag|owner|access ls|list", NETWORK),
        Row(f"{_MANAGERS} login|logout|adduser|token", CREDENTIALS),
        Row(f"{_MANAGERS} config|set|get ... *_auth*|*Token*|*password*", CREDENTIALS),
        Row(f"{_MANAGERS} exec|x|dlx", WRAPPER, "-[c]=script -[p]= --package=", "command"),
        Row("npm|pnpm ls|list|why|explain", READ, "--depth= --all --json --long"),
        Row("yarn npm publish", RELEASE),
        Row("bun build", REWRITE, "--outdir=write --outfile=write"),
        Row("bun -e|--eval|--print", SCRIPT_FILE, _NODE, "run"),
        Row("npx|bunx|pnpx", WRAPPER, "-[y] --yes -[c]=script -[p]= --package=", "command"),
        Row("node|nodejs|tsx|ts-node|zx", SCRIPT_FILE, _NODE, "run", stdin="code"),
        Row("deno run", SCRIPT_FILE, "", "run", stdin="code"),
        Row("deno eval", SCRIPT_FILE, "", "code"),
        Row("deno test|lint|check", CHECK, "--filter=data", "target"),
        Row("deno publish", RELEASE),
        Row("vitest|jest|mocha", CHECK, _TESTS, "target"),
        Row("vitest init|bench", TASK),
        Row("playwright test", CHECK, _TESTS, "target"),
        Row("tsc|vue-tsc", CHECK, _TSC, "target"),
        Row("eslint|oxlint|stylelint", CHECK, _LINT, "read"),
        Row("biome", CHECK, "", "none"),
        Row("biome check|lint|ci|format", CHECK, _LINT, "read"),
        Row("prettier", REWRITE, "-[w]:write --write:write", "read"),
        Row("prettier -c|--check|-l|--list-different", CHECK, "-w:write --write:write", "read"),
        Row("vite|next|astro|nuxt build", CHECK, "--outDir=write --mode=", "none"),
        Row("lerna|changeset|vsce|ovsx|jsr publish", RELEASE),
        Row("semantic-release|release-it|np|gh-pages", RELEASE),
    ),
    options={_MANAGERS: _OPTIONS},
    handlers={_MANAGERS: _package_manager, "npx|bunx|pnpx": _package_runner},
)
