"""Making a channel from its stored record."""

import msgspec

from pagr.gateway.channels.base import Channel
from pagr.gateway.channels.ntfy import Ntfy, NtfyConfig
from pagr.gateway.channels.telegram import Telegram, TelegramConfig
from pagr.gateway.channels.twilio import Twilio, TwilioConfig
from pagr.gateway.store.channels import ChannelRecord


def open_channel(record: ChannelRecord) -> Channel:
    if record.kind == "ntfy":
        return Ntfy(msgspec.json.decode(record.config, type=NtfyConfig))
    if record.kind == "sms":
        return Twilio(msgspec.json.decode(record.config, type=TwilioConfig))
    return Telegram(msgspec.json.decode(record.config, type=TelegramConfig))
