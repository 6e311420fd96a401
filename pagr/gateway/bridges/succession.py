"""A machine that is paired again has a new id. What it had under the old one follows it."""

from msgspec.structs import replace

from events.wire.reports import Hello, Prompt
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request


def claim_request(context: Context, device_id: str, prompt: Prompt) -> Request | None:
    """The stored request with that id. Only the machine that asked can repeat it exactly."""
    known = context.store.approvals.find(prompt.approval_id)
    if known and known.device_id != device_id and _is_same(known.prompt, prompt):
        known = known._replace(device_id=device_id)
        context.store.approvals.save(known)
    return known


def _is_same(known: Prompt, repeated: Prompt) -> bool:
    """Its rules' use counts may have grown, and an inquiry's words come only with consent."""
    return replace(known, asked_by=repeated.asked_by, inquiry=repeated.inquiry) == repeated


def claim_project(context: Context, device_id: str, project_id: str) -> None:
    """A connected machine keeps its own, since two can share a copy of `projects.json`."""
    devices = context.store.devices
    for former in devices.holders(project_id):
        if former != device_id and former not in context.online:
            if key := devices.removals(former).get(project_id):
                devices.ask_removal(device_id, project_id, key)
                devices.end_removal(former, project_id)
            devices.remove_project(former, project_id)


def claim_all(context: Context, device_id: str, hello: Hello) -> None:
    for project in hello.projects:
        claim_project(context, device_id, project.project_id)
    for session in hello.sessions:
        run = context.store.runs.find(session.session_id)
        if run and run.device_id != device_id and run.device_id not in context.online:
            context.store.runs.save(run._replace(device_id=device_id))
