"""The byte spellings that both ends of the wire sign."""

import base64

import msgspec


def canonical_json(value: object) -> bytes:
    """Keys sorted at every depth, no whitespace, absent fields left out, non-ASCII unescaped."""
    return msgspec.json.encode(msgspec.to_builtins(value), order="sorted")


def to_base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def from_base64url(text: str) -> bytes:
    """Raises ValueError for anything but the one unpadded spelling."""
    data = base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))
    if to_base64url(data) != text:
        raise ValueError("not base64url")
    return data
