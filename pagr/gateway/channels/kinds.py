"""Making a channel from its stored record."""

import msgspec

from pagr.gateway.channels.base import Channel
from pagr.gateway.channels.telegram import Telegram, TelegramConfig
from pagr.gateway.store.channels import ChannelRecord


def open_channel(record: ChannelRecord) -> Channel:
    return Telegram(msgspec.json.decode(record.config, type=TelegramConfig))
