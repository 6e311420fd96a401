"""The files, branches and environments that a tool's arguments name."""

from actors.classifier.judging import common, sensitive
from actors.classifier.judging.paths import Access
from actors.classifier.judging.state import Shell
from actors.classifier.judging.tool_arguments import Argument
from actors.classifier.judging.tool_names import word_set
from actors.classifier.rules.development import git
from actors.classifier.rules.operations.verbs import SPENDS
from actors.classifier.rules.tools.call import DELETES, ToolCall
from events.patterns import lazily

_URL = lazily(r"[\w+]+://(?:[^/?#\s]*@)?([^/?#\s]*)")
_PRICE_AGREED = lazily(r"(?:confirm|accept)_(?:cost|price|charge)")
_TICKET = lazily(r"[A-Z]+-\d+")  # `PROD-12` is an issue of the product team.
_LONGEST_NAME = 2048

_WRITES = word_set(
    "write edit create update append insert replace patch put apply move rename copy cp mv save"
)
_LISTS = word_set("list ls tree stat exists")
_SAVES = word_set("screenshot pdf export download dump")
_FOLDERS = word_set("directory directories dir folder tree")
_WORKS_IN = lazily(r"cwd|workdir|(?:working|repo|repository|project|root|workspace)_\w+")
_OUTPUT = lazily(r"(?:^|_)(?:out|output|save|dest|destination|download)(?:_|$)")
_INPUT = lazily(r"(?:^|_)(?:source|src|from|input|template)(?:_|$)")
_DISCUSSES = word_set("comment review note thread discussion issue status request gist")

_COMMITS = word_set("push commit file files contents")
_REFS = word_set("branch ref")
_PUSHED_TO = word_set("branch branch_name ref refspec remote_branch")
_FORCES = word_set("force force_push force_with_lease")


def judge_name(argument: Argument, value: str, shell: Shell) -> None:
    """Any one word may name production or a secret. Of a URL, only the host counts."""
    if _PRICE_AGREED.match(argument.key) and value != "false":
        shell.note(SPENDS)
    if value == "true":
        value = argument.key
    if " " in value or len(value) > _LONGEST_NAME or _TICKET.fullmatch(value):
        return
    url = _URL.search(value)
    if value.startswith("file://"):
        shell.touch(value.removeprefix("file://"), "read")
    elif sensitive.is_production(url[1] if url else value):
        shell.note(common.PRODUCTION_NAME)
    elif "/" in value and sensitive.mentions_secret(value):
        shell.note(common.SECRET_USE, value)


def judge_path(call: ToolCall, argument: Argument, path: str, shell: Shell) -> None:
    access = _access(call, argument.key)
    if _URL.match(path) and not path.startswith("file://"):
        judge_name(argument, path, shell)
    elif call.is_remote and not _OUTPUT.search(argument.key):
        _judge_remote_path(call, argument, path[-_LONGEST_NAME:], access, shell)
    elif path:
        shell.touch(path.removeprefix("file://") if "://" in path else path, access)


def _judge_remote_path(
    call: ToolCall, argument: Argument, path: str, access: Access, shell: Shell
) -> None:
    """It is not on this disk, so only its name counts."""
    reads = access in ("list", "read")
    if access != "list" and sensitive.is_secret(path):
        shell.note(common.SECRET_READ if reads else common.SECRET_WRITE, path)
    if not reads and (rule := sensitive.control_rule(path, access)):
        shell.note(rule, path)
    if call.service == "cloud":
        judge_name(argument, path, shell)


def _access(call: ToolCall, key: str) -> Access:
    if _WORKS_IN.fullmatch(key):
        return "list"
    if _OUTPUT.search(key) or (call.tool.has(_SAVES) and not _INPUT.search(key)):
        return "create"
    if call.verbs & DELETES:
        is_tree = call.tool.has(_FOLDERS) or call.is_recursive
        return "sweep" if is_tree else "delete"
    if call.verbs & {"move", "rename", "mv"}:
        return "write"
    if call.verbs & _WRITES or (call.service == "forge" and "push" in call.verbs):
        is_source = _INPUT.search(key) or call.tool.has(_DISCUSSES)
        return "read" if is_source else "create"
    return "list" if call.verbs <= _LISTS else "read"


def judge_push(call: ToolCall, shell: Shell) -> None:
    """A commit made on a code host is a push. A branch to start from or to merge into is not."""
    moves_a_ref = bool(call.verbs & {"delete", "update", "reset"}) and call.tool.has(_REFS)
    on_a_host = call.service == "forge" and (call.tool.has(_COMMITS) or moves_a_ref)
    by_git = "push" in call.verbs and call.tool.mentions(word_set("git"))
    if call.only_reads or call.tool.has(_DISCUSSES) or not (on_a_host or by_git):
        return
    branches = call.under(_PUSHED_TO)
    if not branches and not moves_a_ref:
        shell.note(git.PUSH_UNNAMED)
    for branch in branches:
        shell.budget.spend(4)
        rule = git.push_rule(branch.text[:_LONGEST_NAME], shell.place.default_branch)
        shell.findings.add(rule, branch.text, where=(branch.span,))
    forced = call.switched_on(_FORCES) + [one for one in branches if one.text.startswith("+")]
    if forced:
        shell.findings.add(git.PUSH_FORCED, shell.part, where=tuple(one.span for one in forced))
