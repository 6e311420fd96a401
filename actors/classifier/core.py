"""From an action to its verdict. Nothing here touches a disk or a clock."""

import re

from actors.classifier import preview
from actors.classifier.budget import OutOfBudget
from actors.classifier.findings import Findings, Rule
from actors.classifier.interpreter import Shell
from actors.classifier.paths import Access
from actors.classifier.rules import common, sensitive
from events.actions import (
    AccessFiles,
    Action,
    Fetch,
    FileAccess,
    FileOp,
    Place,
    RunCommand,
    UseTool,
    WidenSandbox,
)
from events.base import ActionType
from events.facts import Facts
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
_TOOL = Rule("tool.unknown", "B", "uses a tool that Pagr cannot see inside")
_FILE_READ = Rule("file.read", "A", "reads inside the project")
_FILE_EDIT = Rule("file.edit", "A", "is an ordinary edit inside the project")

_ACCESS: dict[FileOp, Access] = {
    "read": "read",
    "write": "create",
    "edit": "create",
    "delete": "delete",
}
_HOST = re.compile(r"\w+://([^/?#\s]*)")


def classify(action: Action, place: Place, facts: Facts) -> Verdict:
    """Never raises: a fault in the classifier is Tier C."""
    try:
        return _classify(action, place, facts)
    except Exception as error:
        # The error's message could quote the command, unmasked.
        reason = Reason(_FAULT.id, "C", _FAULT.phrase, type(error).__name__)
        return Verdict(
            "C", _action_type(action), Hints(), (reason,), preview.after_fault(action, place)
        )


def _classify(action: Action, place: Place, facts: Facts) -> Verdict:
    findings = Findings()
    shell = Shell(place, facts, findings)
    try:
        _judge(action, shell)
    except OutOfBudget:
        findings.add(_TOO_INTRICATE)
    found = findings.strictest_first()
    if not found:
        findings.add(_EMPTY)
        found = findings.strictest_first()
    tier = found[0].rule.tier
    redactor = preview.Redactor(place)
    shown = preview.build(action, redactor, shell.file_contents, found[0])
    reasons = tuple(
        redactor.reason(finding)
        for finding in found[:MAX_REASONS]
        if tier == "A" or finding.rule.tier != "A"
    )
    hints = Hints(**{str(hint): True for hint in findings.hints})
    return Verdict(tier, _action_type(action), hints, reasons, shown)


def _judge(action: Action, shell: Shell) -> None:
    match action:
        case RunCommand(command, leaves_sandbox):
            if _is_too_large(command):
                shell.note(_TOO_LARGE)
                return
            shell.end_pipeline(shell.run(command))
            if "\0" in command:  # Some shells drop a NUL, and others stop at it.
                shell.discard(shell.run_inner(command, (shell.place.cwd,)))
            shell.file_contents.is_complete = True
            if leaves_sandbox:
                shell.findings.add(_LEAVES_SANDBOX)
        case AccessFiles(files):
            _judge_files(files, shell)
        case WidenSandbox(network, files):
            shell.note(_WIDENS_SANDBOX)
            if network:
                shell.note(common.NETWORK)
            _judge_files(files, shell)
        case Fetch(target):
            shell.part = target
            shell.note(common.NETWORK)
            if target.startswith("file://"):
                shell.touch(target.removeprefix("file://"), "read")
            elif (host := _HOST.match(target)) and sensitive.is_production(host[1]):
                shell.note(common.PRODUCTION_NAME)
        case UseTool(name):
            shell.findings.add(_TOOL, name)
        case _:
            shell.note(_EMPTY)


def _judge_files(files: tuple[FileAccess, ...], shell: Shell) -> None:
    for file in files:
        shell.part = file.path
        shell.touch(file.path, _ACCESS[file.op])
        shell.note(_FILE_READ if file.op == "read" else _FILE_EDIT)


def _is_too_large(command: str) -> bool:
    return (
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
