"""The two kinds of link: one signs in to the dashboard, and one leads to a step-up."""

import hmac
import re
from typing import NamedTuple

from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request

LIFE_MS = 900_000

_STEP_UP = re.compile(r"([0-9a-f]{32})-([0-9a-f]{1,12})-([0-9a-f]{16})-[0-9a-f]{48}")


class StepUp(NamedTuple):
    token: str
    approval_id: str
    until_ms: int


def new_sign_in_path(context: Context) -> str:
    token = context.entropy.token(48)
    context.store.tokens.add("sign-in link", token, context.wall_ms(), LIFE_MS)
    return f"/sign-in/{token}"


def new_step_up_path(context: Context, request: Request) -> str:
    until_ms = min(context.now_ms() + LIFE_MS, request.ends_ms)
    return "/approve/" + _step_up_token(context, request.id, until_ms, context.entropy.token(16))


def read_step_up(context: Context, token: str) -> StepUp | None:
    """None unless this gateway made it, to the letter, and its time has not run out."""
    link = recognise_step_up(context, token)
    return link if link and context.now_ms() < link.until_ms else None


def recognise_step_up(context: Context, token: str) -> StepUp | None:
    """Also once its time has run out, so it is never grounds for taking an answer."""
    fields = _STEP_UP.fullmatch(token)
    if fields is None:
        return None
    approval_id, until_ms = f"apr_{fields[1]}", int(fields[2], 16)
    genuine = hmac.compare_digest(token, _step_up_token(context, approval_id, until_ms, fields[3]))
    return StepUp(token, approval_id, until_ms) if genuine else None


def _step_up_token(context: Context, approval_id: str, until_ms: int, nonce: str) -> str:
    owner, claim = context.store.owner, f"{approval_id.removeprefix('apr_')}-{until_ms:x}-{nonce}"
    seal = hmac.digest(owner.key_for("step-up"), f"{owner.user_id()}:{claim}".encode(), "sha256")
    # Not base64: a chat app drops a last "-" or "_" from a link.
    return f"{claim}-{seal.hex()[:48]}"
