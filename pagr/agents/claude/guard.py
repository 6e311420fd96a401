"""Making Claude Code ask about what it would run unasked. That then arrives as any request does."""

from typing import NamedTuple

import msgspec

from events.messages import Screened
from events.policy import Policy

_SKIP_PERMISSIONS = ("acceptEdits", "bypassPermissions")


class Guard(NamedTuple):
    """The person's deny and ask rules always count in it."""

    stops_tier_c: bool

    def output(self, screened: Screened | None) -> bytes:
        if screened is None:
            return b""
        if screened.ruling and screened.ruling.effect != "allow":
            reason = f"Your {screened.ruling.effect} rule in Pagr covers this."
        elif self.stops_tier_c and screened.verdict.tier == "C":
            reason = f"Pagr rates this Tier C: it {screened.verdict.reasons[0].phrase}."
        else:
            return b""
        output = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "ask",
            "permissionDecisionReason": reason,
        }
        return msgspec.json.encode({"hookSpecificOutput": output})


def guard_for(mode: str | None, policy: Policy) -> Guard | None:
    """In the asking modes, Claude Code still runs reads and what its own settings allow."""
    if mode in _SKIP_PERMISSIONS:
        return Guard(stops_tier_c=True) if policy.guard_every_mode else None
    return Guard(stops_tier_c=mode == "auto" and policy.guard_auto_mode)
