"""A button's token is good for one request and one decision, and cannot be made from another."""

import hmac
import re

from events.base import Decision

_TOKEN = re.compile(r"([ad])\.([0-9a-f]{32})\.[0-9a-f]{24}")


def button_token(key: bytes, approval_id: str, decision: Decision) -> str:
    claim = f"{decision[0]}.{approval_id.removeprefix('apr_')}"
    return f"{claim}.{hmac.digest(key, claim.encode(), 'sha256').hex()[:24]}"


def read_button(key: bytes, token: str) -> tuple[str, Decision] | None:
    fields = _TOKEN.fullmatch(token)
    if fields is None:
        return None
    approval_id = f"apr_{fields[2]}"
    decision: Decision = "allow" if fields[1] == "a" else "deny"
    genuine = hmac.compare_digest(token, button_token(key, approval_id, decision))
    return (approval_id, decision) if genuine else None
