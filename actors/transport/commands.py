"""Carrying out the gateway's commands, each at most once."""

from collections.abc import Callable

import structlog
import trio
from msgspec import UNSET, Raw, to_builtins
from msgspec.structs import replace

from actors.mailbox import Mailbox
from actors.ports import Clock, PolicyStore
from actors.transport.bulletins import Bulletins
from actors.transport.desk import Desk
from actors.transport.errands import Errands
from actors.transport.guard import Failed, Rejected, ReplayMemory, authenticate
from actors.transport.pairing import Pairing
from actors.transport.runs import Order, Runs
from events.book import Book
from events.errors import PagrError
from events.masking import mask_secrets
from events.messages import NoteCommand, RemoveProject, Respond, SetPolicy, ToLedger, ToRegistry
from events.policy import Policy
from events.stored import Binding, CommandAccepted, CommandRefused
from events.text import visible
from events.wire import commands as wire
from events.wire.reports import Ack, Hello

_REMEMBERED_RESULTS = 1000
_GONE = ("unknown_approval", "already_settled", "late")

log = structlog.get_logger()


class _Result:
    def __init__(self) -> None:
        self.ack: Ack | None = None
        self.ready = trio.Event()


class Commands:
    def __init__(
        self,
        book: Book,
        desk: Desk,
        errands: Errands,
        registry: Mailbox[ToRegistry],
        ledger: Mailbox[ToLedger],
        policies: PolicyStore,
        clock: Clock,
        hello: Callable[[], Hello],
        runs: Runs,
        bulletins: Bulletins,
    ) -> None:
        self.used = ReplayMemory()
        self._book = book
        self._desk = desk
        self._errands = errands
        self._registry = registry
        self._ledger = ledger
        self._policies = policies
        self._clock = clock
        self._hello = hello
        self._runs = runs
        self._bulletins = bulletins
        self._results: dict[str, _Result] = {}

    async def handle(self, envelope: Raw, pairing: Pairing) -> Ack | None:
        """The ack to send, or None for an envelope that names no command."""
        try:
            body = authenticate(envelope, pairing, self._clock.now().wall_ms)
            return await self._run_once(body)
        except Rejected as rejection:
            await self._note(CommandRefused(rejection.code, rejection.command_id))
            if rejection.command_id is None:
                return None
            return Ack(rejection.command_id, "rejected", rejection.code)

    async def _run_once(self, body: wire.Body) -> Ack | None:
        earlier = self._results.get(body.idempotency_key)
        if earlier is None and self.used.is_resend(body) and self._runs.has_obeyed(body):
            # An earlier bridge did it, so "replayed" would tell the person that nothing happened.
            return await self._run_first(body, CommandRefused("duplicate", body.command_id))
        if earlier is None:
            return await self._run_first(body, self.used.spend(body, self._clock.now().wall_ms))
        if not self.used.is_resend(body):
            await self._note(self.used.spend(body, self._clock.now().wall_ms))
        await self._note(CommandRefused("duplicate", body.command_id))
        await earlier.ready.wait()
        return earlier.ack and replace(earlier.ack, command_id=body.command_id)

    async def _run_first(self, body: wire.Body, noted: CommandAccepted | CommandRefused) -> Ack:
        result = self._results[body.idempotency_key] = _Result()
        if len(self._results) > _REMEMBERED_RESULTS:
            del self._results[next(iter(self._results))]
        try:
            await self._note(noted)
            result.ack = Ack(body.command_id, "completed", result=await self._carry_out(body))
        except Failed as failure:
            result.ack = Ack(body.command_id, "failed", failure.code, failure.message)
            if isinstance(body, Order):  # Nothing else in the log would show it.
                await self._note(CommandRefused(failure.message, body.command_id))
        except Rejected as rejection:
            result.ack = Ack(body.command_id, "rejected", rejection.code)
            raise
        finally:
            result.ready.set()
        return result.ack

    async def _note(self, event: CommandAccepted | CommandRefused) -> None:
        await self._errands.run(self._ledger, lambda ticket: NoteCommand(ticket, event))

    async def _carry_out(self, body: wire.Body) -> object:
        match body:
            case wire.RespondToApproval():
                return await self._respond(body.command_id, body.payload)
            case wire.SyncPolicy():
                return await self._sync_policy(body.payload)
            case wire.Probe():
                return to_builtins(self._hello())
            case wire.ListProjects():
                return {"projects": list(self._book.projects.values())}
            case wire.ForgetProject() if body.payload.project_id not in self._book.projects:
                raise Rejected("unknown_project", body.command_id)
            case wire.ForgetProject():
                return await self._remove_project(body.payload.project_id)
            case _:
                return await self._runs.carry_out(body)

    async def _respond(self, command_id: str, answer: wire.ApprovalAnswer) -> object:
        echo = Binding(
            answer.approval_id, answer.session_id, answer.provider_request_id, answer.preview_hash
        )
        message = visible(mask_secrets(answer.message)) if answer.message else None
        await self._desk.roll_called(answer.provider_request_id)
        refusal = await self._errands.run(
            self._ledger,
            lambda ticket: Respond(
                ticket,
                command_id,
                echo,
                answer.decision,
                answer.via or "text",
                answer.channel or None,
                message,
            ),
        )
        if refusal:
            raise Failed("unknown_approval" if refusal in _GONE else "invalid_payload", refusal)
        return {"approvalId": answer.approval_id, "decision": answer.decision}

    async def _sync_policy(self, sent: wire.PublicPolicy) -> object:
        self._bulletins.send_progress = sent.send_progress is True
        self._bulletins.send_terminal_results = sent.send_terminal_results is True
        try:
            # A field that the gateway left out keeps its value.
            changes = {name: getattr(sent, name) for name in Policy.__struct_fields__}
            known = {name: value for name, value in changes.items() if value is not UNSET}
            policy = replace(self._policies.load(), **known)
            self._policies.save(policy)
        except (PagrError, OSError) as error:
            log.warning("policy not stored", cause=str(error))
            raise Failed("provider_error", "policy.json cannot be read or written") from None
        await self._errands.run(self._ledger, lambda ticket: SetPolicy(ticket, policy))
        return policy

    async def _remove_project(self, project_id: str) -> object:
        failure = await self._errands.run(
            self._registry, lambda ticket: RemoveProject(ticket, project_id)
        )
        if failure:
            raise Failed("provider_error", failure)
        return {"projectId": project_id}
