"""What the CLI can ask of a running bridge."""

import os
import secrets
from collections.abc import Mapping

from actors.transport.actor import Transport
from events.actions import RunCommand
from events.errors import PagrError
from events.messages import Ask, Asker
from events.moments import to_iso
from pagr import __version__
from pagr.bridge.probe import Echo
from pagr.policy_file import PolicyFile
from pagr.project_file import ProjectFile
from pagr.sockets import Method


def bridge_methods(
    transport: Transport, projects: ProjectFile, policies: PolicyFile
) -> dict[str, Method]:
    async def status(_: Mapping[str, str]) -> object:
        pending = [
            {
                "approvalId": request.approval_id,
                "tier": request.tier,
                "preview": request.preview,
                "project": request.project,
                "provider": request.provider,
                "expiresAt": to_iso(request.deadline.wall_ms),
            }
            for request in transport.book.pending()
        ]
        return {
            "pid": os.getpid(),
            "version": __version__,
            "connected": transport.uplink.connected,
            "linkProblem": transport.uplink.problem,
            "policy": transport.book.policy,
            "problems": _unreadable(projects, policies),
            "pending": pending,
            "unregistered": transport.desk.unregistered,
        }

    async def refresh_projects(_: Mapping[str, str]) -> None:
        if await transport.refresh_projects():
            projects.load()  # Raises the cause.

    async def reconnect(_: Mapping[str, str]) -> None:
        transport.uplink.retry_now()

    async def obey_switch(_: Mapping[str, str]) -> None:
        """Returns once the runs that the owner's switch forbids have ended."""
        await transport.crew.obey_switch()

    async def probe(params: Mapping[str, str]) -> Echo:
        """Takes a command as far as a verdict. Nothing is stored, and nobody is asked."""
        folder = params.get("folder", "/")
        asker = Asker("script", "probe", secrets.token_hex(16), input_hash="", dialog="none")
        verdict = await transport.screening.rate(Ask(asker, RunCommand("true"), folder, folder))
        return Echo(params.get("token", ""), os.getpid(), rated=verdict is not None)

    return {
        "status": status,
        "projects.refresh": refresh_projects,
        "reconnect": reconnect,
        "runs.obey_switch": obey_switch,
        "probe": probe,
    }


def _unreadable(*files: ProjectFile | PolicyFile) -> list[str]:
    problems = []
    for file in files:
        try:
            file.load()
        except PagrError as error:
            problems.append(f"{error.message} {error.hint}")
    return problems
