"""From an action to its verdict. Nothing here touches a disk or a clock."""

from collections.abc import Iterator

from actors.classifier import preview
from actors.classifier.credentials.masker import CommandMasker
from actors.classifier.description import SANDBOX_NOTE, lines_of
from actors.classifier.judging import common, sensitive
from actors.classifier.judging.findings import Findings, Rule
from actors.classifier.judging.interpreter import Interpreter
from actors.classifier.judging.paths import Access
from actors.classifier.judging.state import Shell
from actors.classifier.rules.catalogue import CATALOGUE
from actors.classifier.rules.tools.judge import judge_tool
from actors.classifier.shell.budget import OutOfBudget
from actors.classifier.shell.origins import written
from events.actions import (
    AccessFiles,
    Action,
    Fetch,
    FileOp,
    Place,
    RunCommand,
    UseTool,
    WidenSandbox,
)
from events.base import ActionType
from events.edits import Span
from events.facts import Facts
from events.patterns import lazily
from events.roots import Resolve
from events.verdict import Hints, Reason, Verdict

MAX_COMMAND_BYTES = 2 * 1024 * 1024
RULE_TOO_LARGE = "request.too-large"
MAX_REASONS = 8

_TOO_LARGE = Rule(RULE_TOO_LARGE, "C", "is larger than 2 MiB, which is too large to judge")
_TOO_INTRICATE = Rule("request.too-intricate", "C", "has too many parts to check them all")
_FAULT = Rule("request.fault", "C", "could not be judged, because of a fault in Pagr")
_EMPTY = Rule("request.empty", "B", "does nothing that Pagr recognises")
_LEAVES_SANDBOX = Rule("sandbox.leave", "B", "runs outside the agent's sandbox")
_WIDENS_SANDBOX = Rule("sandbox.widen", "B", "widens the agent's sandbox")
_FILE_READ = Rule("file.read", "A", "reads inside the project")
_FILE_EDIT = Rule("file.edit", "A", "is an ordinary edit inside the project")

_ACCESS: dict[FileOp, Access] = {
    "read": "read",
    "write": "create",
    "edit": "create",
    "delete": "delete",
}
_HOST = lazily(r"\w+://([^/?#\s]*)")


class Judge(Interpreter):
    """The interpreter, given the rule tables."""

    __slots__ = ()

    def __init__(self, place: Place, facts: Facts, findings: Findings) -> None:
        super().__init__(place, facts, findings, CATALOGUE)


def classify(
    action: Action, place: Place, facts: Facts, resolve_shown: Resolve | None = None
) -> Verdict:
    """Never raises: a fault in the classifier is Tier C.

    If given, `resolve_shown` stands in for `facts` where only the wording depends on the answer.
    """
    return classify_with_masker(action, place, facts, resolve_shown)[0]


def classify_with_masker(
    action: Action,
    place: Place,
    facts: Facts,
    resolve_shown: Resolve | None = None,
    findings: Findings | None = None,
) -> tuple[Verdict, CommandMasker]:
    """The masker knows what the preview hid, for whatever else is kept of the request."""
    try:
        return _classify(
            action, place, facts, resolve_shown or facts.resolve, findings or Findings()
        )
    except Exception as error:
        # The error's message could quote the command, unmasked.
        reason = Reason(_FAULT.id, "C", _FAULT.phrase, type(error).__name__)
        shown = preview.after_fault(action, place)
        return Verdict("C", _action_type(action), Hints(), (reason,), shown), CommandMasker()


def _classify(
    action: Action, place: Place, facts: Facts, resolve_shown: Resolve, findings: Findings
) -> tuple[Verdict, CommandMasker]:
    shell = Judge(place, facts, findings)
    try:
        _judge(action, shell)
    except OutOfBudget:
        findings.add(_TOO_INTRICATE)
    found = findings.strictest_first()
    if not found:
        findings.add(_EMPTY)
        found = findings.strictest_first()
    tier = found[0].rule.tier
    masker = CommandMasker(shell.executed.includes)
    redactor = preview.RequestRedactor(place, masker, resolve_shown)
    spans = [] if tier == "A" else findings.spans[tier]
    shown, marks = preview.build(action, redactor, shell.file_contents, found[0], spans)
    told = [each for each in found[:MAX_REASONS] if tier == "A" or each.rule.tier != "A"]
    reasons = tuple(map(redactor.reason, told))
    hints = Hints(**dict.fromkeys(findings.hints, True)) if findings.hints else Hints()
    return Verdict(tier, _action_type(action), hints, reasons, shown, marks), masker


def _judge(action: Action, shell: Judge) -> None:
    match action:
        case RunCommand():
            command = action.command
            if _is_too_large(command):
                shell.note(_TOO_LARGE)
                return
            shell.executed.request = command
            command = written(command, (0, len(command)), verbatim=True)
            shell.end_pipeline(shell.run(command))
            if "\0" in command:  # Some shells drop a NUL, and others stop at it.
                shell.discard(shell.run_inner(command, (shell.place.cwd,)))
            shell.file_contents.is_complete = True
            if action.leaves_sandbox:
                shell.findings.add(_LEAVES_SANDBOX, where=(SANDBOX_NOTE,))
        case AccessFiles() | WidenSandbox():
            _judge_lines(action, shell)
        case Fetch(target):
            _turn_to(target, (0, len(target)), shell)
            shell.note(common.NETWORK)
            if target.startswith("file://"):
                shell.touch(target.removeprefix("file://"), "read")
            elif (host := _HOST.match(target)) and sensitive.is_production(host[1]):
                shell.note(common.PRODUCTION_NAME)
        case UseTool():
            judge_tool(action, shell)
        case _:
            shell.note(_EMPTY)


def _judge_lines(action: AccessFiles | WidenSandbox, shell: Shell) -> None:
    spans = _line_spans(lines_of(action, shell.place))
    if isinstance(action, WidenSandbox):
        shell.findings.add(_WIDENS_SANDBOX, where=(next(spans),))
        if action.network:
            shell.findings.add(common.NETWORK, where=(next(spans),))
    for file, span in zip(action.files, spans, strict=True):
        _turn_to(file.path, span, shell)
        shell.touch(file.path, _ACCESS[file.op])
        shell.note(_FILE_READ if file.op == "read" else _FILE_EDIT)


def _line_spans(lines: list[str]) -> Iterator[Span]:
    start = 0
    for line in lines:
        yield start, start + len(line)
        start += len(line) + 1


def _turn_to(part: str, span: Span, shell: Shell) -> None:
    shell.part, shell.where = written(part, span), (span,)


def _is_too_large(command: str) -> bool:
    return len(command) > MAX_COMMAND_BYTES // 4 and (
        len(command) > MAX_COMMAND_BYTES
        or len(command.encode(errors="surrogatepass")) > MAX_COMMAND_BYTES
    )


def _action_type(action: Action) -> ActionType:
    match action:
        case RunCommand():
            return "command_execution"
        case AccessFiles(files):
            return "file_change" if any(file.op != "read" for file in files) else "tool_use"
        case WidenSandbox():
            return "permission"
        case Fetch() | UseTool():
            return "tool_use"
        case _:
            return "other"
