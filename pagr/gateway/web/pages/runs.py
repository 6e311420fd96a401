"""Starting, instructing and stopping agents."""

from typing import NamedTuple

import trio
from starlette.responses import Response

from events.errors import PagrError, Refused
from pagr.gateway.bridges import kept_orders, run_orders
from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording
from pagr.gateway.conversation import run_wording as wording
from pagr.gateway.conversation.model import Request
from pagr.gateway.conversation.run_dialogue import agents_for
from pagr.gateway.conversation.run_grammar import read_agent
from pagr.gateway.store.exchanges import MOST_ENTRIES, Entry
from pagr.gateway.store.patience import patient_transaction
from pagr.gateway.store.runs import StoredRun
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.stories import channel_title, machine_name
from pagr.gateway.web.visit import Visit, go_to

_ACK_SECONDS = 20
_ENTRIES_IN_LIST = 4


class RunCard(NamedTuple):
    run: StoredRun
    machine: str
    exchange: list[Entry]
    waits_on: list[Request]


def add_to(pages: Pages, context: Context) -> None:
    runs = context.store.runs

    def card_for(run: StoredRun, most: int) -> RunCard:
        session, now_ms = run.session, context.now_ms()
        unresolved = context.store.approvals.unresolved(run.device_id) if run.is_active else []
        return RunCard(
            run,
            machine_name(context, run.device_id),
            context.store.exchanges.of(session, most),
            [
                request
                for request in unresolved
                if request.prompt.session_id == session.session_id and request.is_pending(now_ms)
            ],
        )

    async def show(visit: Visit, error: PagrError | None = None) -> Response:
        """Every run in brief, or one with its whole exchange."""
        named = visit.request.path_params.get("run")
        alone = runs.find(named or visit.field("alone"))
        if named and alone is None:
            return visit.dead_end(404, "There is no such run", "It may have ended long ago.")
        if alone:
            cards = [card_for(alone, MOST_ENTRIES)]
        else:
            cards = [card_for(run, _ENTRIES_IN_LIST) for run in runs.recent()]
        targets = run_orders.all_targets(context)
        return visit.page(
            "runs.html",
            error,
            cards=cards,
            alone=alone.session.session_id if alone else None,
            targets=targets,
            agents=agents_for(targets),
            kept=[] if alone else context.store.kept_orders.all(context.now_ms()),
            underway={order.key for order in runs.orders()},
            channel_title=channel_title,
            machine_wording=machine_wording,
            online=context.online,
            run_wording=wording,
            form=visit.form,
        )

    def give_order(visit: Visit) -> str | None:
        verb, instruction = visit.field("verb"), visit.field("instruction").replace("\r\n", "\n")
        if verb in ("retry", "discard"):
            return settle_kept(visit.field("kept"), is_wanted=verb == "retry")
        if verb == "start":
            targets = {target.key: target for target in run_orders.all_targets(context)}
            target = targets.get(visit.field("target"))
            agent = read_agent(visit.field("agent"), agents_for(list(targets.values())))
            if target is None or agent is None:
                raise Refused("Nothing was started.", "Choose an agent and a registered project.")
            return run_orders.start(context, target, agent, instruction, None)
        run = runs.find(visit.field("run"))
        if run is None or verb not in ("tell", "stop"):
            raise Refused("There is no such run.", "Nothing was done.")
        return run_orders.order(
            context, run, "stop" if verb == "stop" else "tell", instruction, None
        )

    def settle_kept(number: str, is_wanted: bool) -> str | None:
        listed = context.store.kept_orders.all(context.now_ms())
        kept = next((one for one in listed if str(one.number) == number), None)
        if kept is None:
            raise Refused("That instruction is no longer kept.", "Nothing was done.")
        if is_wanted:
            return kept_orders.retry(context, kept, None)
        context.store.kept_orders.discard(kept.number)
        return None

    async def act(visit: Visit) -> Response:
        key, refusal = None, None
        try:
            async with patient_transaction(context.store):
                try:
                    key = give_order(visit)
                except run_orders.Kept as kept:
                    refusal = kept
        except PagrError as error:
            return await show(visit, error)
        if refusal:
            return await show(visit, refusal)
        with trio.move_on_after(_ACK_SECONDS):
            await context.devices_changed.until(lambda: all(o.key != key for o in runs.orders()))
        if cause := context.refusals.get(key or ""):
            return await show(visit, Refused(cause, ""))
        alone = runs.find(visit.field("alone"))
        return go_to(f"/runs/{alone.session.session_id}" if alone else "/runs")

    pages.get("/runs", show)
    pages.get("/runs/{run}", show)
    pages.post("/runs", act, harms_twice=True)
