"""What Pagr says to `why` and `diff`."""

from collections.abc import Sequence

from events.text import one_line, visible
from pagr.gateway.conversation.model import AskedDetail, Request, Span, Text

NOT_WAITING = (Span("No such request is waiting, so there is nothing to show."),)


def no_more(request: Request) -> Text:
    return (Span(f"#{request.code} is a {request.kind}, and still waits. It has no more to show."),)


def which(word: str, waiting: Sequence[Request]) -> Text:
    return (Span(f'Several requests are waiting. Add a number, as in "{word} {waiting[0].code}".'),)


def shown(asked: AskedDetail, text: str, is_cut: bool) -> Text:
    request, words = asked.request, Span(visible(text), "code")
    if asked.detail == "diff":
        cut = "\nThis is only the start: the rest is too long to send." * is_cut
        opening = Span(f"The change in #{request.code}, with secrets masked:\n")
        return (opening, words, Span(cut), _how_to_answer(request))
    claim = (Span("\nThe agent's own claim, which Pagr has not checked: "), words)
    said = claim if text.strip() else (Span("\nThe agent gave no description."),)
    return (*_reasons(request), *said, _how_to_answer(request))


def unavailable(asked: AskedDetail, cause: str) -> Text:
    request, cause = asked.request, one_line(cause, 300)
    if asked.detail == "diff":
        return (Span(f"No diff of #{request.code}. {cause}"),)
    return (*_reasons(request), Span(f"\nThe agent's own description is out of reach. {cause}"))


def lost(asked: AskedDetail) -> Text:
    word = "diff" if asked.detail == "diff" else "why"
    return (Span(f'Pagr no longer has that to hand. Send "{word} {asked.request.code}" again.'),)


def _reasons(request: Request) -> Text:
    spans = [Span(f"#{request.code} is Tier {request.prompt.tier}, because it:")]
    for reason in request.prompt.reasons:
        spans.append(Span(f"\n• {one_line(reason.phrase, 200)} (Tier {reason.tier})"))
        if reason.part and reason.part != request.prompt.preview:
            spans += [Span(", in "), Span(one_line(reason.part, 200), "code")]
    return tuple(spans)


def _how_to_answer(request: Request) -> Span:
    return Span(f'\nTo answer it: "approve {request.code}" or "deny {request.code}".')
