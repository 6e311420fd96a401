"""Which terminal session a message is for, and whether it still stands where its turn ended."""

from actors.transport.refusals import Failed
from actors.transport.runs.finished_turns import CannotContinue, FinishedTurn, FinishedTurns
from actors.transport.runs.sites import Sites
from events.messages import Site
from events.wire.commands import Continuation

_MOVED_ON = "That terminal session has moved on since, so nothing was sent."
_UNKNOWN = "Pagr knows of no open terminal session there that it can carry on, so nothing was sent."


async def session_for(
    wanted: Continuation, finished: FinishedTurns, sites: Sites
) -> tuple[FinishedTurn, Site]:
    """Raises Failed, in words for the person."""
    named = finished.of(wanted.session_id) if wanted.session_id else None
    # Closed terminals pile up, so a message is for one of them only if it says which.
    still_open = [turn for turn in finished.newest_first() if not turn.is_closed]
    turns = [named] if named else [] if wanted.session_id else still_open
    in_project, standing = False, []
    for turn in (one for one in turns if (wanted.provider or one.provider) == one.provider):
        site = (await sites.find(folder=turn.folder)).site
        if site and site.project.project_id == wanted.project_id:
            in_project = True
            if (wanted.ended_at or turn.ended_at) == turn.ended_at and await _stands(turn):
                standing.append((turn, site))
    if not standing:
        raise Failed("provider_error", _MOVED_ON if in_project else _UNKNOWN)
    if len(standing) > 1:
        raise Failed(
            "provider_error",
            f"{len(standing)} terminal sessions there have ended a turn, so nothing was sent."
            " Reply to the closing message of the one that you mean.",
        )
    return standing[0]


async def _stands(turn: FinishedTurn) -> bool:
    try:
        return not await turn.resumable.has_moved_on()
    except CannotContinue as cause:
        raise Failed("provider_error", str(cause)) from None
