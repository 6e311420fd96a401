"""Channels. They are linked from the command line, so that no token passes through a browser."""

from starlette.responses import Response

from events.errors import PagrError
from pagr.gateway.context import Context
from pagr.gateway.couriers import Couriers
from pagr.gateway.web.visit import Pages, Visit, go_to


def add_to(pages: Pages, context: Context, couriers: Couriers) -> None:
    async def show(visit: Visit, error: PagrError | None = None) -> Response:
        records = context.store.channels.all()
        channels = [(record.kind, bool(record.person)) for record in records]
        return visit.page("channels.html", error, channels=channels, problems=couriers.problems())

    async def test(visit: Visit) -> Response:
        try:
            await couriers.send_test(visit.field("kind"))
        except PagrError as error:
            return await show(visit, error)
        return go_to("/channels", "tested")

    async def remove(visit: Visit) -> Response:
        context.store.channels.remove(visit.field("kind"))
        couriers.reload()
        return go_to("/channels", "unlinked")

    pages.get("/channels", show)
    pages.post("/channels/test", test)
    pages.post("/channels/remove", remove)
