"""What the CLI can ask of a running bridge."""

import os
import secrets
from collections.abc import Mapping

from actors.transport.actor import Transport
from events.actions import RunCommand
from events.errors import PagrError
from events.inquiries import kind_of
from events.messages import Ask, Asker
from events.moments import to_iso
from pagr import __version__
from pagr.bridge.probe import Echo
from pagr.services import calls
from pagr.services.control_server import Method
from pagr.state.policy_file import PolicyFile
from pagr.state.project_file import ProjectFile
from pagr.state.rule_file import RuleFile


def bridge_methods(
    transport: Transport, projects: ProjectFile, policies: PolicyFile, rules: RuleFile | None = None
) -> dict[str, Method]:
    async def status(_: Mapping[str, str]) -> object:
        pending = [
            calls.PendingSummary(
                approval_id=request.approval_id,
                tier=request.tier,
                preview=request.preview,
                project=request.project,
                provider=request.provider,
                expires_at=to_iso(request.deadline.wall_ms),
                kind=kind_of(request.inquiry),
            )
            for request in transport.book.pending()
        ]
        return calls.BridgeStatus(
            pid=os.getpid(),
            version=__version__,
            connected=transport.uplink.connected,
            link_problem=transport.uplink.problem,
            disowned=transport.waiters.is_disowned,
            policy=transport.book.policy,
            pending=pending,
            unregistered=dict(transport.waiters.unregistered),
            problems=_unreadable(projects, policies, rules),
        )

    async def refresh_projects(_: Mapping[str, str]) -> None:
        if await transport.refresh_projects():
            projects.load()  # Raises the cause.

    async def reconnect(_: Mapping[str, str]) -> None:
        transport.uplink.retry_now()

    async def obey_switch(_: Mapping[str, str]) -> None:
        """Returns once the runs that the owner's switch forbids have ended."""
        await transport.turns.obey_switch()

    async def rules_in_force(_: Mapping[str, str]) -> calls.RulesInForce:
        """Also has the file read again, so that the gateway's list follows at once."""
        await transport.rules.refresh()
        book = transport.book
        return calls.RulesInForce(list(book.temporary_rules.values()), dict(book.rule_uses))

    async def remove_rule(params: Mapping[str, str]) -> None:
        if failure := await transport.rules.remove(params.get("id", "")):
            raise PagrError(f"The rule is still there: {failure}.", "See `pagr status`.")

    async def probe(params: Mapping[str, str]) -> Echo:
        """Takes a command as far as a verdict. Nothing is stored, and nobody is asked."""
        folder = params.get("folder", "/")
        asker = Asker("script", "probe", secrets.token_hex(16), input_hash="", dialog="none")
        verdict = await transport.screening.rate(Ask(asker, RunCommand("true"), folder, folder))
        return Echo(params.get("token", ""), os.getpid(), rated=verdict is not None)

    answers = (
        calls.REFRESH_PROJECTS.answered_by(refresh_projects),
        calls.RECONNECT.answered_by(reconnect),
        calls.OBEY_SWITCH.answered_by(obey_switch),
        calls.RULES_IN_FORCE.answered_by(rules_in_force),
        calls.REMOVE_RULE.answered_by(remove_rule),
    )
    return dict(answers, status=status, probe=probe)


def _unreadable(*files: ProjectFile | PolicyFile | RuleFile | None) -> list[str]:
    problems = []
    for file in filter(None, files):
        try:
            file.load()
        except PagrError as error:
            problems.append(f"{error.message} {error.hint}")
    return problems
