"""Turning what an agent sent into values that are safe to pass between actors."""

import hashlib
import hmac
import json
import re
from typing import TypeVar

import msgspec

from events.base import Provider

T = TypeVar("T")

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class UnreadableInput(Exception):
    """Its message never quotes the input, which may hold secrets."""


def decode(payload: bytes, shape: type[T]) -> T:
    try:
        try:
            return msgspec.json.decode(payload, type=shape)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            # JavaScript can send half a surrogate pair, which the OS would get as U+FFFD.
            text = json.dumps(json.loads(payload), ensure_ascii=False)
            return msgspec.json.decode(_LONE_SURROGATE.sub("\ufffd", text), type=shape)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UnreadableInput(type(error).__name__) from None


def session_id(provider: Provider, native_id: str) -> str:
    """Derived, so that it is the same after a restart."""
    return "ses_" + hashlib.sha256(f"{provider}:{native_id}".encode()).hexdigest()[:32]


def input_hash(key: bytes, *parts: object) -> str:
    return hmac.digest(key, msgspec.json.encode(parts, order="sorted"), "sha256").hex()
