"""How `pagr stats` shows its figures."""

from collections.abc import Iterable

import typer

from events.errors import PagrError
from events.text import one_line
from pagr.audit.chain import TornTail
from pagr.audit.figure_words import Line, day_in_words, outcome_lines, text_lines, wait_lines
from pagr.audit.figures import Figures, figures_of
from pagr.audit.selection import Selection
from pagr.audit.times import iso_time, local_time
from pagr.cli.replay_summary import waiting_json
from pagr.cli.review_source import ReviewSource
from pagr.cli.rules_suggest import Suggestions
from pagr.system.terminal import print_json, say, warn

_DAYS_SHOWN = 14
_RULES_SHOWN = 5
_OUTCOMES = ("allowed", "denied", "timed_out", "canceled", "pending")


def print_stats(source: ReviewSource, as_json: bool) -> None:
    figures = figures_of(entry for _, entry, _ in source.requests())
    if not (figures.requests or as_json):
        source.say_none()
        return
    suggestions = _suggestions(source)
    if as_json:
        rules = suggestions.as_json() if suggestions else None
        more = {"rulesToConsider": rules, "checkedFrom": source.log.first}
        print_json(_as_json(figures, source.selection) | more)
        return
    typer.secho(_period(source.selection), bold=True)
    for lines in (outcome_lines(figures), text_lines(figures.texts), wait_lines(figures.waiting)):
        say()
        _print_lines(lines)
    if len(figures.days) > 1:
        cut = f", the last {_DAYS_SHOWN} with requests" * (len(figures.days) > _DAYS_SHOWN)
        typer.secho(f"\nBy day{cut}", bold=True)
        for day in sorted(figures.days)[-_DAYS_SHOWN:]:
            say(f"{day:%a} {day}  {day_in_words(figures.days[day])}")
    if suggestions:
        typer.secho("\nRules to consider", bold=True)
        suggestions.print(_RULES_SHOWN)


def _suggestions(source: ReviewSource) -> Suggestions | None:
    damage = source.audit.damage
    if damage and not isinstance(damage, TornTail):
        warn("No rule is proposed, since what cannot be read may hold a denial.")
        return None
    try:
        return Suggestions(source.home, source.log, source.selection)
    except PagrError as error:
        warn(f"No rule is proposed. {error.message} {error.hint}")
        return None


def _period(selection: Selection) -> str:
    since, until = selection.since_ms, selection.until_ms
    start = "the start of the log" if since is None else local_time(since)[:16]
    end = "now" if until is None else local_time(until)[:16]
    where = f", in {' and '.join(selection.projects)}" if selection.projects else ""
    return one_line(f"From {start} until {end}{where}")


def _print_lines(lines: Iterable[Line]) -> None:
    for label, value, detail in lines:
        figure = typer.style(f"{value:11}" if detail else value, bold=True)
        typer.echo(f"{label:13} {figure}  {one_line(detail)}".rstrip())


def _as_json(figures: Figures, selection: Selection) -> dict[str, object]:
    """Scripts rely on these keys: add, but never rename or remove."""
    texts = figures.texts
    return {
        "since": None if selection.since_ms is None else iso_time(selection.since_ms),
        "until": None if selection.until_ms is None else iso_time(selection.until_ms),
        "requests": figures.requests,
        **{f"{kind}s": figures.kinds[kind] for kind in ("approval", "question", "plan")},
        "outcomes": {outcome: figures.outcomes[outcome] for outcome in _OUTCOMES},
        "allowedBy": {by: figures.deciders["allowed"][by] for by in ("you", "rule", "smart")},
        "deniedBy": {by: figures.deciders["denied"][by] for by in ("you", "rule", "fault")},
        "texts": {
            "sent": texts.sent if texts.is_known else None,
            "saved": texts.saved,
            "putToYou": texts.put_to_you,
            "texted": texts.texted,
            "terminalFirst": texts.terminal_first,
            "notTexted": texts.not_texted,
            "unknown": texts.unknown,
        },
        "waiting": waiting_json(figures.waiting),
        "days": [
            {
                "day": day,
                "requests": tally.requests,
                "answered": tally.answered,
                "automatic": tally.automatic,
                "timedOut": tally.timed_out,
                "waitedMs": tally.waited_ms,
            }
            for day, tally in sorted(figures.days.items())
        ],
    }
