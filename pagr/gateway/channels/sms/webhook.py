"""The route that Twilio calls when a text comes. Its signature is its only proof."""

from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from pagr.gateway.channels.base import Channel
from pagr.gateway.channels.sms.channel import Twilio
from pagr.gateway.channels.sms.setup import SMS_ROUTE
from pagr.gateway.channels.sms.signature import is_signed

_MOST_FIELDS = 200
_SIGNATURE = "x-twilio-signature"


async def receive(request: Request, channel: Channel | None, public_url: str | None) -> Response:
    # The same whatever is wrong, so that a stranger cannot tell whether SMS is set up.
    refusal = PlainTextResponse("This is not signed by Twilio for this gateway.\n", 403)
    try:
        form, query = (await request.body()).decode(), request.scope["query_string"].decode()
        fields = parse_qsl(form, keep_blank_values=True, max_num_fields=_MOST_FIELDS)
    except ValueError:
        return refusal
    if not (public_url and isinstance(channel, Twilio)):
        return refusal
    # Behind a proxy the request's own scheme and host are not the ones that Twilio signed.
    url = public_url + SMS_ROUTE + (f"?{query}" if query else "")
    if not is_signed(channel.config.token, url, fields, request.headers.get(_SIGNATURE, "")):
        return refusal
    channel.take_webhook(dict(fields))
    return Response("<Response></Response>", media_type="text/xml")
