"""What happened to one request, step by step. It says only what the gateway knows."""

from typing import NamedTuple

from events.moments import from_iso
from events.options import find_option
from events.redaction import redact_words
from pagr.gateway.channels.known import find
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request
from pagr.gateway.store.approvals import SentAnswer
from pagr.gateway.store.steps import Step
from pagr.gateway.web.cards import wall_ahead_ms

_LATE_MS = 60_000  # Two clocks that differ by less are not worth telling apart.
_DECIDERS: dict[str | None, str] = {
    "smart": "Smart approvals",
    "rule": "Your rule",
    "terminal": "Someone at the terminal",
    "timeout": "Nobody",
    "fault": "Nobody",
    "text": "You, by text",
    "dashboard": "You, in the dashboard",
    "step_up": "You, after confirming it was you",
    None: "Nobody, as far as the gateway has heard",
}


class Event(NamedTuple):
    words: str
    wall_ms: int | None = None  # None if its time was not kept.
    after: str = ""  # How long after the request arrived.


class Story(NamedTuple):
    machine: str
    answered_by: str
    message: str  # What the person said with an answer that counted.
    run_id: str | None
    timeline: list[Event]


def story_of(context: Context, request: Request) -> Story:
    store = context.store
    steps, answer = store.steps.of(request.id), store.approvals.answer(request.id)
    given = next((step for step in steps if step.kind == "answered"), None)
    counted = answer if answer and _has_counted(request, answer) else None
    run = store.runs.find(request.prompt.session_id)
    return Story(
        machine_name(context, request.device_id),
        f"You, {_route(counted, given)}" if counted else _DECIDERS[request.decided_by],
        redact_words(counted.message or "") if counted else "",
        run.session.session_id if run else None,
        _timeline(request, steps, answer, wall_ahead_ms(context)),
    )


def machine_name(context: Context, device_id: str) -> str:
    device = context.store.devices.find(device_id)
    if device is None:
        return "a machine that is no longer paired"
    return f"{device.name} (revoked)" if device.revoked else device.name


def channel_title(kind: str) -> str:
    spec = find(kind)
    return spec.title if spec else kind


def _has_counted(request: Request, answer: SentAnswer) -> bool:
    allows = request.decision_of(answer.decision) == "allow"
    return answer.via == request.decided_by and request.outcome != (
        "denied" if allows else "allowed"
    )


def _route(answer: SentAnswer, step: Step | None) -> str:
    if answer.via == "text":
        return f"on {channel_title(answer.channel)}" if answer.channel else "by text"
    where = "with a notification’s button" if step and step.channel else "in the dashboard"
    if answer.via == "step_up":
        where = "after confirming it was you"
    return f"{where}, on {step.browser}" if step and step.browser else where


def _timeline(
    request: Request, steps: list[Step], answer: SentAnswer | None, ahead_ms: int
) -> list[Event]:
    def event(words: str, at_ms: int | None) -> Event:
        if at_ms is None:
            return Event(words)
        return Event(words, at_ms + ahead_ms, _duration(at_ms - request.seen_ms))

    by_kind = {step.kind: step for step in steps}
    times = {kind: step.at_ms for kind, step in by_kind.items()}
    asked_ms, seen_ms = from_iso(request.prompt.requested_at), request.seen_ms + ahead_ms
    events = [Event("Asked", seen_ms)]
    if abs(seen_ms - asked_ms) > _LATE_MS:
        events = [Event("Asked, by its machine’s clock", asked_ms)]
        events.append(Event("Reached the gateway", seen_ms))
    later = [
        (step.at_ms, f"Sent to you on {channel_title(step.channel)}")
        for step in steps
        if step.kind == "texted"
    ]
    if answer:
        words = _answered(request, answer, by_kind.get("answered"))
        if "answered" in times:
            later.append((times["answered"], words))
    later.append((times.get("ended", request.ends_ms), _ending(request)))
    events += [event(words, at_ms) for at_ms, words in sorted(later, key=lambda each: each[0])]
    if answer and "answered" not in times:
        events.insert(-1, Event(_answered(request, answer, None)))
    if request.delivery == "confirmed":
        events.append(event("Delivered to the agent", times.get("delivered")))
    elif request.delivery == "unconfirmed":
        events.append(Event("The agent did not confirm that it got the answer"))
    if request.receipt:
        events.append(event(f"It {request.receipt.in_words()}", times.get("ran")))
    return events


def _answered(request: Request, answer: SentAnswer, step: Step | None) -> str:
    option = find_option(request.prompt.options, answer.decision)
    label = (option and option.label) or answer.decision.capitalize()
    words = f"You {'answered' if request.questions else f'chose {label}'} {_route(answer, step)}"
    if request.decided_by is None:
        return f"{words}. Its machine has not said that this counted"
    return words if _has_counted(request, answer) else f"{words}. This did not count"


def _ending(request: Request) -> str:
    if request.decided_by == "terminal":
        return "Ended in the terminal"
    if request.outcome in (None, "timed_out"):
        return "Expired"
    if request.outcome == "canceled":
        return "Withdrawn"
    return f"Recorded as {'answered' if request.prompt.inquiry else request.outcome}"


def _duration(ms: int) -> str:
    minutes, seconds = divmod(max(round(ms / 1000), 0), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
