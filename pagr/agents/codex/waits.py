"""Every socket request that Pagr is following. They outlive the connection that brought them."""

from collections.abc import Awaitable, Callable

import structlog
import trio

from actors.transport.port import Details, RequestHistory, Waiter, WaitingPort
from events.base import Receipt
from events.decide import MAX_OPEN_APPROVALS
from events.messages import Ask, Asker
from pagr.agents import inputs
from pagr.agents.codex.plans import Plans
from pagr.agents.codex.questions import CodexRequest
from pagr.agents.codex.rpc import Client
from pagr.agents.codex.wait import Route, Wait

MAX_WAITS = 2 * MAX_OPEN_APPROVALS  # Half may be waiting only for a receipt.

log = structlog.get_logger()


class Waits:
    def __init__(
        self,
        waiters: WaitingPort,
        book: RequestHistory,
        input_key: bytes,
        nursery: trio.Nursery,
        end_session: Callable[[str], Awaitable[None]] | None = None,
    ) -> None:
        self._waiters = waiters
        self._history = RequestHistory.of(book)
        self._input_key = input_key
        self._nursery = nursery
        self._end_session = end_session
        self.plans = Plans(waiters, self._history, input_key)
        self._waits: dict[str, Wait] = {}
        self._on_done: dict[Client, Callable[[str], None]] = {}

    def attach(self, client: Client, on_done: Callable[[str], None]) -> None:
        """`on_done` gets the thread's id whenever one of this connection's waits ends."""
        self._on_done[client] = on_done

    def detach(self, client: Client) -> None:
        del self._on_done[client]
        for wait in self._waits.values():
            if wait.route and wait.route.client is client:
                wait.reroute(None)

    def of(self, thread_id: str) -> list[Wait]:
        return [wait for wait in self._waits.values() if wait.thread_id == thread_id]

    def take(
        self, question: CodexRequest, route: Route, thread_id: str, session: str, folder: str
    ) -> None:
        if replayed := self._waits.get(question.request_id):
            replayed.reroute(route)
            return
        if len(self._waits) >= MAX_WAITS:
            log.warning("request left to the terminal", cause="too many are open")
            return
        for earlier in self.of(thread_id):
            if earlier.resolved and (earlier.item_id, earlier.kind) == (
                question.item_id,
                question.kind,
            ):
                earlier.item_ended(None)  # The item asks again, so its end is about this request.
        asker = Asker(
            provider="codex",
            session_id=inputs.session_id("codex", session),
            request_id=question.request_id,
            input_hash=inputs.input_hash(self._input_key, question.digest),
            dialog="open",
            smart_allowed=question.is_local,  # The classifier sees only this machine's files.
        )
        wait = self._waits[asker.request_id] = Wait(self._waiters, thread_id, question, route)
        # In a list that the task empties: a command can be large, and the wait can be long.
        asks = [(Ask(asker, question.action, folder, question.cwd), question.details)]
        self._nursery.start_soon(self._run, wait, asks)

    def thread_unloaded(self, thread_id: str) -> None:
        """A session has its first thread's id, so a subagent's thread ends none."""
        for wait in self.of(thread_id):
            wait.item_ended(None)
        if self._end_session:
            self._nursery.start_soon(self._end_session, inputs.session_id("codex", thread_id))

    def ran_unwatched(self, id_prefix: str, receipt: Receipt) -> None:
        """For an item that was allowed before the bridge restarted."""
        if request := self._history.last_closed(id_prefix):
            self._waiters.ran_before_restart(request.session_id, request.input_hash, receipt)

    async def _ask(self, ask: Ask, details: Details, returning: bool) -> Waiter:
        return await self._waiters.ask(ask, returning, details)

    async def _run(self, wait: Wait, asks: list[tuple[Ask, Details]]) -> None:
        request_id = asks[0][0].asker.request_id
        # Codex replays a request until somebody answers it, even one that has closed here.
        returning = self._history.was_taken(request_id)
        try:
            await wait.run(await self._ask(*asks.pop(), returning))
        except Exception:
            log.exception("a Codex request failed")
        finally:
            del self._waits[request_id]
        if wait.route:
            self._on_done[wait.route.client](wait.thread_id)
