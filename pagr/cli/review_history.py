"""How `pagr history` lists requests."""

from collections.abc import Iterator

import typer

from events.inquiries import Plan
from events.text import one_line
from pagr.audit.abridging import abridged
from pagr.audit.describe import counted, describe, short_id
from pagr.audit.figures import Entry
from pagr.audit.story import Story
from pagr.audit.times import duration, local_day, local_time
from pagr.cli.replay_inquiries import answer_lines, gist
from pagr.cli.replay_views import as_json as replay_json
from pagr.cli.review_source import ReviewSource
from pagr.system.terminal import TIER_COLOURS, print_json, say

_INDENT = " " * 10
_COLOURS = {"allowed": "green", "denied": "red", "timed_out": "yellow"}


def print_history(source: ReviewSource, as_json: bool) -> None:
    heading = None
    for story, entry, number in source.requests():
        if as_json:
            more = {"number": number, "texts": entry.texts, "waitedMs": entry.waited_ms}
            print_json(replay_json(story) | more)
            continue
        day = local_day(entry.asked_ms)
        if (title := f"{day:%A} {day}" if day else "An unknown day") != heading:
            typer.secho("\n" * bool(heading) + title, bold=True)
            heading = title
        _print_request(story, entry, number)
    if as_json:
        return
    if heading:
        say("\n`pagr replay NUMBER` or `pagr replay ID` tells one in full.")
    else:
        source.say_none()


def _print_request(story: Story, entry: Entry, number: int | None) -> None:
    request = story.request
    what = typer.style(f"Tier {request.tier}", fg=TIER_COLOURS[request.tier])
    about = [
        *([typer.style(f"#{number}", bold=True)] if number else []),
        one_line(request.project),
        one_line(request.provider),
        story.kind if request.inquiry else what,
        typer.style(one_line(short_id(request.approval_id)), dim=True),
    ]
    typer.echo(f"{local_time(entry.asked_ms)[11:]}  {' · '.join(about)}")
    # Behind a bar, so that an agent's words cannot pass for Pagr's.
    typer.echo(f"{_INDENT}│ {_asked(story)}")
    typer.secho(
        _INDENT + abridged(", ".join(_ending(story, entry))), fg=_COLOURS.get(entry.outcome)
    )
    for line in answer_lines(story):
        typer.echo(f"{_INDENT}answer {abridged(line)}")


def _asked(story: Story) -> str:
    inquiry = story.request.inquiry
    if inquiry is None:
        return abridged(story.request.preview, story.request.marks)
    more = inquiry.text.strip().count("\n") if isinstance(inquiry, Plan) else 0
    return abridged(gist(story)) + (f" [and {counted(more, 'more line')}]" if more else "")


def _ending(story: Story, entry: Entry) -> Iterator[str]:
    stood = story.approval.superseded or story.approval.ending
    if stood is None:
        yield f"no answer is recorded, and its deadline is {local_time(entry.deadline_ms)}"
        return
    if entry.waited_ms is not None and not story.approval.superseded:  # That answer came later.
        yield f"after {duration(entry.waited_ms)}"
    yield "timed out: " * (entry.outcome == "timed_out") + describe(stood, story.kind)
    if story.is_in_doubt:
        yield "but the agent never confirmed it"
    if ran := story.approval.ran:
        yield f"and {describe(ran)}"
