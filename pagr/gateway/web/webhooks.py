"""The routes that channels' services call."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from pagr.gateway.channels.known import specs
from pagr.gateway.channels.spec import Webhook
from pagr.gateway.chat.workers import ChannelWorkers
from pagr.gateway.context import Context


def webhook_routes(context: Context, workers: ChannelWorkers) -> list[BaseRoute]:
    def route(kind: str, webhook: Webhook) -> Route:
        async def receive(request: Request) -> Response:
            await request.body()  # First, since the channel may be replaced while it comes.
            public_url, worker = context.store.owner.settings().public_url, workers.find(kind)
            return await webhook.receive(request, worker.channel if worker else None, public_url)

        return Route(webhook.path, receive, methods=["POST"])

    return [route(spec.kind, spec.webhook) for spec in specs() if spec.webhook]
