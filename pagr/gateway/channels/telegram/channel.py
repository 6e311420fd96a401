"""Telegram's Bot API, by long polling."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar

import trio
from msgspec import Raw, Struct, field

from events.base import Value
from events.text import one_line, utf16_length
from pagr.gateway.channels.base import Channel, ChannelError, Heard, Outgoing, Sent, Traits
from pagr.gateway.channels.reaching import reaching
from pagr.gateway.conversation.model import Inbound, Text
from pagr.net.decoding import Id, UnixSeconds, decode, decode_part, without_controls
from pagr.net.http import http_client

T = TypeVar("T")

_POLL_SECONDS = 50  # The longest that the server allows.
_CALL_SECONDS = 15
_MAX_UNITS = 4096
_PRESS = "press:"
_SHORTEST_EMPTY_POLL_SECONDS = 0.2  # A proxy that answers at once must not make us spin.
_LASTING_PROBLEMS = {
    401: "Telegram does not accept the bot's token; run `pagr channel add telegram` again",
    403: "the bot is blocked; unblock it in Telegram",
    404: "Telegram does not know this bot; run `pagr channel add telegram` again",
    409: "another program or a webhook is reading this bot's messages; give Pagr its own bot",
}


class TelegramConfig(Value, frozen=True):
    api_url: str
    token: str
    per_second: float = 1


class _Party(Struct):
    id: Id
    type: str = ""
    username: str = ""


class _Quoted(Struct):
    message_id: Id


class _Message(Struct):
    message_id: Id
    date: UnixSeconds
    chat: _Party
    sender: _Party | None = field(default=None, name="from")
    text: str = ""
    reply_to_message: _Quoted | None = None
    forward_origin: Any = None


class _Press(Struct):
    id: str
    sender: _Party = field(name="from")
    message: _Message | None = None
    data: str = ""


class _Update(Struct):
    update_id: Id
    message: Raw = Raw()  # Read apart from the id, so that an odd one can be left behind.
    callback_query: Raw = Raw()


class _Advice(Struct):
    retry_after: float | None = None


class _Response(Struct):
    ok: bool
    result: Raw = Raw()
    description: str = ""
    parameters: _Advice = field(default_factory=_Advice)


class Telegram(Channel):
    def __init__(self, config: TelegramConfig) -> None:
        self.traits = Traits(
            utf16_length,
            _MAX_UNITS,
            1 / config.per_second,
            has_styles=True,
            has_buttons=True,
            can_edit=True,
        )
        self._token = config.token
        self._was_unreachable = False
        base_url = f"{config.api_url.rstrip('/')}/bot{config.token}/"
        self._http = http_client(base_url, _CALL_SECONDS)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def username(self) -> str:
        return (await self._call("getMe", {}, _Party)).username

    async def send(self, person: str, message: Outgoing) -> Sent:
        content = _content(person, message.text)
        if keys := [{"text": label, "callback_data": token} for label, token in message.buttons]:
            # Approve and Deny keep a row to themselves. A phone fits three labels in a row.
            rows = [keys[:2], *(keys[start : start + 3] for start in range(2, len(keys), 3))]
            content["reply_markup"] = {"inline_keyboard": rows}
        sent = await self._call("sendMessage", content, _Message)
        return Sent(str(sent.message_id), sent.date * 1000)

    async def edit(self, person: str, ref: str, text: Text) -> None:
        await self._call("editMessageText", {**_content(person, text), "message_id": int(ref)}, Raw)

    async def poll(self, cursor: str | None) -> Heard:
        kinds = ["message", "callback_query"]
        wait = 0 if self._was_unreachable else _POLL_SECONDS  # So that its return shows at once.
        query: dict[str, object] = {"timeout": wait, "allowed_updates": kinds}
        if cursor:
            query["offset"] = int(cursor)
        earliest_return = trio.current_time() + _SHORTEST_EMPTY_POLL_SECONDS
        try:
            batch = await self._call("getUpdates", query, list[Raw], wait)
        except ChannelError as error:
            self._was_unreachable = not error.lasting
            raise
        self._was_unreachable = False
        updates = [update for part in batch if (update := decode_part(part, _Update))]
        if not updates:
            await trio.sleep_until(earliest_return)
            # After a quiet week ids restart at random, and an old offset could hide them.
            return Heard([], None)
        heard = [inbound for update in updates if (inbound := _inbound(update))]
        return Heard(heard, str(updates[-1].update_id + 1))

    async def acknowledge(self, messages: Sequence[Inbound]) -> None:
        """Ends each button's spinner. It is only that, so it must not hold up the next poll."""
        with trio.move_on_after(2):
            for press in (message.id for message in messages if message.button is not None):
                with suppress(ChannelError):
                    query = {"callback_query_id": press.removeprefix(_PRESS)}
                    await self._call("answerCallbackQuery", {**query}, Raw)

    async def _call(
        self, method: str, params: dict[str, object], shape: type[T], wait: float = 0
    ) -> T:
        with reaching("Telegram"):
            reply = await self._http.post(method, json=params, timeout=wait + _CALL_SECONDS)
        status = reply.status_code
        if status in _LASTING_PROBLEMS:
            raise ChannelError(_LASTING_PROBLEMS[status], lasting=True, contested=status == 409)
        response = decode(reply.content, _Response)
        if response and response.ok and (result := decode_part(response.result, shape)) is not None:
            return result
        if response is None or response.ok:
            problem = f"Telegram gave an answer that is not the Bot API's (HTTP {status})"
            raise ChannelError(problem, maybe_sent=True)
        description = one_line(response.description.replace(self._token, "…"), 200)
        raise ChannelError(
            f"Telegram answered {status}: {description}",
            retry_after=response.parameters.retry_after,
            maybe_sent=status >= 500,
            message_rejected=status == 400,
        )


def _content(person: str, text: Text) -> dict[str, object]:
    entities, offset = [], 0
    for span in text:
        length = utf16_length(span.text)
        if span.style != "plain" and span.text.strip():
            kind = "pre" if span.style == "code" and "\n" in span.text else span.style
            entities.append({"type": kind, "offset": offset, "length": length})
        offset += length
    return {
        "chat_id": int(person),
        "text": "".join(span.text for span in text),
        "entities": entities,
        "link_preview_options": {"is_disabled": True},  # Or Telegram would fetch an agent's URLs.
    }


def _inbound(update: _Update) -> Inbound | None:
    """Only what a person wrote or pressed themselves, in their private chat with the bot."""
    if press := decode_part(update.callback_query, _Press):
        return _pressed(press)
    message = decode_part(update.message, _Message)
    return _written(message) if message else None


def _pressed(press: _Press) -> Inbound | None:
    if press.message and press.message.chat.type != "private":
        return None
    # A press has no date. Its token says which request it is for.
    return Inbound(_PRESS + press.id, str(press.sender.id), "", 0, button=press.data)


def _written(message: _Message) -> Inbound | None:
    if message.chat.type != "private" or message.sender is None or message.forward_origin:
        return None
    quoted = message.reply_to_message
    return Inbound(
        id=f"{message.chat.id}:{message.message_id}",
        sender=str(message.sender.id),
        text=without_controls(message.text),
        service_ms=message.date * 1000,
        reply_to=str(quoted.message_id) if quoted else None,
        position=message.message_id,
        is_numbered_like_refs=True,
    )
