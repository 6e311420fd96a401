"""What Pagr says about machines that are out of reach, and about the orders kept for them."""

from collections.abc import Sequence
from datetime import UTC, datetime

from events.base import Provider
from events.text import one_line
from events.wire.heads import KeptHead
from events.wire.reports import DISK_FULL, STOPPED
from pagr.agents.known import title_of
from pagr.gateway.conversation.kept import Keeping, KeptOrder
from pagr.gateway.conversation.model import Request, Span, Text, Verb
from pagr.gateway.conversation.presence import Absence, News
from pagr.gateway.conversation.wording import NOTHING_DONE, plain

_NAME_WIDTH = 60
_LISTED = 5
_STATES = {STOPPED: "has had Pagr stopped", DISK_FULL: "has been unreachable, with its disk full,"}

DISCARDED = plain("That instruction is discarded.")
NONE_KEPT = plain(f"{NOTHING_DONE} No such instruction is kept.")


def news(name: str, told: News, wall_ms: int, skew_ms: int) -> Text:
    """`skew_ms` turns the gateway's times into the wall clock's."""
    began, ended = (_time(ms + skew_ms, wall_ms) for ms in (told.began_ms, told.ended_ms))
    match told.what:
        case "unreachable":
            words = (
                f" has been unreachable since {began}, with work in progress. It may be asleep or"
                " offline, or Pagr there may have crashed. Its requests cannot reach you."
            )
            return _about("📴", name, words)
        case "disk_full":
            words = (
                " has a full disk, so Pagr there has stopped, and denied what was waiting."
                " Free some space there."
            )
            return _about("💾", name, words)
        case "back":
            return _about("📶", name, f" is back. It was out of reach from {began} to {ended}.")
        case "woke":
            words = f" was asleep or frozen from {began} to {ended}, with work in progress."
            return _about("📶", name, f"{words} It is back.")
        case "stopped":
            return _about("⏹️", name, " was reached again, and Pagr there has been stopped.")


def head_lost(name: str, kept: KeptHead, wall_ms: int) -> Text:
    words = (
        f" has a log that no longer leads on from record {kept.seq}, which it had at"
        f" {_time(kept.at_ms, wall_ms)}. It may have been restored, set aside, pruned or tampered"
        " with. Run `pagr log verify` there."
    )
    return _about("⚠️", name, words)


def loss_accepted(name: str, kept: KeptHead, wall_ms: int) -> Text:
    words = (
        f" ran `pagr log accept`, so its log is no longer checked against record {kept.seq} of"
        f" {_time(kept.at_ms, wall_ms)}. If that was not you, someone may have changed its log."
    )
    return _about("⚠️", name, words)


def not_removed(project: str, cause: str) -> Text:
    said = one_line(cause, 200).rstrip(".")
    return _about("⚠️", project, f" was not removed from Pagr. Its machine said: {said}.")


def own_disk_full(name: str) -> Text:
    words = " has a full disk. Pagr cannot pass on requests or answers until you free some space."
    return _about("💾", name, words)


def own_disk_free(name: str, since_ms: int, wall_ms: int) -> Text:
    words = f" is back. Its disk, which was full at {_time(since_ms, wall_ms)}, has room again."
    return _about("📶", name, words)


def gateway_full(most: int, open_files: int) -> str:
    return (
        f"The gateway has turned a machine away. It may open {open_files:,} files, which is enough"
        f" for {most:,} machines. Start it with a higher `ulimit -n`, or `LimitNOFILE` in systemd."
    )


def absences(absent: Sequence[Absence], wall_ms: int) -> Text:
    spans: list[Span] = []
    for one in absent:
        state = _STATES.get(one.leaving or "", "has been unreachable")
        spans += _about("\n📴", one.name, f" {state} since {_time(one.since_wall_ms, wall_ms)}.")
    return tuple(spans)


def unreachable(name: str) -> str:
    return f"Pagr is offline on {one_line(name, _NAME_WIDTH)}"


def kept_as(keeping: Keeping) -> str:
    opening = "That was kept already, as" if keeping.is_repeat else "Kept as"
    return f"{opening} {keeping.number}. It will be offered to you when that machine is back."


def still_kept(number: int) -> str:
    return f'It is still kept as {number}: send "retry {number}" or "discard {number}".'


def order_in_words(verb: Verb, agent: Provider | None, project: str, instruction: str) -> str:
    what = f': "{one_line(instruction, 60)}"' if instruction else ""
    return _heading(verb, agent, project) + what


def answer_overdue(name: str, request: Request) -> Text:
    return plain(
        f"⏳ Your answer to #{request.code} was sent to {one_line(name, _NAME_WIDTH)}, and is not"
        " yet confirmed. It counts only if that machine is back before the request expires."
    )


def order_overdue(name: str, order: str, would_be_kept: bool) -> Text:
    kept = ", and it will be kept" * would_be_kept
    return plain(
        f"⏳ Sent to {one_line(name, _NAME_WIDTH)}, and not yet confirmed:\n{order}\nIt may still"
        f" be carried out. If it is not confirmed within two minutes, you will be told{kept}."
    )


def order_lapsed(name: str, order: str) -> str:
    return f"{one_line(name, _NAME_WIDTH)} did not confirm this in time:\n{order}\n"


def answers_unconfirmed(requests: Sequence[Request]) -> Text:
    codes = ", ".join(f"#{request.code}" for request in requests[:_LISTED])
    more = " and more" * (len(requests) > _LISTED)
    return plain(f" It has not confirmed your answer to {codes}{more}.") if requests else ()


def offer(kept: KeptOrder) -> Text:
    doubt = "\nIt was sent once and never confirmed, so it may have run." * kept.may_have_arrived
    how = f'\nSend "retry {kept.number}" to run it, or "discard {kept.number}".'
    opening = _about("📥", kept.machine, " can be reached again. This was kept for it:\n")
    return (
        *opening,
        *_order(kept, 300),
        Span(doubt + "\nIt is on the dashboard's Runs page."),
        Span(how, needs_typing=True),
    )


def listing(kept: Sequence[KeptOrder]) -> Text:
    spans: list[Span] = []
    for one in kept[-_LISTED:]:
        spans += [Span(f"\n{one.number}. "), *_order(one, 60)]
    opening = Span('\nKept instructions. Send "retry NUMBER" or "discard NUMBER":')
    return (opening, *spans) if kept else ()


def which_kept(kept: Sequence[KeptOrder]) -> Text:
    return (Span(NOTHING_DONE), *listing(kept))


def how_to_retry(kept: Sequence[KeptOrder]) -> Text:
    offered = [one.number for one in kept if one.is_offered]
    return plain(f'To run a kept instruction, send "retry {offered[-1]}".\n') if offered else ()


def heading(kept: KeptOrder) -> str:
    return _heading(kept.wish.verb, kept.wish.agent, kept.project)


def _heading(verb: Verb, agent: Provider | None, project: str) -> str:
    on = f"{title_of(agent)} on " if agent else ""
    return f"{verb.capitalize()} {on}{one_line(project)}"


def _order(kept: KeptOrder, width: int) -> Text:
    return Span(f"{heading(kept)}: "), Span(one_line(kept.wish.instruction, width), "code")


def _about(mark: str, name: str, words: str) -> Text:
    return Span(f"{mark} "), Span(one_line(name, _NAME_WIDTH), "bold"), Span(words)


def _time(at_ms: int, wall_ms: int) -> str:
    """In the gateway's time zone, which is named since the phone's may differ."""
    at, now = (
        datetime.fromtimestamp(max(ms, 0) / 1000, UTC).astimezone() for ms in (at_ms, wall_ms)
    )
    return f"{at:%H:%M %Z}" if at.date() == now.date() else f"{at:%H:%M %Z} on {at.day} {at:%b}"
