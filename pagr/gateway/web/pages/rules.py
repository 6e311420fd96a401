"""Each machine's rules, as it last listed them, and their removal."""

from typing import NamedTuple

import trio
from starlette.responses import Response

from events.errors import PagrError, Refused
from events.wire.reports import RuleList
from pagr.gateway.bridges.rule_orders import removal_outcome, remove_rule
from pagr.gateway.context import Context
from pagr.gateway.store.devices import Device
from pagr.gateway.store.patience import patient_transaction
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.visit import Visit, go_to

_REMOVAL_SECONDS = 5


class MachineRules(NamedTuple):
    device: Device
    is_online: bool
    listing: RuleList | None
    project_names: dict[str, str]
    going: set[str]  # The ids of the rules whose removal it has yet to confirm.


def add_to(pages: Pages, context: Context) -> None:
    devices, rules = context.store.devices, context.store.rules

    def rules_of(device: Device) -> MachineRules:
        names = {each.project_id: each.display_name for each in devices.projects(device.id)}
        now_ms = context.now_ms()
        going = {each.rule.rule_id for each in rules.removals(device.id) if now_ms < each.until_ms}
        return MachineRules(device, device.id in context.online, rules.of(device.id), names, going)

    async def show(visit: Visit, error: PagrError | None = None) -> Response:
        return visit.page("rules.html", error, machines=list(map(rules_of, devices.all())))

    async def remove(visit: Visit) -> Response:
        try:
            async with patient_transaction(context.store):
                key = remove_rule(context, visit.field("device"), visit.field("rule"))
        except Refused as refusal:
            return await show(visit, refusal)
        with trio.move_on_after(_REMOVAL_SECONDS):
            if failure := await removal_outcome(context, key):
                return await show(visit, Refused(failure, "Run `pagr status` there."))
            return go_to("/rules", "rule-removed")
        unconfirmed = "Its machine has not confirmed the removal, so the rule may still hold."
        return await show(visit, Refused(unconfirmed, "Open Rules again in a moment."))

    pages.get("/rules", show)
    pages.post("/rules/remove", remove)
