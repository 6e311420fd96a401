"""What each of Twilio's errors means, and what mends it."""

from events.text import one_line
from pagr.gateway.channels.base import ChannelError

_OPTED_OUT = 21610
_FULL_QUEUE = (21611, 30001)
_FULL_QUEUE_SECONDS = 10
_BAD_CREDENTIALS = (
    "Twilio does not accept the account SID and auth token; copy both from its console, check that"
    " the account is not suspended, and run `pagr channel add sms` again"
)
_TRIAL = "a trial account cannot send Pagr's texts; upgrade it in Twilio's console"
_BAD_SENDER = "give --from a number of this Twilio account that can send SMS"
_BAD_PHONE = "give --to a mobile number with its country code"

_FOR_THE_OWNER = {
    21211: f"Twilio says that the phone's number is not valid; {_BAD_PHONE}",
    21212: f"Twilio says that the sender's number is not valid; {_BAD_SENDER}",
    21408: "the account may not text that country; enable it in Twilio's messaging geo permissions",
    21606: f"Twilio cannot send from that number; {_BAD_SENDER}",
    21608: _TRIAL,
    21614: f"the phone's number cannot receive texts; {_BAD_PHONE}",
    30007: "the carrier filtered the text as spam; check the number's registration with Twilio",
    30034: "the sender is not registered for US texting; register it for A2P 10DLC with Twilio",
    63016: "WhatsApp's 24-hour window is shut; give --from and --to plain SMS numbers",
    572006: _TRIAL,
}
_PROBLEMS = {
    **_FOR_THE_OWNER,
    **dict.fromkeys(_FULL_QUEUE, "the sender's queue at Twilio is full; lower --per-second"),
    _OPTED_OUT: "the phone has opted out; text START from it to the Twilio number",
    21617: "Twilio found the text too long; answer that request in the dashboard",
    30019: "the carrier found the text too long; answer that request in the dashboard",
}


def refusal(
    status: int, code: int | None, detail: str, retry_after: float | None, is_send: bool
) -> ChannelError:
    """For an HTTP answer that is not a success."""
    if status == 401 or code == 20003:
        return ChannelError(_BAD_CREDENTIALS, lasting=True)
    answered = f"Twilio answered {status}" + (f": {one_line(detail, 200)}" if detail else "")
    problem = _named(code) or answered.rstrip(".") + (f" (error {code})" if code else "")
    if status >= 500 or status == 408:
        return ChannelError(problem, retry_after=retry_after, maybe_sent=is_send)
    if code in _FULL_QUEUE:
        return ChannelError(problem, retry_after=retry_after or _FULL_QUEUE_SECONDS)
    if status == 429:
        return ChannelError(problem, retry_after=retry_after)
    if code == _OPTED_OUT:
        return ChannelError(problem, opted_out=True)
    return ChannelError(
        problem,
        message_rejected=is_send and (status == 400 or code in _PROBLEMS),
        lasting=code in _FOR_THE_OWNER or status != 400,
    )


def delivery_problem(code: int | None) -> str:
    """For a message that Twilio accepted, and then could not deliver."""
    which = f" (error {code})" if code else ""
    return _named(code) or f"a text was not delivered{which}; Twilio's message log says why"


def _named(code: int | None) -> str | None:
    return f"{_PROBLEMS[code]} (error {code})" if code in _PROBLEMS else None
