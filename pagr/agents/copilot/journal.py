"""Copilot's own record of a session. It is internal, so a fault means "no evidence"."""

import re
from contextlib import suppress
from typing import Any

from msgspec import Struct, field

from pagr.agents import inputs
from pagr.agents.growing_file import MOST_READ_BYTES, GrowingFile

_WANTED = re.compile(  # Other rows are never decoded.
    rb'\{"type": ?"(?:permission\.|tool\.execution_(?:start|complete)|user\.message|abort'
    rb"|assistant\.(?:message|turn_start)|session\.(?:shutdown|resume))"
)
ASKING_TOOLS = ("ask_user", "exit_plan_mode")


class _Data(Struct, rename="camel"):
    request_id: str = ""
    tool_call_id: str = ""
    tool_name: str = ""
    content: Any = None
    tool_requests: Any = None


class _Row(Struct, rename="camel"):
    type: str
    data: _Data = field(default_factory=_Data)
    agent_id: str | None = None


class Journal:
    """What its rows showed at the last `catch_up`."""

    def __init__(self, path: str) -> None:
        self.dialogs: set[str] = set()  # The ids of those that are open.
        self.is_cut_short = False  # No hook follows Esc.
        self._closing_words: str | None = None
        self._file = GrowingFile(path, MOST_READ_BYTES)

    def exists(self) -> bool:
        return self._file.exists()

    def take_closing_words(self) -> str | None:
        self.catch_up()
        words, self._closing_words = self._closing_words, None
        return words

    def catch_up(self) -> None:
        if self._file.skip_backlog():
            self.dialogs.clear()  # Their ends may be among what was passed over.
        for line in filter(_WANTED.match, self._file.new_lines()):
            with suppress(inputs.UnreadableInput):
                self._note(inputs.decode(line, _Row))

    def _note(self, row: _Row) -> None:
        data = row.data
        match row.type:
            case "permission.requested":
                self.dialogs.add(data.request_id)
            case "tool.execution_start" if data.tool_name in ASKING_TOOLS:
                self.dialogs.add(data.tool_call_id)
            case "permission.completed":
                self.dialogs.discard(data.request_id)
            case "tool.execution_complete":
                self.dialogs.discard(data.tool_call_id)
            case _ if row.agent_id:
                pass  # A subagent's words and endings are not the session's.
            case "user.message" | "assistant.turn_start":
                self.is_cut_short, self._closing_words = False, None
            case "assistant.message":
                is_closing = isinstance(data.content, str) and not data.tool_requests
                self._closing_words = data.content if is_closing else None
            case "abort" | "session.shutdown" | "session.resume":
                self.dialogs.clear()
                self.is_cut_short = True
