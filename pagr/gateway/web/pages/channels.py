"""Channels. One with a token is linked from the command line, so that no browser sees it."""

from functools import partial

from starlette.responses import Response

from events.errors import PagrError
from pagr.gateway.channels.known import panels, specs
from pagr.gateway.chat.workers import ChannelWorkers
from pagr.gateway.context import Context
from pagr.gateway.store.patience import patient_transaction
from pagr.gateway.web.panels import VisitDesk, files_route
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.visit import Visit, go_to


def add_to(pages: Pages, context: Context, workers: ChannelWorkers) -> None:
    own = panels()

    async def show(visit: Visit, error: PagrError | None = None) -> Response:
        records = context.store.channels.all()
        channels = [(record.kind, bool(record.person)) for record in records]
        titles, problems = {spec.kind: spec.title for spec in specs()}, workers.problems()
        shown = {kind: own[kind].values(VisitDesk(context, workers, kind, visit)) for kind in own}
        return visit.page(
            "channels.html",
            error,
            channels=channels,
            titles=titles,
            problems=problems,
            panels=shown,
        )

    async def act(kind: str, name: str, visit: Visit) -> Response:
        try:
            response = await own[kind].actions[name](VisitDesk(context, workers, kind, visit))
        except PagrError as error:
            return await show(visit, error)
        return response or go_to("/channels")

    async def test(visit: Visit) -> Response:
        try:
            await workers.send_test(visit.field("kind"))
        except PagrError as error:
            return await show(visit, error)
        return go_to("/channels", "tested")

    async def remove(visit: Visit) -> Response:
        async with patient_transaction(context.store):
            context.store.channels.remove(visit.field("kind"))
        workers.reload()
        return go_to("/channels", "unlinked")

    pages.get("/channels", show)
    pages.post("/channels/test", test)
    pages.post("/channels/remove", remove)
    for kind, panel in own.items():
        pages.routes.append(files_route(kind, panel))
        for name in panel.actions:
            pages.post(f"/channels/{kind}/{name}", partial(act, kind, name))
