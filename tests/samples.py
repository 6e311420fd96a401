"""Small valid values for tests to vary."""

from msgspec.structs import replace

from events.messages import Asker, Rated
from events.projects import Project
from events.verdict import Hints, Reason, Verdict, preview_hash
from events.wire.reports import Prompt

PROJECT = Project("proj_" + "a" * 32, "checkout-api")
SESSION = "ses_" + "b" * 32


def rated(tier="B", request_id="request-1", **asker):
    reasons = (Reason("sample", tier, "a sample"),)
    verdict = Verdict(tier, "command_execution", Hints(), reasons, "pnpm add zod")
    who = replace(Asker("claude", SESSION, request_id, "input-hash", "none"), **asker)
    return Rated(who, PROJECT, "main", verdict, None)


def prompt(number=1, preview="pnpm add zod", tier="B"):
    return Prompt(
        approval_id=f"apr_{number:032x}",
        session_id=SESSION,
        project_id=PROJECT.project_id,
        provider="codex",
        provider_request_id=f"request-{number}",
        action_type="command_execution",
        preview=preview,
        preview_hash=preview_hash(preview),
        hints=Hints(),
        expires_at="2026-01-01T00:10:00.000Z",
        tier=tier,
        reasons=(Reason("sample", tier, "a sample"),),
        project_name=PROJECT.display_name,
        requested_at="2026-01-01T00:00:00.000Z",
        dialog_open=False,
    )
