"""Printing one line of the log."""

import typer

from events import stored
from events.records import BadRecord, NewerFormat, open_record
from events.text import one_line
from pagr.audit.abridging import abridged
from pagr.audit.describe import describe, short_id
from pagr.audit.times import local_time, written_ms
from pagr.system.terminal import TIER_COLOURS, print_json_text, warn

_ALARMS = stored.DecisionRefused | stored.CommandRefused | stored.LogRecovered | stored.Superseded


def print_line(line: bytes, as_json: bool) -> None:
    try:
        record = open_record(line)
    except (BadRecord, NewerFormat) as cause:
        warn(f"Skipped a record that cannot be read ({cause}). `pagr log verify` says more.")
        return
    if as_json:
        print_json_text(line[:-1].decode(errors="replace"))
        return
    event = record.event
    subject = one_line(short_id(getattr(event, "approval_id", getattr(event, "session_id", ""))))
    when = local_time(written_ms(record))
    # No "#" before the record's number, which would pass for the number in a text.
    opening = typer.style(f"{when}  {record.seq:<6} {subject:12}", dim=True)
    typer.echo(f"{opening}  {typer.style(_words(event), fg=_colour(event))}")


def _words(event: stored.Event) -> str:
    words = describe(event)
    if not isinstance(event, stored.Requested) or event.inquiry:
        return abridged(words)
    return one_line(words.removesuffix(event.preview)) + abridged(event.preview, event.marks)


def _colour(event: stored.Event) -> str | None:
    match event:
        case stored.Requested():
            return TIER_COLOURS[event.tier]
        case stored.Decided(decision="allow"):
            return "green"
        case (
            stored.Decided()
            | stored.Expired()
            | stored.Abandoned()
            | stored.RunEnded(status="failed")
        ):
            return "red"
    return "magenta" if isinstance(event, _ALARMS) else None
