"""How `pagr replay` shows an approval in one line."""

import typer

from events.standing import StandingRule
from events.text import one_line
from pagr.audit.describe import rule_in_words, short_id
from pagr.audit.reclassify import Opinion
from pagr.audit.story import Story
from pagr.audit.times import iso_time, local_time
from pagr.cli.findings import violations_json
from pagr.cli.replay_inquiries import answers, gist
from pagr.system.terminal import TIER_COLOURS

_OUTCOMES = {
    ("question", "allowed"): "answered",
    ("question", "denied"): "dismissed",
    ("plan", "allowed"): "approved",
    ("plan", "denied"): "sent back",
}


def as_json(story: Story) -> dict[str, object]:
    """Scripts rely on these keys: add, but never rename or remove."""
    request, (outcome, decided_by), ended = story.request, story.result, story.ended_ms
    rules, violations = story.rules, story.violations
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
        "rules": rules and [rule_json(rule) | {"role": role} for role, rule in rules],
        "violations": violations and violations_json(violations),
        "kind": story.kind,
        "inquiry": request.inquiry,
        "answers": request.inquiry and answers(story),
    }


def rule_json(rule: StandingRule) -> dict[str, object]:
    return {
        "id": rule.id,
        "effect": rule.effect,
        "pattern": rule.pattern,
        "projectId": rule.project_id,
        "session": rule.session_id,
    }


def print_row(story: Story, opinion: Opinion | None, first: bool, with_today: bool = False) -> None:
    """Columns have fixed widths, so that a long log is printed as it is read."""
    if first:
        tiers = f"TIER  {'TODAY':11}" if with_today else "TIER"
        headings = f"{'ASKED':19}  {'APPROVAL':12}  {'PROJECT':16}  {tiers}  {'OUTCOME':9}"
        typer.secho(f"{headings}  {'BY':9}  REQUEST", bold=True)
    request, (outcome, decided_by) = story.request, story.result
    word = _OUTCOMES.get((story.kind, outcome), outcome)
    shown = word + "?" * story.is_in_doubt
    tiers = typer.style(f"{request.tier:4}", fg=TIER_COLOURS[request.tier])
    if request.inquiry:
        tiers = "-".ljust(17 if with_today else 4)
    if opinion:
        changed = opinion.change in ("stricter", "looser")
        today = f"{opinion.tier} {opinion.change}" if opinion.tier else "cannot tell"
        tiers += "  " + typer.style(f"{today:11}", bold=changed)
    rules = "".join(
        f"  [{'added ' * (role == 'added')}rule {rule_in_words(rule)}]"
        for role, rule in story.rules
    )
    typer.echo(
        f"{local_time(request.asked_ms)}  {one_line(short_id(request.approval_id))}"
        f"  {one_line(request.project, 16):16}  {tiers}  {shown:9}  {decided_by or '':9}"
        f"  {one_line(gist(story), 60)}{one_line(rules)}"
    )
