"""A long history, written straight into a gateway's database."""

from events.base import Tier
from events.moments import to_iso
from events.verdict import Hints, Reason, preview_hash
from events.wire.reports import Prompt
from pagr.gateway.conversation.model import Request
from pagr.gateway.store.database import Store
from pagr.system.clock import SystemClock

NEEDLE = "git push --force"  # It ends the oldest request, the only denied one of Tier C.

_PROJECTS = ("checkout-api", "storefront", "docs")
_LONG = " && ".join(f"uv run python migrations/größe_{n:04}.py" for n in range(32))
_TIERS: tuple[Tier, ...] = ("C", "B", "B", "A")
_APART_MS = 120_000


def add_past_requests(store: Store, count: int) -> None:
    """Two minutes apart, until now. One in ten is nearly as long as a preview can be."""
    now = SystemClock().now()
    with store.transaction():
        now_ms, device = store.owner.boot_ms(now) + now.uptime_ms, store.devices.all()[0]
        for number in range(count):
            ago_ms = (count - number) * _APART_MS
            asked = _prompt(number, now.wall_ms - ago_ms)
            is_denied = number == 0 or (number % 7 == 0 and asked.tier != "C")
            request = Request(device.id, asked, None, now_ms - ago_ms, now_ms - ago_ms + 9000)
            store.approvals.save(
                request._replace(
                    outcome="denied" if is_denied else "allowed",
                    decided_by="text",
                    delivery="confirmed",
                )
            )


def _prompt(number: int, wall_ms: int) -> Prompt:
    preview = _LONG if number % 10 == 0 else f"pnpm --filter app-{number} add left-pad@{number}"
    if number == 0:
        preview += f" && {NEEDLE}"
    tier = _TIERS[number % 4]
    return Prompt(
        approval_id=f"apr_{number:032x}",
        session_id=f"ses_{number // 40:032x}",
        project_id=f"proj_{number % 3:032x}",
        provider="claude",
        provider_request_id=f"request-{number}",
        action_type="command_execution",
        preview=preview,
        preview_hash=preview_hash(preview),
        hints=Hints(),
        expires_at=to_iso(wall_ms + 600_000),
        tier=tier,
        reasons=(Reason("sample", tier, "is a made-up request"),),
        project_name=_PROJECTS[number % 3],
        requested_at=to_iso(wall_ms),
        dialog_open=False,
        branch="main",
        marks=((len(preview) - len(NEEDLE), len(preview)),) if number == 0 else (),
    )
