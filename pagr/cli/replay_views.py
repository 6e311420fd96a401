"""How `pagr replay` shows an approval."""

import typer

from events.lifecycle import outcome_of
from events.moments import to_iso
from events.stored import Delivered
from events.text import one_line
from pagr.audit.describe import local_time, short_id
from pagr.audit.replay import Story
from pagr.cli.output import TIER_COLOURS


def as_json(story: Story) -> dict[str, object]:
    approval, request = story.approval, story.approval.request
    outcome, decided_by = outcome_of(approval) or ("pending", None)
    return {
        "approvalId": request.approval_id,
        "project": request.project,
        "provider": request.provider,
        "tier": request.tier,
        "preview": request.preview,
        "outcome": outcome,
        "decidedBy": decided_by,
        "requestedAt": to_iso(request.asked_ms),
        "delivered": isinstance(approval.delivery, Delivered),
    }


def print_row(story: Story, first: bool) -> None:
    """Columns have fixed widths, so that a long log is printed as it is read."""
    if first:
        headings = f"{'ASKED':19}  {'APPROVAL':12}  {'PROJECT':16}  TIER  {'OUTCOME':9}  {'BY':9}"
        typer.secho(f"{headings}  REQUEST", bold=True)
    request = story.approval.request
    outcome, decided_by = outcome_of(story.approval) or ("pending", "")
    tier = typer.style(f"{request.tier:4}", fg=TIER_COLOURS[request.tier])
    typer.echo(
        f"{local_time(request.asked_ms)}  {one_line(short_id(request.approval_id))}"
        f"  {one_line(request.project, 16):16}  {tier}  {outcome:9}  {decided_by:9}"
        f"  {one_line(request.preview, 60)}"
    )
