"""The JavaScript toolchain."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CHECK,
    CREDENTIALS,
    DEPLOY,
    INSTALL,
    NETWORK,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    TASK,
    WRAPPER,
)
from actors.classifier.judging.rows import Entry, Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.development.choices import check_values, follow_limited, limited
from actors.classifier.rules.development.task_names import names_a_change, task_rule
from events.patterns import lazily

_MANAGERS = "npm|pnpm|yarn|bun"
# A manager would take the value of another manager's flag for its command.
_OPTIONS = {
    "npm": """-w= --workspace= --workspaces -ws --prefix=folder -C=folder --silent -s --if-present
        --loglevel= --registry=none""",
    "pnpm": """--filter= -F= -C=folder --dir=folder --prefix=folder -r --recursive -w --silent -s
        --workspace-root --if-present --parallel --stream --registry=none""",
    "yarn": "--cwd=folder --silent -s --registry=none",
    "bun": "--filter= -F= --cwd=folder --silent --if-present --workspaces --registry=none",
}
_TESTS = """-t=data --testNamePattern=data --test-name-pattern=data --grep=data -g=data --run --ci
    --testPathPattern=data --testPathPatterns=data --coverage --no-coverage --verbose --silent
    --bail --runInBand -i --passWithNoTests --no-watch --no-cache --timeout= --no-color
    --testTimeout= --maxWorkers= --project= --reporter= --detectOpenHandles --forceExit
    --concurrent --changed --onlyChanged --findRelatedTests --runTestsByPath --workers= --list
    --listTests --outputFile=write --coverageDirectory=write --help --reporters= --json
    --colors --noStackTrace --logHeapUsage --shard= --retries= --retry= --repeat-each= --recursive
    --exit --grep-invert=data --max-failures= --last-failed --onlyFailures --selectProjects=
    --typecheck --no-file-parallelism --exclude=data"""
_TSC = """--noEmit -p=read --project=read -b --build --pretty --skipLibCheck --strict --incremental
    --listFiles --showConfig --target= --module= --moduleResolution= --jsx= --lib= --declaration
    --noEmitOnError --noUnusedLocals --noImplicitAny --allowJs --checkJs --extendedDiagnostics
    --esModuleInterop --listFilesOnly --explainFiles --traceResolution --noErrorTruncation --verbose
    --noUnusedParameters --strictNullChecks --isolatedModules --resolveJsonModule --diagnostics
    --outDir=write --outFile=write --declarationDir=write"""
_LINT = """--quiet --max-warnings= --ext= --no-color --cache --max-diagnostics= --verbose
    --fix:write --write:write --apply:write --apply-unsafe:write --output-file=write
    --diagnostic-level= -f= --format= --formatter= --reporter= --ignore-pattern=data --color
    --no-warn-ignored --report-unused-disable-directives --no-error-on-unmatched-pattern
    --error-on-warnings --deny-warnings"""
_PRETTIER = """-w:write --write:write -u --ignore-unknown --log-level= --ignore-path=read --no-color
    --no-error-on-unmatched-pattern"""
_CHOICES = {  # Any other name is that of a package or a script, which is loaded.
    "--reporter|--reporters": (
        "default|basic|verbose|dots?|json|junit|tap|tap-flat|tree|spec|min|list|line|progress|html"
        "|null|summary|github|github-actions|silent|append-only|compact"
    ),
    "-f|--format|--formatter": "stylish|json|compact|unix|string|verbose|github|default",
}
_LIST = "--depth= --all --json --long --parseable --omit="
_NODE = """-[ep]=code -pe=code --eval=code --print=code -[r]=read --require=read --import=
    --env-file=read"""

_SCRIPT = Row("*", CHECK, f"{_TESTS} --noEmit {_LINT}", "target")
_SCRIPTS = {manager: Entry(_SCRIPT, options) for manager, options in _OPTIONS.items()}
_SYNTAX_CHECK = Entry(Row("node -c|--check", CHECK, "", "read"))
_PROGRAM_OF_PACKAGE = {
    "@changesets/cli": "changeset",
    "@railway/cli": "railway",
    "@vscode/vsce": "vsce",
    "aws-cdk": "cdk",
    "eas-cli": "eas",
    "firebase-tools": "firebase",
    "netlify-cli": "netlify",
    "sequelize-cli": "sequelize",
}
_WATCH_OFF = ("--watch=false", "--watchAll=false")
_SOURCE_FILE = lazily(r".*/.*|.*\.[cm]?[jt]sx?")
_YARN_EACH = ("-A", "--all", "-p", "-t", "-v", "-pt", "-R", "--parallel", "--topological")


def _test_runner(call: Call) -> None:
    call.args = ["--no-watch" if arg in _WATCH_OFF else arg for arg in call.args]
    follow_limited(call, _CHOICES)


def _node(call: Call) -> None:
    # After a script's name, these flags are the script's own.
    if call.args == ["--test"]:
        call.note(CHECK)
    elif len(call.args) == 2 and call.args[0] in ("-c", "--check"):
        call.follow(_SYNTAX_CHECK)
    else:
        call.follow_table()


def _package_manager(call: Call) -> None:
    """Anything that is not one of the manager's own commands is a script, or a program."""
    if call.name == "yarn" and call.args[:1] == ["workspace"]:
        call.args = call.args[2:]
    elif call.name == "yarn" and call.args[:2] == ["workspaces", "foreach"]:
        call.note(WRAPPER)
        call.args = [arg for arg in call.args[2:] if arg not in _YARN_EACH]
    call.args = ["--no-watch" if arg in _WATCH_OFF else arg for arg in call.args]
    words = call.words()
    if call.has_row() or not words:
        if words[:1] in (["dlx"], ["x"], ["exec"]) and words[1:]:
            _name_the_program(call, call.args.index(words[1]))
        call.follow_table(INSTALL if call.name == "yarn" and not call.args else None)
        return
    named = words[:2] if words[0] in ("run", "run-script") else words[:1]
    script = named[-1]
    rule = CHECK if named == ["t"] and call.name in ("npm", "pnpm") else task_rule(script)
    if call.name == "npm" and len(named) == 1 and rule is CHECK and script not in ("test", "t"):
        rule = TASK
    if rule is CHECK and any(map(names_a_change, words[len(named) :])):
        rule = TASK
    call.follow(_SCRIPTS[call.name], named, SCRIPT_FILE if _SOURCE_FILE.fullmatch(script) else rule)
    if rule is CHECK:
        check_values(call, _SCRIPTS[call.name], _CHOICES)
    if rule is not CHECK and call.name != "npm" and call.shell.knows(script):
        call.run(call.args[call.args.index(script) :])


def _package_runner(call: Call) -> None:
    at = next((at for at, arg in enumerate(call.args) if not arg.startswith("-")), None)
    if at is not None:
        _name_the_program(call, at)
    call.follow_table()


def _name_the_program(call: Call, at: int) -> None:
    """`npx netlify-cli@latest` runs `netlify`."""
    package = call.args[at].removeprefix("npm:")
    if "@" in package[1:] and " " not in package:
        package = package.rpartition("@")[0]
    call.args[at] = _PROGRAM_OF_PACKAGE.get(package, package)


SUBJECT = Subject(
    rows=(
        Row(f"{_MANAGERS} install|i|ci|add|remove|rm|uninstall|un|update|up|upgrade", INSTALL),
        Row(f"{_MANAGERS} link|unlink|dedupe|prune|rebuild|create|init|global", INSTALL),
        Row(f"{_MANAGERS} it|cit|install-test|clean-install|shrinkwrap|patch|import", INSTALL),
        Row(f"{_MANAGERS} version|pack|pkg|cache|store", REWRITE, "-[m]=data"),
        Row("pnpm deploy * --filter|-F", REWRITE),  # It copies a package to a folder.
        Row("npm pub|publ*|unpub*|undeprecate|dist-tags|author", RELEASE),
        Row("npm org|team set|rm|add|create|destroy", RELEASE),
        Row("npm profile set|enable-2fa|disable-2fa", CREDENTIALS),
        Row("npm explore", WRAPPER, "", "text line"),
        Row("npm pkg get", READ, "--json", "data"),
        Row("npm root|prefix", READ, "", "none"),
        Row("bun pm ls", READ, "--all", "none"),
        Row("yarn list|why", READ, "--depth= --pattern=data"),
        Row("yarn tag add|remove|rm", RELEASE),
        Row("yarn npm tag add|remove", RELEASE),
        Row("yarn npm login|logout", CREDENTIALS),
        Row(f"{_MANAGERS} view|info|show|search|outdated|audit|ping|whoami", NETWORK, "", "data"),
        Row(f"{_MANAGERS} audit fix", INSTALL),
        Row(f"{_MANAGERS} publish|unpublish|deprecate|dist-tag|owner|access", RELEASE),
        Row(f"{_MANAGERS} dist-tag|owner|access ls|list", NETWORK),
        Row(f"{_MANAGERS} login|logout|adduser|token", CREDENTIALS),
        Row(f"{_MANAGERS} config|set|get ... *_auth*|*Token*|*password*", CREDENTIALS),
        Row(f"{_MANAGERS} exec|x|dlx", WRAPPER, "-[c]=script -[p]= --package=", "command"),
        Row("npm|pnpm ls|list|why|explain", READ, _LIST),
        Row("yarn npm publish", RELEASE),
        Row("bun build", REWRITE, "--outdir=write --outfile=write"),
        Row("bun -e|--eval|--print", SCRIPT_FILE, _NODE, "run"),
        Row("npx|bunx|pnpx", WRAPPER, "-[y] --yes -[c]=script -[p]= --package=", "command"),
        Row("node|nodejs|tsx|ts-node|zx", SCRIPT_FILE, _NODE, "run", stdin="code"),
        Row("deno run", SCRIPT_FILE, "", "run", stdin="code"),
        Row("deno eval", SCRIPT_FILE, "", "code"),
        Row("deno test|lint|check", CHECK, "--filter=data", "target"),
        Row("deno fmt", REWRITE, "", "write"),
        Row("deno fmt --check", CHECK, "--", "read"),
        Row("deno task|compile|serve|bench", TASK),
        Row("deno task *deploy*", DEPLOY),
        Row("deno|deployctl deploy", DEPLOY),
        Row("deno task *publish*|release*", RELEASE),
        Row("deno publish", RELEASE),
        Row("vitest|jest|mocha", CHECK, _TESTS, "target"),
        Row("vitest|mocha ... init|bench|watch|dev|inspect", TASK),
        Row("playwright test", CHECK, _TESTS, "target"),
        Row("playwright install|install-deps", INSTALL),
        Row("svelte-check", CHECK, "--tsconfig=read --threshold=", "none"),
        Row("astro check", CHECK, "", "none"),
        Row("next lint", CHECK, _LINT, "none"),
        Row("vite|next|astro|nuxt dev|start|serve|preview", TASK),
        Row("webpack|rollup|esbuild|tsup|parcel", REWRITE, "--outfile=write --outdir=write"),
        Row("tsc|vue-tsc|tsgo", CHECK, _TSC, "target"),
        Row("eslint|oxlint|stylelint", CHECK, _LINT, "read"),
        Row("biome", CHECK, "", "none"),
        Row("biome check|lint|ci|format", CHECK, _LINT, "read"),
        Row("prettier", REWRITE, "-[w]:write --write:write", "read"),
        Row("prettier -c|--check|-l|--list-different", CHECK, _PRETTIER, "read"),
        Row("knip", CHECK, "--dependencies --exports --files --no-progress --include=", "none"),
        Row("madge --circular", CHECK, "--extensions= --json", "read"),
        Row("dprint check", CHECK, "", "read"),
        Row("vite|next|astro|nuxt build", CHECK, "--outDir=write --mode=", "none"),
        Row("lerna|changeset|vsce|ovsx|jsr|rush|pkg-pr-new publish|unpublish", RELEASE),
        Row("lerna version", RELEASE),  # It pushes the tags that it makes.
        Row("lerna exec", WRAPPER, "--scope=", "line"),
        Row("lerna run *deploy*|*publish*|release*", RELEASE),
        Row("vsce login|logout", CREDENTIALS),
        Row("semantic-release|release-it|np|gh-pages", RELEASE),
    ),
    options=_OPTIONS,
    handlers={
        _MANAGERS: _package_manager,
        "npx|bunx|pnpx": _package_runner,
        "jest|vitest": _test_runner,
        "mocha|playwright|eslint|oxlint|stylelint|biome|next": limited(_CHOICES),
        "node": _node,
    },
)
