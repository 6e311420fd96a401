"""Starting, instructing and stopping agents."""

import trio
from starlette.responses import Response

from events.errors import PagrError, Refused
from pagr.gateway.context import Context
from pagr.gateway.runs import ordering, wording
from pagr.gateway.runs.grammar import read_agent
from pagr.gateway.web.visit import Pages, Visit, go_to

_ACK_SECONDS = 20


def add_to(pages: Pages, context: Context) -> None:
    runs = context.store.runs

    async def show(visit: Visit, error: PagrError | None = None) -> Response:
        return visit.page(
            "runs.html",
            error,
            runs=runs.recent(),
            targets=ordering.all_targets(context),
            online=context.online,
            run_wording=wording,
            form=visit.form,
        )

    def give_order(visit: Visit) -> str:
        verb, instruction = visit.field("verb"), visit.field("instruction").replace("\r\n", "\n")
        if verb == "start":
            targets = {target.key: target for target in ordering.all_targets(context)}
            target, agent = targets.get(visit.field("target")), read_agent(visit.field("agent"))
            if target is None or agent is None:
                raise Refused("Nothing was started.", "Choose an agent and a registered project.")
            return ordering.start(context, target, agent, instruction, None)
        run = runs.find(visit.field("run"))
        if run is None or verb not in ("tell", "stop"):
            raise Refused("There is no such run.", "Nothing was done.")
        return ordering.order(context, run, "stop" if verb == "stop" else "tell", instruction, None)

    async def act(visit: Visit) -> Response:
        try:
            with context.store.transaction():
                key = give_order(visit)
        except PagrError as error:
            return await show(visit, error)
        with trio.move_on_after(_ACK_SECONDS):
            await context.devices_changed.until(lambda: all(o.key != key for o in runs.orders()))
        if cause := context.refusals.get(key):
            return await show(visit, Refused(cause, ""))
        return go_to("/runs")

    pages.get("/runs", show)
    pages.post("/runs", act)
