"""ntfy. Prompts go to one topic, and their buttons post to a second, which the gateway streams."""

from typing import NamedTuple

import msgspec

from pagr.gateway.channels.base import Channel, ChannelError, Heard, Outgoing, Sent, Traits
from pagr.gateway.channels.ntfy.api import NtfyApi, NtfyConfig
from pagr.gateway.channels.ntfy.inbox import EXPOSED, NtfyInbox
from pagr.gateway.conversation.model import Text

__all__ = ["Access", "Ntfy", "NtfyConfig"]

_OWN = "pagr-"
_MAX_BYTES = 3000  # Push services cut the text until it fits in 4000 with its buttons.
_QUIET, _USUAL, _HIGH, _URGENT = 2, 3, 4, 5


class Access(NamedTuple):
    """What someone with no account may do."""

    read: bool
    write: bool
    tap: bool


class Ntfy(Channel):
    def __init__(self, config: NtfyConfig) -> None:
        self.traits = Traits(
            _size,
            _MAX_BYTES,
            1 / config.per_second,
            config.burst,
            has_buttons=True,
            takes_typed_replies=config.write_protected,
            can_edit=True,
            edits_count_as_messages=True,
            max_buttons=3,
        )
        self._config = config
        self._api = NtfyApi(config)
        self._inbox = NtfyInbox(config, self._api)

    async def aclose(self) -> None:
        await self._inbox.aclose()
        await self._api.aclose()

    async def survey(self) -> Access:
        """Fails unless Pagr itself has the rights that it needs. Publishes nothing."""
        api, topic, taps = self._api, self._config.topic, self._config.tap_topic
        if not (
            await api.may_write(topic, as_stranger=False)
            and await api.may_read(f"{topic},{taps}", as_stranger=False)
        ):
            needs = f"write to {topic}, and read {topic} and {taps}"
            raise ChannelError(
                f"ntfy does not let Pagr in: it needs an access token that may {needs}"
            )
        return Access(
            read=await api.may_read(topic, as_stranger=True),
            write=await api.may_write(topic, as_stranger=True),
            tap=await api.may_write(taps, as_stranger=True),
        )

    async def send(self, person: str, message: Outgoing) -> Sent:
        # Every reader of the topic sees these, so they never hold the access token.
        url = f"{self._config.server_for_phone}/{self._config.tap_topic}"
        actions = [
            {"action": "http", "label": label, "url": url, "body": token, "clear": True}
            for label, token in message.buttons
        ]
        priority = _URGENT if message.urgent else _HIGH if actions else _USUAL
        sequence_id, sent = _OWN + message.key, None
        if actions:
            self._inbox.expect_prompt(sequence_id)
        try:
            sent = await self._publish(sequence_id, message.text, priority, actions)
            return sent
        finally:
            self._inbox.note_published(sequence_id, sent)

    async def edit(self, person: str, ref: str, text: Text) -> None:
        await self._publish(ref, text, _QUIET, [])

    async def poll(self, cursor: str | None) -> Heard:
        return await self._inbox.poll(cursor)

    async def _publish(
        self, sequence_id: str, text: Text, priority: int, actions: list[dict[str, object]]
    ) -> Sent:
        """On the phone, it takes the place of any earlier message with this sequence id."""
        if self._inbox.is_exposed:
            raise ChannelError(EXPOSED, lasting=True)
        published = await self._api.publish(
            {
                "topic": self._config.topic,
                "sequence_id": sequence_id,
                "title": "Pagr",  # Or a locked screen would show the topic's name.
                "message": "".join(span.text for span in text),
                "priority": priority,
                "actions": actions,
            }
        )
        return Sent(sequence_id, published.time * 1000)


def _size(text: str) -> int:
    """Bytes as JSON. When the server passes it on, it spells <, > and & with six each."""
    return len(msgspec.json.encode(text)) - 2 + 5 * sum(map(text.count, "<>&"))
