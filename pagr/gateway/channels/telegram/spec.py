"""Telegram, as the rest of Pagr knows it."""

from typing import TYPE_CHECKING

from pagr.gateway.channels.spec import ChannelSpec
from pagr.gateway.channels.telegram.setup import add_telegram

if TYPE_CHECKING:
    from pagr.gateway.channels.base import Channel


def _open(config: str) -> "Channel":
    import msgspec

    from pagr.gateway.channels.telegram.channel import Telegram, TelegramConfig

    return Telegram(msgspec.json.decode(config, type=TelegramConfig))


SPEC = ChannelSpec(
    "telegram", "Telegram", _open, add_telegram, token_variables=("PAGR_TELEGRAM_TOKEN",)
)
