"""How `pagr replay` shows an approval in one line."""

import typer

from events.stored import Decided, Unconfirmed
from events.text import one_line
from pagr.audit.describe import short_id
from pagr.audit.reclassify import Opinion
from pagr.audit.story import Story
from pagr.audit.times import iso_time, local_time
from pagr.cli.findings import violations_json
from pagr.cli.output import TIER_COLOURS


def as_json(story: Story) -> dict[str, object]:
    """Scripts rely on these keys: add, but never rename or remove."""
    request, (outcome, decided_by), ended = story.request, story.result, story.ended_ms
    return {
        "approvalId": request.approval_id,
        "project": request.project,
        "provider": request.provider,
        "tier": request.tier,
        "preview": request.preview,
        "outcome": outcome,
        "decidedBy": decided_by,
        "requestedAt": iso_time(request.asked_ms),
        "endedAt": None if ended is None else iso_time(ended),
        "channel": story.channel,
        "delivered": story.delivered,
        "receipt": story.approval.ran and story.approval.ran.receipt,
        "reasons": request.reasons,
        "violations": violations_json(story.violations),
    }


def print_row(story: Story, opinion: Opinion | None, first: bool) -> None:
    """Columns have fixed widths, so that a long log is printed as it is read."""
    if first:
        tiers = f"TIER  {'TODAY':11}" if opinion else "TIER"
        headings = f"{'ASKED':19}  {'APPROVAL':12}  {'PROJECT':16}  {tiers}  {'OUTCOME':9}"
        typer.secho(f"{headings}  {'BY':9}  REQUEST", bold=True)
    request, (outcome, decided_by) = story.request, story.result
    approval = story.approval
    in_doubt = isinstance(approval.delivery, Unconfirmed) and not approval.superseded
    shown = outcome + "?" * (in_doubt and isinstance(approval.ending, Decided))
    tiers = typer.style(f"{request.tier:4}", fg=TIER_COLOURS[request.tier])
    if opinion:
        changed = opinion.change in ("stricter", "looser")
        today = f"{opinion.tier} {opinion.change}" if opinion.tier else "cannot tell"
        tiers += "  " + typer.style(f"{today:11}", bold=changed)
    typer.echo(
        f"{local_time(request.asked_ms)}  {one_line(short_id(request.approval_id))}"
        f"  {one_line(request.project, 16):16}  {tiers}  {shown:9}  {decided_by or '':9}"
        f"  {one_line(request.preview, 60)}"
    )
