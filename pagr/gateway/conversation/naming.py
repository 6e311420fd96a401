"""How a request is named, at the head of its prompt and in a list."""

from collections.abc import Sequence

from events.text import one_line
from pagr.agents.known import title_of
from pagr.gateway.conversation.model import Request, Span, Text
from pagr.gateway.conversation.session_tags import session_tag

MOST_LISTED = 10


def heading(request: Request) -> str:
    origin = f" ({one_line(request.origin, 100)})" if request.origin else ""
    return (
        f"{one_line(request.prompt.project_name, 80)}{origin} · {title_of(request.prompt.provider)}"
    )


def facts_line(request: Request) -> str:
    asked = request.prompt
    facts = [f"#{request.code}", request.kind.title() if asked.inquiry else f"Tier {asked.tier}"]
    if asked.branch:
        facts.append(f"on {one_line(asked.branch, 60)}")
    return " · ".join([*facts, f"session {session_tag(asked.session_id)}"])


def listing(requests: Sequence[Request]) -> Text:
    """A session is named only where its project's name would not tell it from another."""
    listed, spans = requests[:MOST_LISTED], list[Span]()
    for request in listed:
        project_id = request.prompt.project_id
        sessions = {r.prompt.session_id for r in listed if r.prompt.project_id == project_id}
        spans += Span("\n"), *brief(request, names_session=len(sessions) > 1)
    if len(requests) > MOST_LISTED:
        spans.append(Span(f"\n…and {len(requests) - MOST_LISTED} more."))
    return tuple(spans)


def brief(request: Request, names_session: bool = False) -> Text:
    asked = request.prompt
    warning = "⚠️ " if asked.tier == "C" else ""
    origin = f" ({one_line(request.origin, 60)})" if request.origin else ""
    session = f" · {session_tag(asked.session_id)}" * names_session
    name = f"#{request.code} {warning}{one_line(asked.project_name, 40)}{origin}{session}"
    if request.withheld:
        return (Span(f"{name} is waiting on a {request.kind}"),)
    verb, words = "", asked.preview
    if request.plan:
        verb, words = " has a plan", request.plan.text.strip().partition("\n")[0]
    elif questions := request.questions:
        verb = f" asks {len(questions)} questions" if len(questions) > 1 else " asks"
        words = questions[0].text
    return Span(f"{name}{verb}: "), Span(one_line(words, 80) or " ", "code")
