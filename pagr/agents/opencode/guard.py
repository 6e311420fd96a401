"""Which calls the plugin must hold, since OpenCode would run them unasked."""

from events.messages import Screened
from events.policy import Policy
from events.text import one_line

_MOST_SHOWN = 160
_WAYS = "Answer on your phone or in `pagr dashboard`. To cancel, press Esc twice."


def order_for(screened: Screened | None, policy: Policy) -> dict[str, object] | None:
    """The notice is for the person at the desk, who has no dialog."""
    if screened is None:
        return None
    verdict, effect = screened.verdict, screened.ruling.effect if screened.ruling else None
    if effect == "deny":
        return {"hold": True}  # It is refused at once, so nobody has to be told to answer.
    if effect == "ask":
        reason = "Your ask rule covers this."
    elif policy.guard_auto_mode and verdict.tier == "C":
        reason = f"Tier C: it {verdict.reasons[0].phrase}."
    else:
        return None
    return {"hold": True, "notice": f"{one_line(verdict.preview, _MOST_SHOWN)}\n{reason}\n{_WAYS}"}
