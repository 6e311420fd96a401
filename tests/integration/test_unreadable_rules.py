"""`status` and `doctor` name the line at which `rules.toml` cannot be read."""

import json

from events.standing import WrittenRule
from pagr.state.rule_file import RuleFile
from tools.drivers.doctor_report import DoctorReport


def test_with_the_bridge_up_or_down(pagr):
    run = pagr.scratch.pagr
    RuleFile(pagr.home).edit([WrittenRule("allow", "pnpm add")], [])
    assert "1 rule" in DoctorReport(pagr.scratch).said("rules", "ok")
    pagr.home.rules.write_text("# Mine\n\nallow = = 1\n")

    for code in (0, 3):
        (problem,) = json.loads(run("status", "--json", expect=code).stdout)["problems"]
        assert "rules.toml" in problem and "line 3" in problem
        assert run("status", expect=code).stderr.count(f"! {problem}") == 1
        assert "line 3" in DoctorReport(pagr.scratch).said("rules", "problem")
        run("down")
