"""What Slack's documentation demands of a message. Its own SDK checks each block as well."""

from collections.abc import Iterator
from typing import Any

from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block, RichTextElementParts

Json = dict[str, Any]

_SHARED = {"channel", "text", "blocks", "parse", "link_names"}
ARGUMENTS = {
    "auth.test": set(),
    "apps.connections.open": set(),
    "conversations.open": {"users"},
    "conversations.history": {"channel", "oldest", "limit"},
    "conversations.replies": {"channel", "oldest", "limit", "ts"},
    "chat.postMessage": _SHARED | {"mrkdwn", "unfurl_links", "unfurl_media", "thread_ts"},
    "chat.update": _SHARED | {"ts"},
}


def nodes(value: object) -> Iterator[Json]:
    """Every object within `value`, in reading order."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from nodes(item)


def message_problems(params: Json) -> Iterator[tuple[str, str]]:
    """Slack's error, and what brought it."""
    text, blocks = params.get("text", ""), params.get("blocks", [])
    if not (text or blocks):
        yield "no_text", "the message is empty"
    if len(text.encode()) > 4000:
        yield "msg_too_long", "text is over 4000"
    if len(blocks) > 50:
        yield "invalid_blocks", "there are over 50 blocks"
    for problem in (*_block_problems(blocks), *_sdk_problems(blocks)):
        yield "invalid_blocks", problem


def _block_problems(blocks: list[Json]) -> Iterator[str]:
    for node in nodes(blocks):
        match node:
            case {"elements": []} | {"text": ""}:
                yield f"a {node['type']} is empty"
            case {"type": "actions", "elements": elements}:
                if len(elements) > 25:
                    yield "there are over 25 buttons"
                if len({element["action_id"] for element in elements}) < len(elements):
                    yield "an action_id is used twice"
            case {"type": "button"}:
                limits = {node["text"]["text"]: 75, node["action_id"]: 255, node["value"]: 2000}
                if node["text"]["type"] != "plain_text":
                    yield "a button's label is not plain_text"
                yield from (f"{v!r} is over {n}" for v, n in limits.items() if _length(v) > n)
            case {"type": "text" | "plain_text" | "mrkdwn", "text": text} if _length(text) > 3000:
                yield "a text is over 3000"


def _sdk_problems(blocks: list[Json]) -> Iterator[str]:
    """The models drop what they do not know, so each block must come back as it went in."""
    for block in blocks:
        try:
            model = Block.parse(block)
            if model is None or model.to_dict() != block:
                yield f"the SDK does not read back {block}"
            for style in (
                node["style"]
                for node in nodes(block)
                if node.get("type") == "text" and "style" in node
            ):
                RichTextElementParts.TextStyle(**style)
        except (SlackObjectFormationError, TypeError) as error:
            yield f"the SDK refuses a block: {error}"


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
