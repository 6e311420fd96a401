"""A started run as the gateway and `pagr sessions` are told of it."""

from msgspec.structs import replace

from events.book import Book
from events.excerpts import cut_to
from events.moments import to_iso
from events.stored import Run
from events.wire.reports import MAX_TASK_UNITS, Session, SessionStatus

_LISTED_RESULT_BYTES = 48 << 10  # A list must fit one frame. Each run's own report has its result.


def session_of(run: Run, book: Book) -> Session:
    start, ending = run.start, run.ending
    return Session(
        session_id=start.session_id,
        project_id=start.project_id,
        provider=start.provider,
        status=_status(run, book),
        started_at=to_iso(start.at_ms),
        updated_at=to_iso(run.updated_ms),
        active_turn=ending is None,
        display_name=start.display_name,
        task_summary=cut_to(run.task, MAX_TASK_UNITS),
        ended_at=to_iso(ending.at_ms) if ending else None,
        project_name=start.project,
        turn=run.turn,
        result=ending.result if ending else None,
        copy_of=start.copy_of,
        conversation=run.conversation if start.copy_of else None,
    )


def listed_sessions(book: Book) -> tuple[Session, ...]:
    """Oldest first. Past a budget, the older ones go without their results."""
    sessions, spent = [], 0
    for run in reversed(book.runs.values()):
        session = session_of(run, book)
        spent += len((session.result or "").encode())
        sessions.append(session if spent <= _LISTED_RESULT_BYTES else replace(session, result=None))
    return tuple(reversed(sessions))


def _status(run: Run, book: Book) -> SessionStatus:
    if run.ending:
        return run.ending.status
    if any(request.session_id == run.start.session_id for request in book.pending()):
        return "waiting_for_approval"
    return "working" if run.opened else "starting"
