"""Questions, plans and continuations in the commands that read the log."""

from pathlib import Path

import pytest

from events.messages import ProjectsSeen
from tests.unit.test_inquiries import PLAN
from tools.golden_log import API, LogWriter

GOLDEN = "--log", str(Path(__file__).parents[1] / "golden/format-1-inquiries/log")


@pytest.fixture
def rows(scratch):
    return [row for row in scratch.json_lines("replay", *GOLDEN) if row["kind"] != "approval"]


def test_each_is_a_row_and_a_story_in_true_words(scratch, rows):
    def story(row):
        return scratch.pagr("replay", row["approvalId"], *GOLDEN).stdout

    answered, sent_back, _, secret, expired, _ = rows
    assert answered["answers"] == [["SQLite"], ["Lint", "Types"], ["refunds"]]
    told = story(answered)
    assert "│ - Postgres: Already in use" in told and "2: Lint, Types" in told
    assert "answered by text" in told
    told = story(sent_back)
    assert "│ 2. Test it." in told and "sent back by text on telegram: Test it first" in told
    assert "marked it as secret" in story(secret) and secret["answers"] is None
    told = story(expired)
    assert "nothing chosen" in told and "was sent no answer" in told and "denied" not in told


def test_the_table_tells_of_copies_and_continued_sessions(scratch):
    table = scratch.pagr("replay", "--reclassify", *GOLDEN).stdout
    assert "plan: # Refunds" in table and "[copy of ses_bbbbbbbb]" in table
    assert "told a terminal session of codex: open the PR" in table


def test_totals_and_trials_of_rules_leave_them_out(scratch, tmp_path):
    log = LogWriter(tmp_path / "log")
    log.tell(ProjectsSeen((API,)))
    log.answer(log.inquire(PLAN), "deny")
    source, rules = ("--log", str(log.folder)), tmp_path / "rules.toml"
    rules.touch()

    (summary,) = scratch.json_lines("replay", "--summary", "--reclassify", *source)
    assert (summary["approvals"], summary["plans"], summary["rules"]) == (0, 1, [])
    assert not any(summary["today"].values())
    assert "waiting on" not in scratch.pagr("rules", "try", str(rules), *source).stdout
