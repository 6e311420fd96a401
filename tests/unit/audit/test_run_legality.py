"""What the ledger refuses to record about a run, and what replay says if it is forged."""

import msgspec
import pytest
from msgspec.structs import replace

from actors.transport.uplink.unsent import UnsentReports
from events.messages import Stop
from events.runs import RECENT_RUNS
from events.stored import RunEnded, RunInstructed, RunOpened, RunStarted
from events.wire.sessions import listed_sessions
from tests.unit.audit.reading import replayed
from tools.golden_log import API, SITE

OTHER = "ses_" + "e" * 32


def faults(log):
    return [violation.fault for violation in replayed(log.folder)[0].violations]


@pytest.mark.parametrize(
    ("forge", "fault"),
    [
        (lambda run: RunStarted(run, 0, "codex", API.project_id, "api", "again"), "has ended"),
        (lambda run: RunEnded(run, 0, "failed", ""), "has ended"),
        (lambda run: RunOpened(run, 0, "id"), "has ended"),
        (lambda run: RunInstructed(run, 0, 1, "go on", "key"), "turn 1 has ended"),
        (lambda run: RunEnded(OTHER, 0, "failed", ""), "unknown"),
        (lambda run: RunStarted(OTHER, 0, "codex", SITE.project_id, "site", "x"), "not registered"),
    ],
)
def test_an_illegal_event_is_refused_and_a_forged_one_is_found(log, forge, fault):
    run = log.start_run("fix it")
    log.note_run(RunEnded(run, 0, "completed", "done"))

    assert log.note_run(forge(run)) == []
    assert faults(log) == []

    log.write(forge(run))
    (found,) = faults(log)
    assert fault in found


def test_a_snapshot_may_not_drop_or_change_a_run(log):
    log.start_run("fix it")
    snapshot = log.book.snapshot(0)

    log.roll(replace(snapshot, runs=()))
    log.roll(replace(snapshot, runs=(replace(snapshot.runs[0], conversation="another"),)))

    assert [fault.split()[2] for fault in faults(log)] == ["drops", "changes"]


def test_a_stopping_bridge_starts_nothing(log):
    log.tell(Stop(0))
    log.start_run("fix it")
    assert log.book.runs == {}


def test_old_runs_are_forgotten_and_the_rest_fit_a_frame(log):
    at_work = log.start_run("wait")
    for _ in range(RECENT_RUNS + 5):
        log.note_run(RunEnded(log.start_run("語" * 2000), 0, "completed", "語" * 2000))
    log.roll()

    listed = listed_sessions(log.book)
    assert len(listed) == RECENT_RUNS + 1 and listed[0].session_id == at_work
    news = UnsentReports(log.book)
    news.add_heartbeat()
    assert news.take().active_sessions == 1
    assert listed[-1].result and len(msgspec.json.encode(listed)) < 128 << 10
    assert faults(log) == []
