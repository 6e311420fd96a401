"""`pagr replay`: its options."""

from enum import StrEnum
from typing import Annotated

import typer

from events.errors import BadUsage
from pagr.cli.log_source import LogOption, open_log
from pagr.cli.period import ProjectsOption, SinceOption, UntilOption, WholeLogFlag, select
from pagr.system.terminal import JsonFlag


class TierChoice(StrEnum):
    A = "A"
    B = "B"
    C = "C"


class OutcomeChoice(StrEnum):
    PENDING = "pending"
    ALLOWED = "allowed"
    DENIED = "denied"
    TIMED_OUT = "timed_out"
    CANCELED = "canceled"


def replay(
    approval: Annotated[
        str | None,
        typer.Argument(help="Tell one story: its number in a text, or the start of its id."),
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    project: ProjectsOption = None,
    tier: Annotated[
        list[TierChoice] | None,
        typer.Option(metavar="A|B|C", case_sensitive=False, help="May repeat."),
    ] = None,
    outcome: Annotated[
        list[OutcomeChoice] | None,
        typer.Option(metavar="|".join(OutcomeChoice), help="May repeat."),
    ] = None,
    reclassify: Annotated[
        bool, typer.Option("--reclassify", help="Add what today's rules would say.")
    ] = False,
    summary: Annotated[
        bool, typer.Option("--summary", help="Counts, waits and the noisiest rules.")
    ] = False,
    records: Annotated[
        bool, typer.Option("--records", help="Print JSON, with each approval's stored records.")
    ] = False,
    runs: Annotated[
        bool, typer.Option("--runs", help="List each turn of the runs that Pagr started instead.")
    ] = False,
    log: LogOption = None,
    as_json: JsonFlag = False,
    whole_log: WholeLogFlag = False,
) -> None:
    """List every approval and how it ended. Exits 1 if the log is damaged or breaks a guarantee."""
    from dataclasses import replace

    from pagr.audit.selection import Selection
    from pagr.cli.replay_report import Report

    selection = replace(select(since, until, project), tiers=tier or (), outcomes=outcome or ())
    if approval is not None and (summary or selection != Selection()):
        raise BadUsage("One approval cannot be filtered or summarised.", "Leave out its id.")
    if summary and records:
        raise BadUsage("A summary has no records.", "Leave out --summary or --records.")
    if runs and (approval is not None or summary or records or reclassify or tier or outcome):
        raise BadUsage(
            "That applies to approvals only.", "--runs takes --since, --until, --project."
        )

    source = open_log(log).since(None if whole_log else selection.since_ms)
    report = Report(source, as_json or records, reclassify, records)
    if approval is not None:
        report.story(approval)
    elif runs:
        report.runs(selection)
    elif summary:
        report.summary(selection)
    else:
        report.table(selection)
