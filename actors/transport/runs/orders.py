"""The gateway's orders about runs. Each is on disk before an agent hears of it, and acts once."""

import hashlib

from msgspec import UNSET

from actors.ports import Clock
from actors.transport.refusals import Failed, Rejected
from actors.transport.runs.agent_messages import AgentMessages
from actors.transport.runs.continuing import session_for
from actors.transport.runs.finished_turns import CannotContinue
from actors.transport.runs.sites import Sites, excerpts_for
from actors.transport.runs.turn import Turn
from actors.transport.runs.turns import Turns
from actors.transport.waiting.waiters import Waiters
from events.book import Book
from events.messages import Site
from events.runs import next_turn
from events.stored import Run, RunInstructed, RunStarted, SessionContinued
from events.wire import commands as wire
from events.wire.sessions import listed_sessions, session_of

Order = (
    wire.StartSession
    | wire.SendInstruction
    | wire.StopSession
    | wire.GetStatus
    | wire.ContinueSession
)

_STORED_UNITS = 2000
_NAME_UNITS = 120
_MAX_WAITING = 16  # Instructions that the agent has yet to take.


class RunOrders:
    def __init__(
        self,
        book: Book,
        turns: Turns,
        sites: Sites,
        waiters: Waiters,
        agent_messages: AgentMessages,
        clock: Clock,
    ) -> None:
        self._book = book
        self._turns = turns
        self._sites = sites
        self._waiters = waiters
        self._agent_messages = agent_messages
        self._clock = clock

    def has_obeyed(self, order: wire.Body) -> bool:
        """Whether the log shows it carried out, perhaps by an earlier bridge."""
        if isinstance(order, wire.ContinueSession):
            return order.payload.run_id in self._book.runs
        if not isinstance(order, wire.StartSession | wire.SendInstruction):
            return False
        run = self._book.runs.get(order.payload.session_id)
        return run is not None and (
            isinstance(order, wire.StartSession) or _mark_of(order) in run.orders
        )

    async def carry_out(self, order: Order) -> object:
        """The ack's result. Raises Rejected or Failed."""
        if isinstance(order, wire.StopSession):
            return await self._stop(order)
        if isinstance(order, wire.GetStatus):
            if order.payload.session_id is UNSET:
                return {"sessions": listed_sessions(self._book)}
            run = self._known(order.payload.session_id, order)
            return {"sessions": [session_of(run, self._book)]}
        async with self._turns.lock:
            if isinstance(order, wire.StartSession):
                return await self._start(order)
            if isinstance(order, wire.ContinueSession):
                return await self._continue(order.payload)
            delivered = await self._instruct(order)
        asked = order.payload
        return {"sessionId": asked.session_id, "mode": asked.mode, "delivered": delivered}

    async def _start(self, order: wire.StartSession) -> object:
        new = order.payload
        if known := self._book.runs.get(new.session_id):
            if (known.start.project_id, known.start.provider) != (new.project_id, new.provider):
                raise Failed("invalid_payload", "That session id belongs to another run.")
            return session_of(known, self._book)
        site = await self._site(new.project_id, order)
        self._check(new)
        excerpts = excerpts_for(site)
        start = RunStarted(
            session_id=new.session_id,
            at_ms=self._clock.now().wall_ms,
            provider=new.provider,
            project_id=new.project_id,
            project=site.project.display_name,
            instruction=excerpts.of(new.instruction, _STORED_UNITS),
            read_only=new.read_only,
            display_name=excerpts.of(new.display_name, _NAME_UNITS) if new.display_name else None,
        )
        await self._begin(self._turn(start, site, None), start, new.instruction)
        return session_of(self._book.runs[new.session_id], self._book)

    async def _continue(self, wanted: wire.Continuation) -> object:
        """The result is the copy's session, or else says whose own thread took the message."""
        if known := self._book.runs.get(wanted.run_id):
            return {"copy": session_of(known, self._book)}
        self._check(wanted)
        finished = self._agent_messages.finished
        ended, site = await session_for(wanted, finished, self._sites)
        send, turns = ended.resumable.send, self._turns
        # The person's own thread needs no program on the PATH, and no place among the runs.
        if objection := turns.bar() if send else turns.objection(ended.provider, site, False):
            raise Failed("provider_error", objection)
        shown = excerpts_for(site).of(wanted.instruction, _STORED_UNITS)
        if send:
            await self._turns.note(
                SessionContinued(ended.session_id, ended.provider, wanted.project_id, shown)
            )
            if objection := turns.bar():  # It may have come while that was written.
                raise Failed("provider_error", objection)
            try:
                await send(wanted.instruction)
            except CannotContinue as cause:
                raise Failed("provider_error", str(cause)) from None
            return {"sessionId": ended.session_id, "provider": ended.provider}
        start = RunStarted(
            session_id=wanted.run_id,
            at_ms=self._clock.now().wall_ms,
            provider=ended.provider,
            project_id=wanted.project_id,
            project=site.project.display_name,
            instruction=shown,
            copy_of=ended.session_id,
            folder=ended.folder,
        )
        turn = self._turn(start, site, None)
        turn.copied_from = ended.resumable.conversation
        await self._begin(turn, start, wanted.instruction)
        finished.forget(ended.session_id)  # From here on, a message is for the copy.
        return {"copy": session_of(self._book.runs[wanted.run_id], self._book)}

    async def _instruct(self, order: wire.SendInstruction) -> str:
        asked = order.payload
        run = self._known(asked.session_id, order)
        joins = "queued" if asked.mode == "queue" else "steered"
        if self.has_obeyed(order):
            return joins if run.ending is None else "new_turn"
        self._check(asked)
        if turn := self._turns.at_work.get(asked.session_id):
            if turn.stopped_because:
                raise Failed("provider_error", "That run is being stopped. Try again in a moment.")
            if len(turn.unsent) + len(turn.queued) >= _MAX_WAITING:
                raise Failed("provider_error", "Too many messages are waiting for that run.")
            await self._turns.record(self._instructed(order, run, turn))
            self._require_recorded(order)
            (turn.queued if joins == "queued" else turn.unsent).append(asked.instruction)
            turn.instructed.notify()
            return joins
        if run.start.copy_of and run.conversation is None:  # It would begin from nothing.
            raise Failed("provider_error", "That copy never began, so it cannot go on.")
        site = await self._site(run.start.project_id, order, run.start.folder)
        turn = self._turn(run.start, site, run.conversation)
        await self._begin(turn, self._instructed(order, run, turn), asked.instruction)
        return "new_turn"

    async def _stop(self, order: wire.StopSession) -> object:
        session_id = order.payload.session_id
        async with self._turns.lock:  # So that it cannot overtake its own start.
            self._known(session_id, order)
            if turn := self._turns.at_work.get(session_id):
                turn.stop("You stopped it.")
        if turn:
            await turn.ended.wait()
        return {"sessionId": session_id}

    async def _begin(self, turn: Turn, event: RunStarted | RunInstructed, text: str) -> None:
        if objection := self._turns.objection(turn.provider, turn.site, turn.read_only):
            raise Failed("provider_error", objection)
        await self._turns.record(event)
        run = self._book.runs.get(turn.session_id)
        if run is None or run.ending:
            raise _not_recorded()
        turn.excerpts.of(text, _STORED_UNITS)  # So that it knows the instruction's secrets.
        turn.unsent.append(text)
        self._turns.begin(turn)
        if run.start.project_id not in self._book.projects:
            self._turns.project_removed(run.start.project_id)

    def _turn(self, start: RunStarted, site: Site, conversation: str | None) -> Turn:
        return Turn(
            start.session_id,
            start.provider,
            site,
            start.read_only,
            conversation,
            excerpts_for(site),
            self._waiters,
            self._turns.opened,
            self._agent_messages.progress,
            folder=start.folder,
        )

    def _instructed(self, order: wire.SendInstruction, run: Run, turn: Turn) -> RunInstructed:
        shown = turn.excerpts.of(order.payload.instruction, _STORED_UNITS)
        now = self._clock.now().wall_ms
        return RunInstructed(turn.session_id, now, next_turn(run), shown, _mark_of(order))

    def _require_recorded(self, order: wire.SendInstruction) -> None:
        if not self.has_obeyed(order):
            raise _not_recorded()

    async def _site(self, project_id: str, order: Order, folder: str | None = None) -> Site:
        """A copy stays where its session ran, which may be a worktree."""
        found = await self._sites.find("" if folder else project_id, folder or "")
        if found.error:
            raise Failed("provider_error", found.error)
        if found.site is None or found.site.project.project_id != project_id:
            raise Rejected("unknown_project", order.command_id)
        return found.site

    def _known(self, session_id: str, order: Order) -> Run:
        if session_id not in self._book.runs:
            raise Rejected("unknown_session", order.command_id)
        return self._book.runs[session_id]

    def _check(self, asked: wire.NewSession | wire.FollowUp | wire.Continuation) -> None:
        if self._turns.agents is None:
            raise Failed("capability_unsupported", "This bridge does not start agents.")
        if not isinstance(asked, wire.Continuation) and asked.attachments:
            raise Failed("capability_unsupported", "Pagr cannot pass attachments to an agent.")
        if not asked.instruction.strip():
            raise Failed("invalid_payload", "The instruction is empty.")


def _mark_of(order: wire.SendInstruction) -> str:
    """The same for every resend, and safe to store whatever the gateway put in its key."""
    return hashlib.sha256(order.idempotency_key.encode()).hexdigest()[:16]


def _not_recorded() -> Failed:
    return Failed("provider_error", "Pagr is stopping, or the project has just been removed.")
