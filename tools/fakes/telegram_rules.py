"""What the Telegram Bot API accepts: its field names and types, and its documented limits."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from events.text import utf16_length

Json = dict[str, Any]

_SPEC = json.loads(Path(__file__).with_name("telegram-bot-api.json").read_bytes())
_SCALARS = {"Integer": (int,), "Float": (int, float), "String": (str,), "Boolean": (bool,)}
_UPDATE_KINDS = set(_SPEC["types"]["Update"]["fields"]) - {"update_id"}

MAX_TEXT_UNITS = 4096
MAX_CALLBACK_DATA_BYTES = 64
MAX_CALLBACK_ANSWER_UNITS = 200
MAX_UPDATES = 100


def request_problems(method: str, params: object) -> list[str]:
    if not isinstance(params, dict):
        return [f"{method}: the parameters are not a JSON object"]
    mismatches = list(_check_fields(params, _SPEC["methods"][method]["fields"], method))
    return mismatches or [f"{method}: {problem}" for problem in _check_limits(method, params)]


def result_problems(method: str, result: object) -> list[str]:
    return type_problems(result, _SPEC["methods"][method]["returns"], f"result of {method}")


def type_problems(value: object, types: list[str], place: str) -> list[str]:
    """Empty if `value` is one of `types`. Otherwise, why it is not the first."""
    attempts = [list(_check_type(value, name, place)) for name in types]
    return attempts[0] if all(attempts) else []


def _check_type(value: object, name: str, place: str) -> Iterator[str]:
    if name in _SCALARS:
        if type(value) not in _SCALARS[name]:
            yield f"{place} is not {name}"
    elif name.startswith("Array of "):
        if not isinstance(value, list):
            yield f"{place} is not {name}"
            return
        for index, item in enumerate(value):
            yield from _check_type(item, name.removeprefix("Array of "), f"{place}[{index}]")
    elif not isinstance(value, dict):
        yield f"{place} is not {name}"
    elif described := _SPEC["types"].get(name):  # The spec is pruned. Other types are opaque.
        if "subtypes" in described:
            yield from type_problems(value, described["subtypes"], place)
        else:
            yield from _check_fields(value, described["fields"], place)


def _check_fields(value: Json, fields: Json, place: str) -> Iterator[str]:
    for name, field in fields.items():
        if field["required"] and name not in value:
            yield f"{place}.{name} is missing"
    for name, member in value.items():
        if name not in fields:
            yield f"{place}.{name} is not a field"
            continue
        types = fields[name]["types"]
        if name == "reply_markup" and isinstance(member, dict) and "inline_keyboard" in member:
            types = ["InlineKeyboardMarkup"]  # Its opaque alternatives would let anything pass.
        yield from type_problems(member, types, f"{place}.{name}")


def _check_limits(method: str, params: Json) -> Iterator[str]:
    if method == "getUpdates":
        if not 1 <= params.get("limit", MAX_UPDATES) <= MAX_UPDATES:
            yield f"limit is not between 1 and {MAX_UPDATES}"
        for kind in sorted(set(params.get("allowed_updates", ())) - _UPDATE_KINDS):
            yield f"allowed_updates names the unknown kind {kind}"
    elif method == "answerCallbackQuery":
        if utf16_length(params.get("text", "")) > MAX_CALLBACK_ANSWER_UNITS:
            yield "text is too long"
    elif method in ("sendMessage", "editMessageText"):
        yield from _check_text(params.get("text", ""), params.get("entities", []))
        yield from _check_buttons(params.get("reply_markup", {}).get("inline_keyboard", []))


def _check_text(text: str, entities: list[Json]) -> Iterator[str]:
    if not text.strip():
        yield "message text is empty"
    if utf16_length(text) > MAX_TEXT_UNITS:
        yield "message is too long"
    if any("\ud800" <= character <= "\udfff" for character in text):
        yield "text must be encoded in UTF-8"
    boundaries, position = {0}, 0
    for character in text:
        position += utf16_length(character)
        boundaries.add(position)
    for index, entity in enumerate(entities):
        start, end = entity["offset"], entity["offset"] + entity["length"]
        if start >= end or not {start, end} <= boundaries:
            yield f"entities[{index}] does not cover whole characters of the text"


def _check_buttons(rows: list[list[Json]]) -> Iterator[str]:
    for button in (button for row in rows for button in row):
        if len(button.keys() - {"text", "style", "icon_custom_emoji_id"}) != 1:
            yield "a button needs exactly one action"
        if "callback_data" in button:
            size = len(button["callback_data"].encode(errors="surrogatepass"))
            if not 1 <= size <= MAX_CALLBACK_DATA_BYTES:
                yield f"callback_data is not 1 to {MAX_CALLBACK_DATA_BYTES} bytes"
