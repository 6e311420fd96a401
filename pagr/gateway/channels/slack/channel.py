"""Slack: its Web API to send, and Socket Mode to hear."""

from collections.abc import Sequence

import trio

from events.text import utf16_length
from pagr.gateway.channels.base import Channel, Heard, Host, Inbound, Outgoing, Sent, Text, Traits
from pagr.gateway.channels.slack import layout
from pagr.gateway.channels.slack.api import Bot, SlackApi, SlackConfig
from pagr.gateway.channels.slack.inbox import SlackInbox
from pagr.gateway.channels.slack.timestamps import to_microseconds, to_timestamp

__all__ = ["Slack", "SlackConfig"]

_NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False, "mrkdwn": False}


class Slack(Channel):
    def __init__(self, config: SlackConfig) -> None:
        self.traits = Traits(
            utf16_length,
            layout.MAX_UNITS,
            1 / config.per_second,
            has_styles=True,
            has_buttons=True,
            can_edit=True,
            max_buttons=layout.MAX_BUTTONS,
            seconds_per_edit=1.25 / config.per_second,  # Slack allows 50 a minute.
        )
        self._api = SlackApi(config)
        self._inbox = SlackInbox(config, self._api)
        self._host: Host | None = None

    def attach(self, host: Host) -> None:
        self._host = self._inbox.host = host

    def use_nursery(self, nursery: trio.Nursery) -> None:
        self._inbox.nursery = nursery

    def standing_problem(self) -> str | None:
        return self._inbox.problem

    async def aclose(self) -> None:
        await self._api.aclose()

    async def check_bot_token(self) -> Bot:
        return await self._api.bot()

    async def check_app_token(self) -> None:
        """Opens no socket, which would take messages from a gateway that is already linked."""
        await self._api.socket_address()

    async def send(self, person: str, message: Outgoing) -> Sent:
        # A prompt has no link of Pagr's, and some of its plain words derive from the agent's.
        own_address = self._host.link_base() if self._host and not message.request else None
        content = layout.content(message.text, message.buttons, own_address)
        position = to_microseconds(await self._api.post(person, {**content, **_NO_PREVIEWS}))
        return Sent(str(position), position // 1000)

    async def edit(self, person: str, ref: str, text: Text) -> None:
        await self._api.update(person, to_timestamp(int(ref)), layout.content(text))

    async def poll(self, cursor: str | None) -> Heard:
        return Heard(await self._inbox.wait(), None)

    async def acknowledge(self, messages: Sequence[Inbound]) -> None:
        self._inbox.release(messages)
