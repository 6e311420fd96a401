"""Running `pagr doctor` and reading what it found."""

import json
from typing import Any

from tools.drivers.scratch import Scratch


class DoctorReport:
    """Making one checks what holds for every report: the exit code, and a fix for each fault."""

    def __init__(self, scratch: Scratch) -> None:
        run = scratch.pagr("doctor", "--json", expect=None)
        assert "Traceback" not in run.stderr, run.stderr
        report = json.loads(run.stdout)
        self.findings: list[dict[str, Any]] = report["findings"]
        self.failing = {row["check"] for row in self.findings if row["state"] == "problem"}
        assert (run.returncode, report["ok"]) == ((1, False) if self.failing else (0, True))
        assert all(bool(row["fix"]) == (row["state"] != "ok") for row in self.findings)

    def said(self, check: str, state: str) -> str:
        """The messages and fixes of one check's findings in one state."""
        rows = (row for row in self.findings if (row["check"], row["state"]) == (check, state))
        return "\n".join(f"{row['message']} {row['fix'] or ''}" for row in rows)
