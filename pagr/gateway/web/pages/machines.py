"""Devices and their projects."""

import trio
from starlette.responses import Response

from events.errors import PagrError, Refused
from pagr.gateway.bridges.pairing import confirm_pairing
from pagr.gateway.bridges.reports import Reports
from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.context import Context
from pagr.gateway.store.patience import patient_transaction
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.visit import Visit, go_to

_REMOVAL_SECONDS = 5


def add_to(pages: Pages, context: Context, bridges: Bridges) -> None:
    devices = context.store.devices

    def has_project(device_id: str, project_id: str) -> bool:
        return any(project.project_id == project_id for project in devices.projects(device_id))

    async def projects(visit: Visit, error: PagrError | None = None) -> Response:
        rows = [
            (project, device, project.project_id in devices.removals(device.id))
            for device in devices.all()
            for project in devices.projects(device.id)
        ]
        rows.sort(key=lambda row: row[0].display_name.casefold())
        return visit.page("projects.html", error, rows=rows, online=context.online)

    async def remove_project(visit: Visit) -> Response:
        device_id, project_id = visit.field("device"), visit.field("project")
        async with patient_transaction(context.store):
            if not has_project(device_id, project_id):
                return go_to("/projects", "removed")
            Reports(context, device_id).remove_project(project_id)
        if device_id in context.online:
            with trio.move_on_after(_REMOVAL_SECONDS):
                await context.devices_changed.until(
                    lambda: project_id not in devices.removals(device_id)
                )
        if project_id in devices.removals(device_id):
            return go_to("/projects", "removing")
        if has_project(device_id, project_id):
            error = Refused("Its machine could not remove it.", "Run `pagr doctor` there.")
            return await projects(visit, error)
        return go_to("/projects", "removed")

    def why_not_kept(device_id: str, project_id: str) -> PagrError | None:
        device = devices.find(device_id)
        if device is None or device.revoked:
            return Refused("Nothing was undone.", "That machine is no longer paired.")
        if not has_project(device_id, project_id):
            hint = "To have it back, run `pagr project add` in its folder."
            return Refused("Too late: its machine no longer has that project.", hint)
        if device_id in context.online and project_id in devices.removals(device_id):
            hint = "Once it is gone, `pagr project add` in its folder brings it back."
            return Refused("Too late: its machine is back, and is being told to remove it.", hint)
        return None

    async def keep_project(visit: Visit) -> Response:
        device_id, project_id = visit.field("device"), visit.field("project")
        async with patient_transaction(context.store):
            error = why_not_kept(device_id, project_id)
            if error is None:
                Reports(context, device_id).keep_project(project_id)
        return await projects(visit, error) if error else go_to("/projects", "unremoved")

    async def show_devices(visit: Visit, error: PagrError | None = None) -> Response:
        return visit.page(
            "devices.html",
            error,
            code=visit.field("code"),
            devices=devices.all(),
            heads=context.store.heads.troubled(),
            online=context.online,
            revision=context.store.owner.revision(),
            address=context.link_base(),
            is_public=bool(context.store.owner.settings().public_url),
        )

    async def pair(visit: Visit) -> Response:
        refusal = None
        async with patient_transaction(context.store):
            try:
                confirm_pairing(context, visit.field("code"))
            except PagrError as error:  # Caught inside, or the guess would not stay counted.
                refusal = error
        return await show_devices(visit, refusal) if refusal else go_to("/devices", "paired")

    async def revoke(visit: Visit) -> Response:
        device = devices.find(visit.field("device"))
        if device is None or device.embedded:
            hint = "To stop the gateway's own machine, run `pagr down` there."
            return await show_devices(visit, Refused("That device cannot be revoked.", hint))
        async with patient_transaction(context.store):
            bridges.revoke(device.id)
        return go_to("/devices", "revoked")

    pages.get("/projects", projects)
    pages.post("/projects/remove", remove_project)
    pages.post("/projects/keep", keep_project)
    pages.get("/devices", show_devices)
    pages.post("/devices/pair", pair)
    pages.post("/devices/revoke", revoke)
