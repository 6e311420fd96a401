"""Turning what an agent sent into values that are safe to pass between actors."""

import hashlib
import hmac
from typing import TypeVar

import msgspec

from events.base import Provider
from pagr.net.decoding import without_half_pairs

T = TypeVar("T")


class UnreadableInput(Exception):
    """Its message never quotes the input, which may hold secrets."""


def decode(payload: bytes, shape: type[T]) -> T:
    try:
        # JavaScript can send half a surrogate pair, which the OS would get as U+FFFD.
        return msgspec.json.decode(without_half_pairs(payload), type=shape)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UnreadableInput(type(error).__name__) from None


def session_id(provider: Provider, native_id: str) -> str:
    """Derived, so that it is the same after a restart."""
    return "ses_" + hashlib.sha256(f"{provider}:{native_id}".encode()).hexdigest()[:32]


def input_hash(key: bytes, *parts: object) -> str:
    return hmac.digest(key, msgspec.json.encode(parts, order="sorted"), "sha256").hex()
