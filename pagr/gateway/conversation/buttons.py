"""A button's token is good for one request and one option, and cannot be made from another."""

import hmac
import re
from collections.abc import Callable

_LETTERS = {"allow": "a", "deny": "d"}  # Buttons that a release sent spell these two so.
_OPTIONS = {letter: option_id for option_id, letter in _LETTERS.items()}
_TOKEN = re.compile(r"([a-z0-9]{1,6})\.([0-9a-f]{32})\.[0-9a-f]{24}")
_CHOICE = re.compile(r"q([0-9])c([0-9]{1,2})")


def choice_id(place: int, choice: int) -> str:
    """It stands where an option's id does, and names one choice of one question."""
    return f"q{place}c{choice}"


def read_choice_id(option_id: str) -> tuple[int, int] | None:
    fields = _CHOICE.fullmatch(option_id)
    return (int(fields[1]), int(fields[2])) if fields else None


def button_key(key_for: Callable[[str], bytes], channel: str) -> bytes:
    return key_for(f"buttons on {channel}")


def button_token(key: bytes, approval_id: str, decision: str) -> str:
    claim = f"{_LETTERS.get(decision, decision)}.{approval_id.removeprefix('apr_')}"
    return f"{claim}.{hmac.digest(key, claim.encode(), 'sha256').hex()[:24]}"


def read_button(key: bytes, token: str) -> tuple[str, str] | None:
    """The approval's id and the option's."""
    fields = _TOKEN.fullmatch(token)
    if fields is None:
        return None
    approval_id = f"apr_{fields[2]}"
    option_id = _OPTIONS.get(fields[1], fields[1])
    genuine = hmac.compare_digest(token, button_token(key, approval_id, option_id))
    return (approval_id, option_id) if genuine else None
