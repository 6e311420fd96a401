"""A tool's arguments, as they may be shown and kept, and where each value is in that text."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from actors.classifier.judging import sensitive
from actors.classifier.judging.tool_names import ToolName, word_set
from actors.classifier.judging.tool_roles import Role, Scope, is_file_name, read_key, role_of
from events.actions import UseTool
from events.edits import Span
from events.masking import MASK
from events.patterns import lazily

_MAX_LENGTH = 2 * 1024 * 1024
_MAX_VALUES = 5000
_MAX_DEPTH = 32
_LEFT_OUT = '"[too much to show]"'

# A gateway to other tools takes their arguments as JSON text.
_MAY_HOLD_JSON = word_set("arguments args params parameters input payload request filter body")
_LINE_COUNT = lazily(r"\[\d+ lines?\]")
_URL = lazily(r"([\w+]{1,30}://)(.*@)?([\w.-]+(?::\d+)?)([/?][^@]*)?", re.DOTALL)
_ASSIGNMENT = lazily(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_PLAIN_SETTING = lazily(r"(?i)|true|false|\d{1,5}|dev(?:elopment)?|test|staging|local|debug")
_ENVIRONMENT_NAME = lazily(r"[a-z-]{1,24}")

_encode = json.JSONEncoder(ensure_ascii=False).encode


class Argument(NamedTuple):
    """A string, number or boolean, at any depth."""

    key: str  # The nearest one above it, in snake case.
    parents: tuple[str, ...]
    role: Role
    text: str  # As it is shown, before JSON's escapes: a secret or a file's body is not here.
    span: Span  # Counted from the start of the tool's name.


def shown_arguments(action: UseTool) -> str:
    """JSON with no file's body and no secret that a key gives away. Text is yet to be masked."""
    return Layout(action).text


def escaped(text: str) -> str:
    """As a string is shown, without its quotes."""
    return _encode(text)[1:-1]


class Layout:
    """Unless it `is_whole`, part of the call is in neither `text` nor `arguments`."""

    def __init__(self, action: UseTool) -> None:
        self.tool = ToolName.read(action.name)
        self.arguments: list[Argument] = []
        self.is_whole = True
        self._pieces: list[str] = []
        self._at = len(action.name) + 1
        self._room = _MAX_VALUES
        if len(action.arguments) > _MAX_LENGTH:
            self._leave_out()
        elif action.arguments:
            try:
                value = json.loads(action.arguments)
            except (ValueError, RecursionError):
                self._leave_out()
            else:
                self._value(value, "", Scope(), 0)
        self.text = "".join(self._pieces)

    def _value(self, value: object, name: str, scope: Scope, depth: int) -> None:
        self._room -= 1
        if isinstance(value, str) and value[:1] == "{" and name in _MAY_HOLD_JSON:
            with suppress(ValueError, RecursionError):
                value = value if scope.beside_a_path else json.loads(value)
        if not isinstance(value, dict | list):
            self._scalar(value, name, scope)
        elif depth >= _MAX_DEPTH or len(value) > self._room:
            self._leave_out()
        elif isinstance(value, dict):
            inner = scope.below(self.tool, read_key(name)) if name else scope
            self._object(value, inner.among(value), depth + 1)
        else:
            self._write("[")
            for number, item in enumerate(value):
                self._write(", " if number else "")
                self._value(item, name, scope, depth + 1)
            self._write("]")

    def _object(self, members: dict[str, object], scope: Scope, depth: int) -> None:
        self._write("{")
        for number, (name, value) in enumerate(members.items()):
            self._write(", " if number else "")
            span = self._write_string(name)
            if is_file_name(scope, name):
                self.arguments.append(Argument("file", scope.keys, "path", name, span))
            self._write(": ")
            self._value(value, name, scope, depth)
        self._write("}")

    def _scalar(self, value: object, name: str, scope: Scope) -> None:
        text = value if isinstance(value, str) else _encode(value)
        is_flag = value is None or isinstance(value, bool)
        role = "other" if is_flag else role_of(self.tool, scope, name, text)
        shown = _shown(role, text)
        span = self._write_string(shown) if text is value or shown != text else self._write(text)
        if value is not None:
            self.arguments.append(Argument(read_key(name).snake, scope.keys, role, shown, span))

    def _leave_out(self) -> None:
        self.is_whole = False
        self._write(_LEFT_OUT)

    def _write_string(self, text: str) -> Span:
        start, end = self._write(_encode(text))
        return start + 1, end - 1

    def _write(self, text: str) -> Span:
        self._pieces.append(text)
        self._at += len(text)
        return self._at - len(text), self._at


def _shown(role: Role, text: str) -> str:
    if role == "body":
        return _line_count(text)
    if role == "setting":
        return _setting(text)
    return _masked(text) if role == "secret" else text


def _line_count(body: str) -> str:
    if _LINE_COUNT.fullmatch(body):  # Showing twice changes nothing more.
        return body
    lines = body.count("\n") + (body[-1:] not in ("", "\n"))
    return f"[{lines} line{'' if lines == 1 else 's'}]"


def _setting(text: str) -> str:
    """Any variable may hold a secret, so only a switch or an environment's name is shown."""
    name, value = "", text
    # Base64 ends in `=`, and what comes before that is no name.
    if (found := _ASSIGNMENT.fullmatch(text)) and found[1].isupper() and found[2].strip("="):
        name, value = f"{found[1]}=", found[2]
    is_plain = _PLAIN_SETTING.fullmatch(value) or (
        _ENVIRONMENT_NAME.fullmatch(value) and sensitive.is_production(value)
    )
    return text if is_plain and not read_key(name).is_secret else name + _masked(value)


def _masked(secret: str) -> str:
    """A URL keeps its host, which may be what set the tier."""
    url = _URL.fullmatch(secret) if len(secret) < 2048 else None
    if not url:
        return secret and MASK
    return url[1] + (f"{MASK}@" if url[2] else "") + url[3] + (f"/{MASK}" if url[4] else "")
