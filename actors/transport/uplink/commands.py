"""Carrying out the gateway's commands, each at most once."""

from collections.abc import Callable

import structlog
import trio
from msgspec import Raw, to_builtins
from msgspec.structs import replace

from actors.bounded import Bounded
from actors.mailbox import Mailbox
from actors.ports import Clock, InThread, PolicyStore, inline
from actors.transport.refusals import Failed, Rejected
from actors.transport.runs.agent_messages import AgentMessages
from actors.transport.runs.orders import Order, RunOrders
from actors.transport.standing import StandingRules
from actors.transport.tickets import Tickets
from actors.transport.uplink.guard import ReplayMemory, authenticate
from actors.transport.uplink.pairing import Pairing
from actors.transport.uplink.showing import Showing
from actors.transport.waiting.waiters import Waiters
from events.book import Book
from events.errors import PagrError
from events.inquiries import MAX_ANSWER_LENGTH
from events.messages import NoteCommand, RemoveProject, Respond, SetPolicy, ToLedger, ToRegistry
from events.policy import Policy
from events.redaction import redact_words
from events.stored import Binding, CommandAccepted, CommandRefused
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
        waiters: Waiters,
        tickets: Tickets,
        registry: Mailbox[ToRegistry],
        ledger: Mailbox[ToLedger],
        policies: PolicyStore,
        clock: Clock,
        hello: Callable[[], Hello],
        runs: RunOrders,
        agent_messages: AgentMessages,
        in_thread: InThread = inline,
        showing: Showing | None = None,
        on_consent: Callable[[bool], None] = lambda sends_inquiries: None,
        on_wishes: Callable[[bool, bool], None] = lambda keep_awake, away: None,
    ) -> None:
        self.used = ReplayMemory()
        self._book = book
        self._waiters = waiters
        self._tickets = tickets
        self._registry = registry
        self._ledger = ledger
        self._policies = policies
        self._clock = clock
        self._hello = hello
        self._runs = runs
        self._agent_messages = agent_messages
        self._in_thread = in_thread
        self._showing = showing
        self._on_consent = on_consent
        self._on_wishes = on_wishes
        self._rules = StandingRules(book, tickets, registry, ledger, clock)
        self._saving = trio.Lock()
        self._results = Bounded[str, _Result](_REMEMBERED_RESULTS)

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
        await self._tickets.run(self._ledger, lambda ticket: NoteCommand(ticket, event))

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
            case wire.RemoveRule():
                if failure := await self._rules.remove(body.payload.rule_id):
                    raise Failed("provider_error", failure)
                return {"ruleId": body.payload.rule_id}
            case wire.ShowDetail() if self._showing:
                return await self._showing.show(body.payload)
            case wire.ShowDetail():
                raise Failed("capability_unsupported", "This bridge shows no details.")
            case _:
                return await self._runs.carry_out(body)

    async def _respond(self, command_id: str, answer: wire.ApprovalAnswer) -> object:
        echo = Binding(
            answer.approval_id, answer.session_id, answer.provider_request_id, answer.preview_hash
        )
        message = redact_words(answer.message) if answer.message else None
        given = answer.selections or ()
        selections = tuple(replace(one, words=_as_kept(one.words)) for one in given)
        await self._waiters.roll_called(answer.provider_request_id)
        refusal = await self._tickets.run(
            self._ledger,
            lambda ticket: Respond(
                ticket,
                command_id,
                echo,
                answer.decision,
                answer.via or "text",
                answer.channel or None,
                message,
                answer.option or None,
                selections,
            ),
        )
        if refusal:
            raise Failed("unknown_approval" if refusal in _GONE else "invalid_payload", refusal)
        result = {"approvalId": answer.approval_id, "decision": answer.decision}
        failure = await self._rules.save_those_added_by(answer.approval_id)
        return result | {"ruleNotSaved": failure} if failure else result

    async def _sync_policy(self, sent: wire.PublicPolicy) -> object:
        self._agent_messages.send_progress = sent.send_progress is True
        self._agent_messages.send_terminal_results = sent.send_terminal_results is True
        self._on_consent(sent.send_inquiries is True)
        if isinstance(sent.keep_awake, bool):
            self._on_wishes(sent.keep_awake, sent.away is True)
        try:
            policy = await self._store_policy(sent)
        except (PagrError, OSError) as error:
            log.warning("policy not stored", cause=str(error))
            raise Failed("provider_error", "policy.json cannot be read or written") from None
        await self._tickets.run(self._ledger, lambda ticket: SetPolicy(ticket, policy))
        return policy

    async def _store_policy(self, sent: wire.PublicPolicy) -> Policy:
        """One at a time, so that a slow save cannot undo a later one."""
        try:
            self._saving.acquire_nowait()
        except trio.WouldBlock:
            await self._saving.acquire()
        try:
            policy = sent.applied_to(self._policies.load())
            await self._in_thread(lambda: self._policies.save(policy))
            return policy
        finally:
            self._saving.release()

    async def _remove_project(self, project_id: str) -> object:
        failure = await self._tickets.run(
            self._registry, lambda ticket: RemoveProject(ticket, project_id)
        )
        if failure:
            raise Failed("provider_error", failure)
        return {"projectId": project_id}


def _as_kept(words: str) -> str:
    """Escaping can lengthen them, and the log must read back what it wrote."""
    return redact_words(words)[:MAX_ANSWER_LENGTH]
