"""The lines that Claude Code writes under its stdio control protocol."""

import re
from typing import Any

from msgspec import Struct, field

from events.base import Receipt

_EXIT_CODE = re.compile(r"Exit code (\d{1,3})\b")


class ControlRequest(Struct):
    subtype: str = ""
    tool_name: str = ""
    input: dict[str, Any] = field(default_factory=dict)
    tool_use_id: str | None = None


class Block(Struct):
    type: str = ""
    text: str = ""
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Any = None


class _Message(Struct):
    content: list[Block] | str = ""


class StreamLine(Struct):
    """Read first, so that a request in an unknown shape can still be refused."""

    type: str = ""
    subtype: str | None = None
    request_id: str | None = None


class Asking(Struct):
    request: ControlRequest


class Said(Struct):
    """An `assistant` or `user` line."""

    message: _Message
    uuid: str | None = None
    parent_tool_use_id: str | None = None
    error: Any = None
    tool_use_result: Any = None

    @property
    def blocks(self) -> list[Block]:
        return [] if isinstance(self.message.content, str) else self.message.content


class Init(Struct, rename={"permission_mode": "permissionMode"}):
    session_id: str
    permission_mode: str = ""
    cwd: str = ""


class TurnResult(Struct):
    subtype: str = ""
    is_error: bool = False
    result: str | None = None
    errors: list[Any] = field(default_factory=list)


def receipt_for(block: Block, details: object) -> Receipt:
    details = details if isinstance(details, dict) else {}
    if details.get("interrupted"):
        return Receipt("interrupted")
    if block.is_error:
        code = _EXIT_CODE.match(block.content) if isinstance(block.content, str) else None
        return Receipt("failed", int(code[1]) if code else None)
    return Receipt("started" if details.get("backgroundTaskId") else "succeeded")
