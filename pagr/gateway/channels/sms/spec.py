"""SMS, as the rest of Pagr knows it."""

from typing import TYPE_CHECKING

from pagr.gateway.channels.sms.setup import SMS_ROUTE, add_sms
from pagr.gateway.channels.spec import ChannelSpec, Webhook

if TYPE_CHECKING:
    from starlette.requests import Request
    from starlette.responses import Response

    from pagr.gateway.channels.base import Channel


def _open(config: str) -> "Channel":
    import msgspec

    from pagr.gateway.channels.sms.channel import Twilio, TwilioConfig

    return Twilio(msgspec.json.decode(config, type=TwilioConfig))


async def _receive(request: "Request", channel: "Channel | None", url: str | None) -> "Response":
    from pagr.gateway.channels.sms.webhook import receive

    return await receive(request, channel, url)


SPEC = ChannelSpec(
    "sms",
    "SMS",
    _open,
    add_sms,
    token_variables=("PAGR_TWILIO_TOKEN", "TWILIO_AUTH_TOKEN"),
    webhook=Webhook(SMS_ROUTE, _receive),
)
