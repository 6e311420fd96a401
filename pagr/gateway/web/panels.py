"""Serving the parts of the dashboard that channels bring with them."""

from collections.abc import Callable

from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from pagr.gateway.channels.panel import Answered, Panel
from pagr.gateway.chat.workers import ChannelWorkers
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request, Text
from pagr.gateway.store.patience import patient_transaction
from pagr.gateway.web.answers import Giver, give_answer, latest_card
from pagr.gateway.web.visit import Visit

_PERSON = "owner"  # Whoever is signed in.


def files_route(kind: str, panel: Panel) -> Route:
    files = StaticFiles(packages=[(panel.package, "static")])

    async def serve(request: HttpRequest) -> Response:
        response = await files.get_response(
            "{stem}.{suffix}".format(**request.path_params), request.scope
        )
        response.headers["Service-Worker-Allowed"] = "/"  # The installed app is the whole site.
        return response

    return Route(f"/channels/{kind}/{{stem}}.{{suffix}}", serve)


class VisitDesk:
    def __init__(self, context: Context, workers: ChannelWorkers, kind: str, visit: Visit) -> None:
        self.host = context
        self.session = visit.browser
        self.csrf = visit.csrf
        self.origin = visit.site.origin
        self._workers = workers
        self._kind = kind
        self._visit = visit

    def field(self, name: str) -> str:
        return self._visit.field(name)

    async def link(self, config: str, greeting: Text, record: Callable[[], None]) -> None:
        store, kind = self.host.store, self._kind
        async with patient_transaction(store):
            now_ms = self.host.now_ms()
            store.channels.offer_link(kind, config, "", 0)
            store.channels.link(kind, _PERSON)
            record()
            for request in store.approvals.textable(now_ms):
                store.outbox.add_prompt(kind, request.id, now_ms)
            self.host.tell(kind, greeting)
        self._workers.reload()

    async def unlink(self, record: Callable[[], bool]) -> None:
        async with patient_transaction(self.host.store):
            if record():
                self.host.store.channels.remove(self._kind)
        self._workers.reload()

    async def answer(self, request: Request, option_id: str) -> Answered:
        giver = Giver.of(self._visit, self._kind)
        in_vain = await give_answer(self.host, request, option_id, "dashboard", giver=giver)
        card = latest_card(self.host, request)
        return Answered(in_vain, card.state, card.request)
