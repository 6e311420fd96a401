"""What comes over Slack's socket, and which of it is a person's own word."""

from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

from pagr.gateway.channels.base import Inbound
from pagr.gateway.channels.slack.timestamps import Timestamp, to_microseconds
from pagr.gateway.channels.slack.typed import as_typed
from pagr.net.decoding import decode_part

_Name = Annotated[str, Meta(min_length=1, max_length=100)]


class Frame(Struct):
    type: str = ""
    envelope_id: str = ""
    payload: Raw = Raw()  # Read apart from the id, so that an odd one is still acknowledged.
    reason: str = ""
    num_connections: int = 1


class _Attachment(Struct):
    is_share: bool = False


class Message(Struct):
    """Any other type or subtype fails to decode. News of an edit is a subtype."""

    type: Literal["message"]
    user: _Name
    ts: Timestamp
    subtype: Literal["thread_broadcast", "file_share"] | None = None
    text: str = ""
    thread_ts: Timestamp | None = None
    bot_id: str | None = None
    app_id: str | None = None
    attachments: tuple[_Attachment, ...] = ()
    blocks: Raw = Raw()
    edited: Raw = Raw()
    latest_reply: Timestamp | None = None


class _DirectMessage(Message, kw_only=True):
    channel: _Name
    channel_type: Literal["im"]


class _Event(Struct):
    event: _DirectMessage


class _Party(Struct):
    id: _Name


class _Action(Struct):
    value: str
    action_ts: str = ""


class _Press(Struct):
    type: Literal["block_actions"]
    user: _Party
    channel: _Party
    actions: tuple[_Action]


def inbound_of(frame: Frame) -> Inbound | None:
    """Only what a person wrote or pressed themselves, in their direct messages with the app."""
    if frame.type == "events_api" and (callback := decode_part(frame.payload, _Event)):
        return written(callback.event.channel, callback.event)
    if frame.type == "interactive" and (press := decode_part(frame.payload, _Press)):
        return _pressed(press, frame.envelope_id)
    return None


def message_id(chat: str, ts: Timestamp) -> str:
    """The same in each retry, whatever its envelope, and in the chat's history."""
    return f"{chat}:{ts}"


def written(chat: str, message: Message) -> Inbound | None:
    if message.edited or any(part.is_share for part in message.attachments):
        return None
    # An app can post in a person's name, and an agent may have one as a tool.
    if message.bot_id or message.app_id:
        return None
    thread = message.thread_ts if message.thread_ts != message.ts else None
    blocks = decode_part(message.blocks, list[object])
    position = to_microseconds(message.ts)
    return Inbound(
        id=message_id(chat, message.ts),
        sender=message.user,
        text="" if message.subtype == "file_share" else as_typed(message.text, blocks),
        service_ms=position // 1000,
        reply_to=str(to_microseconds(thread)) if thread else None,
        position=position,
        is_numbered_like_refs=True,
    )


def _pressed(press: _Press, envelope_id: str) -> Inbound | None:
    if not press.channel.id.startswith("D"):
        return None
    action, person = press.actions[0], press.user.id
    # It needs no date: its token says which request it is for.
    name = f"press:{person}:{action.action_ts or envelope_id}:{action.value}"
    return Inbound(name[:200], person, "", 0, button=action.value)
