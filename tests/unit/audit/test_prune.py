import pytest

from actors.ledger.journal import Journal
from events.book import Book
from events.errors import PagrError, Refused
from events.moments import from_iso
from events.stored import BridgeStopping, Decided
from pagr.audit.chain import BrokenChain, segments
from pagr.audit.marker import MARKER_NAME, Pruned, write_marker
from pagr.audit.prune import plan_prune, prune
from pagr.audit.verify import verify_chain
from pagr.bridge.disk import LocalDisk
from tests.unit.audit.reading import replayed


@pytest.mark.parametrize(
    ("before", "keep", "count"),
    [
        (None, 1, 3),
        (None, 3, 1),
        (None, 4, 0),
        (None, 99, 0),
        ("2026-08-24T13:00:00Z", 1, 0),
        ("2026-08-24T13:00:00.001Z", 1, 1),
        ("2026-08-25T00:00:00Z", 1, 2),
        ("2030-01-01T00:00:00Z", 1, 3),
        ("2030-01-01T00:00:00Z", 3, 1),
    ],
)
def test_only_whole_old_segments_go(golden, before, keep, count):
    files, (_, stories) = segments(golden), replayed(golden)
    if plan := plan_prune(golden, before and from_iso(before), keep):
        prune(plan, 0)

    audit, after = replayed(golden)
    assert segments(golden) == files[count:]
    assert (audit.damage, audit.violations) == (None, [])
    assert {story.request.approval_id: story.result for story in after} == {
        story.request.approval_id: story.result for story in stories
    }


@pytest.mark.parametrize("removed", [slice(1), slice(1, 2), slice(None)])
def test_a_segment_removed_after_a_prune_is_still_damage(golden, removed):
    prune(plan_prune(golden, None, 3), 0)
    for path in segments(golden)[removed]:
        path.unlink()
    assert replayed(golden)[0].damage.state == "damaged"


def test_the_marker_must_match_the_chain(golden):
    plan = plan_prune(golden, None, 2)
    prune(plan, 0)
    assert verify_chain(golden, lambda: False, plan.through.hash).noted_at == 33
    marker = golden / MARKER_NAME

    marker.write_text(marker.read_text().replace(plan.through.hash, "f" * 64))
    assert replayed(golden)[0].damage.seq == 34
    marker.write_text("{")
    with pytest.raises(PagrError, match="cannot be read"):
        replayed(golden)
    marker.unlink()
    assert replayed(golden)[0].damage.seq == 1


def test_a_prune_that_crashed_leaves_a_sound_log_and_can_be_finished(golden):
    plan = plan_prune(golden, None, 2)
    write_marker(golden, Pruned(plan.through, "then"))
    plan.files[0].unlink()

    assert replayed(golden)[0].damage is None
    prune(plan_prune(golden, None, 2), 0)
    assert segments(golden)[0] == plan.first_kept


def test_a_stale_plan_is_refused(golden):
    stale = plan_prune(golden, None, 3)
    prune(plan_prune(golden, None, 1), 0)
    with pytest.raises(Refused):
        prune(stale, 0)
    assert replayed(golden)[0].damage is None


def test_damage_cannot_be_pruned_away(golden):
    segments(golden)[1].unlink()
    with pytest.raises(BrokenChain):
        plan_prune(golden, None, 1)


def test_a_violation_cannot_be_pruned_away(log):
    log.write(Decided(log.ask("pnpm add zod").approval_id, "allow", "smart"))
    log.roll()
    with pytest.raises(PagrError, match="breaks a guarantee"):
        plan_prune(log.folder, None, 1)


async def test_a_journal_writes_on_through_a_prune(golden):
    book, journal = Book(), Journal(LocalDisk(golden), segment_bytes=1)
    await journal.recover(book, 0)
    plan = plan_prune(golden, None, 1)
    await journal.roll_if_full(book, 0)
    prune(plan, 0)
    await journal.append([BridgeStopping()], 0)

    audit, _ = replayed(golden)
    assert (audit.damage, audit.violations, audit.last.seq) == (None, [], 49)
