"""`pagr doctor`."""

from typing import TYPE_CHECKING

from events.errors import PagrError
from events.text import one_line, visible
from pagr.state.home import Home
from pagr.system.terminal import JsonFlag, done, print_json, say

if TYPE_CHECKING:
    from pagr.services.diagnosis import Diagnosis

_MARKS = {"warning": ("!", "yellow"), "unknown": ("?", "yellow"), "problem": ("✗", "red")}


def doctor(as_json: JsonFlag = False) -> None:
    """Try the way from each agent to your phone, and name the fix for what is wrong."""
    import structlog

    from pagr.audit.describe import counted
    from pagr.doctor.checks import examine

    # An agent's client logs as it would in the bridge, and here that would land in the report.
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    rows = []
    for check, finding in examine(Home.locate()):
        # A path can hold bytes that JSON cannot.
        fix = finding.fix and visible(finding.fix)
        rows.append(
            {
                "check": check,
                "state": finding.state,
                "message": visible(finding.message),
                "fix": fix,
            }
        )
        if not as_json:
            _print(finding)
    problems = sum(row["state"] == "problem" for row in rows)
    if as_json:
        print_json({"ok": not problems, "findings": rows})
    if problems:
        hint = "Each one comes with its fix. Then run `pagr doctor` again."
        raise PagrError(f"Found {counted(problems, 'problem')}.", hint)
    if not as_json:
        say("\nNo problem was found. `pagr channel test` sends your phone a message.")


def _print(finding: "Diagnosis") -> None:
    """On one line each, so that a folder's name cannot pass for a finding."""
    if finding.fix is None:
        done(one_line(finding.message))
        return
    mark, colour = _MARKS[finding.state]
    say(f"{mark} {one_line(finding.message)}", colour)
    say(f"  fix: {one_line(finding.fix)}")
