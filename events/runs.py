"""The life of one started run: which event may follow which."""

from msgspec.structs import replace

from events.lifecycle import IllegalMove
from events.stored import Run, RunEnded, RunEvent, RunInstructed, RunOpened, RunStarted, tag_of

# Ended runs are kept for follow-ups and for a gateway that missed them. All must fit one frame.
RECENT_RUNS = 32
_REMEMBERED_ORDERS = 128  # More than a gateway keeps unacknowledged.


def advance_run(run: Run | None, event: RunEvent) -> Run:
    if run is None:
        if not isinstance(event, RunStarted):
            raise IllegalMove(f"{tag_of(event)} for the unknown {event.session_id}")
        return Run(event, 1, event.instruction, event.at_ms)
    run = replace(run, updated_ms=event.at_ms)
    match event:
        case RunInstructed() if event.turn == next_turn(run):
            run = replace(run, orders=(*run.orders, event.order)[-_REMEMBERED_ORDERS:])
            if run.ending is None:
                return run
            return replace(run, turn=event.turn, task=event.instruction, opened=False, ending=None)
        case RunOpened() if run.ending is None:
            return replace(run, conversation=event.conversation, opened=True)
        case RunEnded() if run.ending is None:
            return replace(run, ending=event)
    state = "has ended" if run.ending else "is at work"
    raise IllegalMove(f"{tag_of(event)} for {event.session_id}, whose turn {run.turn} {state}")


def next_turn(run: Run) -> int:
    """The turn that an instruction given now belongs to."""
    return run.turn + 1 if run.ending else run.turn
