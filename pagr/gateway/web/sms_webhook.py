"""The route that Twilio calls when a text comes. Its signature is its only proof."""

from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from pagr.gateway.channels.twilio import Twilio
from pagr.gateway.channels.twilio_signature import is_signed
from pagr.gateway.context import Context
from pagr.gateway.couriers import Couriers

SMS_ROUTE = "/v1/sms"

_MOST_FIELDS = 200


def sms_routes(context: Context, couriers: Couriers) -> list[BaseRoute]:
    async def receive(request: Request) -> Response:
        # The same whatever is wrong, so that a stranger cannot tell whether SMS is set up.
        refusal = PlainTextResponse("This is not signed by Twilio for this gateway.\n", 403)
        try:
            form, query = (await request.body()).decode(), request.scope["query_string"].decode()
            fields = parse_qsl(form, keep_blank_values=True, max_num_fields=_MOST_FIELDS)
        except (ValueError, ClientDisconnect):
            return refusal
        public_url, courier = context.store.owner.settings().public_url, couriers.find("sms")
        if not (public_url and courier and isinstance(courier.channel, Twilio)):
            return refusal
        # Behind a proxy the request's own scheme and host are not the ones that Twilio signed.
        url = public_url + SMS_ROUTE + (f"?{query}" if query else "")
        given = request.headers.get("x-twilio-signature", "")
        if not is_signed(courier.channel.config.token, url, fields, given):
            return refusal
        courier.channel.take_webhook(dict(fields))
        return Response("<Response></Response>", media_type="text/xml")

    return [Route(SMS_ROUTE, receive, methods=["POST"])]
