"""Slack, as the rest of Pagr knows it."""

from typing import TYPE_CHECKING

from pagr.gateway.channels.slack.setup import APP, BOT, add_slack
from pagr.gateway.channels.spec import ChannelSpec

if TYPE_CHECKING:
    from pagr.gateway.channels.base import Channel


def _open(config: str) -> "Channel":
    import msgspec

    from pagr.gateway.channels.slack.channel import Slack, SlackConfig

    return Slack(msgspec.json.decode(config, type=SlackConfig))


SPEC = ChannelSpec("slack", "Slack", _open, add_slack, token_variables=(BOT.variable, APP.variable))
