"""Devices and their projects."""

import trio
from starlette.responses import Response

from events.errors import PagrError, Refused
from pagr.gateway.bridges import Bridges
from pagr.gateway.context import Context
from pagr.gateway.pairing import confirm_pairing
from pagr.gateway.web.visit import Pages, Visit, go_to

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
        return visit.page("projects.html", error, rows=rows)

    async def remove_project(visit: Visit) -> Response:
        device_id, project_id = visit.field("device"), visit.field("project")
        if not has_project(device_id, project_id):
            return go_to("/projects", "removed")
        devices.ask_removal(device_id, project_id, context.entropy.token())
        if device_id in context.online:
            context.online[device_id].notify()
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

    async def show_devices(visit: Visit, error: PagrError | None = None) -> Response:
        return visit.page(
            "devices.html",
            error,
            devices=devices.all(),
            online=context.online,
            revision=context.store.owner.revision(),
            address=context.link_base(),
            is_public=bool(context.store.owner.settings().public_url),
        )

    async def pair(visit: Visit) -> Response:
        try:
            confirm_pairing(context, visit.field("code"))
        except PagrError as error:
            return await show_devices(visit, error)
        return go_to("/devices", "paired")

    async def revoke(visit: Visit) -> Response:
        device = devices.find(visit.field("device"))
        if device is None or device.embedded:
            hint = "To stop the gateway's own machine, run `pagr down` there."
            return await show_devices(visit, Refused("That device cannot be revoked.", hint))
        bridges.revoke(device.id)
        return go_to("/devices", "revoked")

    pages.get("/projects", projects)
    pages.post("/projects/remove", remove_project)
    pages.get("/devices", show_devices)
    pages.post("/devices/pair", pair)
    pages.post("/devices/revoke", revoke)
