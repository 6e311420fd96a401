"""The preset `@local-work`: what stays on the machine and can be undone, or only reads.

`events/rule_patterns.py` says the same in words, for `pagr rules list`.
"""

import posixpath

from actors.classifier.judging import common
from actors.classifier.judging.arguments import parse_arguments, parse_flags
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.state import SEPARATOR
from actors.classifier.judging.trace import Cause, Part, Run
from actors.classifier.rules.development import forges, git
from actors.classifier.shell.values import UNKNOWN
from actors.classifier.standing.chains import words_before
from events.actions import Place
from events.containment import is_under
from events.facts import Facts
from events.patterns import lazily

_WORKSPACE = r"(?: (?:--filter|-F|-C|--dir|--cwd)[ =]\S+| -r| -s| --silent| -w| workspace \S+)*"
# These run what the project has declared, and fetch nothing that it has not.
_RUNNER = lazily(
    r"uv run(?: --(?:frozen|locked|no-sync|offline|quiet|all-extras|all-groups|dev|no-dev|active)"
    r"| -q| --(?:extra|group|package)[ =][\w.-]+)*(?: --)?"
    r"|(?:poetry|pipenv|pdm|hatch|rye|pixi) run|(?:bundle|composer) exec"
    r"|nix develop (?:-c|--command)|mise (?:exec|x) --"
    rf"|(?:pnpm|yarn){_WORKSPACE} exec|rtk(?: proxy)?|time|timeout \d+[smh]?"
)
# These run a module or a script of that name, so only a check's name is believed.
_RUNS_BY_NAME = lazily(rf"(?:\S*/)?python[\d.]* -m|go tool|(?:pnpm|yarn|bun){_WORKSPACE}(?: run)?")
# These may hand their words to a shell, which reads them again.
_MAY_USE_A_SHELL = ("yarn", "hatch", "pdm", "pixi", "rye", "composer")
_SHELL_SYNTAX = lazily(r"[|;&<>`$\n]")
# These download a program unless the project has it.
_FETCHING_RUNNER = lazily(r"(?:npx|bunx|bun x|npm exec)(?: -y| --yes| --no-install| --)*")
_OWN_PROGRAM = lazily(
    r"(?:\./)?(?:\w[\w.-]*/)*(?:(?:\.?venv/bin|node_modules/\.bin|vendor/bin)/[\w.-]+|gradlew|mvnw)"
)

_NEW_BRANCH = lazily(
    r"(?:checkout(?: -q)? -b|switch -c|switch --create|branch)(?: \w[\w./@~^-]*){1,2}"
)
_FETCH = lazily(
    r"(?:fetch|ls-remote)(?: (?:--heads|--all|--prune|--tags|--no-tags|--quiet|-[pqv]"
    r"|--depth=\d+))*"
    r"(?: \w[\w-]*(?: \w[\w./-]*)*)?(?: (?:--prune|-p|--tags|--quiet|-q|--depth=\d+))*"
)
_STAGES = lazily(
    r"reset(?: -q)?(?: (?:HEAD|--)(?: --)?(?: [^\s-]\S*)*)?"
    r"|(?:restore --staged|rm(?: -r)? --cached(?: -r)?|mv)(?: [^\s-]\S*)+"
)
_ADD = parse_flags("-- -[Aunv] --all --update --verbose --dry-run --intent-to-add")
_COMMIT = parse_flags(
    "-- -[aqsv] -[mF]= --message= --file= --all --quiet --signoff --allow-empty"
    " --amend --no-edit --fixup= --trailer="
)
_ALSO_RAISED = {
    "branch": {common.UNKNOWN_FLAG},
    "restore": {git.DISCARD},
    "rm": {git.DISCARD},
    "mv": {common.WRITE},  # Without a flag, it overwrites nothing.
    "api": {common.QUOTED_SEPARATOR},  # A query has line breaks.
}
_FORGE_READ = lazily(
    r"(?:pr|mr|issue|run|workflow|release|repo|label|project|variable|ci|job) "
    r"(?:list|ls|view|diff|checks|status|watch|trace|item-list)|search \w+|auth status|status"
)
# A browser, or a filter that prints the environment, where the token is.
_MORE_THAN_READING = lazily(r"\A(?:--web(?:=|\Z)|-[a-z]*w\Z)|\$ENV|(?<![\w./-])env\b|\A-\w*qenv")
_API = parse_flags(
    "-[i] -[qt]= --jq= --template= --paginate --slurp --silent --include --cache= -[H]=header"
)
_FIELDS = parse_flags("-[fF]=field --field=field --raw-field=field")


class LocalWork:
    def __init__(self, place: Place, facts: Facts) -> None:
        self._place = place
        self._facts = facts

    def left_of_run(self, part: Part, at: int) -> list[Cause]:
        """The causes of one run of a part that the preset does not answer for."""
        run = part.runs[at]
        covered = set[Rule]()
        only_prints = part.runs[-1].argv[0] in ("echo", "printf")
        separated = (arg for arg in run.argv if SEPARATOR.search(arg))
        if only_prints or all(_is_data(arg, part) for arg in separated):
            covered.add(common.QUOTED_SEPARATOR)
        if is_work := is_git_or_forge_work(run):
            covered |= {common.GIT_STAGE, git.COMMIT, git.HISTORY, git.TRANSFER, forges.FORGE}
            covered |= _ALSO_RAISED.get(run.args[0], set())
        inner = part.runs[at + 1 : at + 2]
        if inner and self._only_runs(run, inner[0], part.runs[-1]):
            covered |= {common.WRAPPER, common.TASK}
        is_own = _OWN_PROGRAM.fullmatch(run.argv[0].removeprefix(f"{self._place.root}/"))
        is_known = run.rule is not common.SCRIPT_FILE and not run.is_opaque and not is_work
        if is_own and (inner or is_known):
            covered.add(common.SCRIPT_FILE)
        left = [cause for cause in run.causes if cause.rule not in covered]
        if is_own and inner and posixpath.basename(run.argv[0]).startswith("python"):
            return [cause for cause in left if not self._is_the_interpreter(cause, run)]
        return left

    def left_around(self, part: Part) -> list[Cause]:
        """All that may be around a command is a heredoc that is its message."""
        others = [
            cause
            for cause in (*part.around, *(one for run in part.substituted for one in run.causes))
            if cause.rule not in (common.HEREDOC, common.SUBSTITUTION)
        ]
        last = part.runs[-1] if part.runs else None
        takes_a_message = last is not None and last.rule in (git.COMMIT, forges.FORGE)
        only_prints = all(run.argv == ["cat"] for run in part.substituted)
        is_known = not any(UNKNOWN in word for run in part.runs for word in run.argv)
        return others if takes_a_message and only_prints and is_known else [*part.around, *others]

    def _only_runs(self, run: Run, inner: Run, last: Run) -> bool:
        runner = " ".join(words_before(run, inner) or ())
        if run.argv[0] in _MAY_USE_A_SHELL and any(map(_SHELL_SYNTAX.search, inner.argv)):
            return False
        if runner == "rtk" and inner.argv[0] == "test":  # rtk's own, which runs what follows.
            return False
        if _RUNS_BY_NAME.fullmatch(runner):
            return last.rule is common.CHECK or inner.argv[0] == "pip"
        if _FETCHING_RUNNER.fullmatch(runner):
            return all(self._is_installed(inner.argv[0], folder) for folder in run.folders)
        return bool(_RUNNER.fullmatch(runner))

    def _is_installed(self, program: str, folder: str | None) -> bool:
        while folder and "/" not in program and is_under(folder, self._place.root):
            if self._facts.kind(f"{folder}/node_modules/.bin/{program}") == "file":
                return True
            folder = posixpath.dirname(folder.rstrip("/"))
        return False

    def _is_the_interpreter(self, cause: Cause, run: Run) -> bool:
        """A virtual environment's Python is a link to one outside the project."""
        links = (posixpath.join(folder, run.argv[0]) for folder in run.folders if folder)
        return cause.rule is common.READ_OUTSIDE and cause.path in map(self._facts.resolve, links)


def is_git_or_forge_work(run: Run) -> bool:
    program, args = posixpath.basename(run.argv[0]), run.args
    if not args or program not in ("git", "gh", "glab"):
        return False
    if program != "git":
        shows_secrets = program == "glab" and args[0] == "variable"
        return not shows_secrets and _reads_the_forge(run.argv[1:])
    if args[0] in ("add", "commit"):
        return not parse_arguments(args[1:], _ADD if args[0] == "add" else _COMMIT).unknown_flags
    line = " ".join(args)
    is_plain = len(line.split()) == len(args)
    return is_plain and any(form.fullmatch(line) for form in (_NEW_BRANCH, _STAGES, _FETCH))


def _reads_the_forge(args: list[str]) -> bool:
    if any(map(_MORE_THAN_READING.search, args)):
        return False
    if args[0] != "api":
        return bool(_FORGE_READ.fullmatch(" ".join(args[:2])))
    if args[1:2] == ["graphql"]:
        return _is_a_query(args[2:])
    parsed = parse_arguments(args[1:], _API)
    headers = (value for role, value in parsed.values if role == "header")
    return (
        not parsed.unknown_flags
        and len(parsed.operands) == 1
        and "://" not in parsed.operands[0]
        and all(header.lower().startswith("accept:") for header in headers)
    )


def _is_a_query(args: list[str]) -> bool:
    """A field that starts with `@` is read from a file, which may hold a mutation."""
    parsed = parse_arguments(args, _API | _FIELDS)
    fields = [value for role, value in parsed.values if role == "field"]
    is_plain = not parsed.unknown_flags and not parsed.operands and "-H" not in parsed.flags
    return is_plain and not any("mutation" in one or "=@" in one for one in fields)


def _is_data(arg: str, part: Part) -> bool:
    """It may have its flag in front, as in `--grep=a|b`."""
    return any(
        arg.endswith(data) and not SEPARATOR.search(arg.removesuffix(data)) for data in part.data
    )
