"""Every socket request that Pagr is following. They outlive the connection that brought them."""

from collections.abc import Callable

import structlog
import trio

from actors.transport.desk import Desk
from events.base import Receipt
from events.book import Book
from events.decide import MAX_OPEN_APPROVALS
from events.messages import Ask, Asker
from pagr.agents import inputs
from pagr.agents.codex.questions import Question
from pagr.agents.codex.rpc import Client
from pagr.agents.codex.wait import Route, Wait

MAX_WAITS = 2 * MAX_OPEN_APPROVALS  # Half may be waiting only for a receipt.

log = structlog.get_logger()


class Waits:
    def __init__(self, desk: Desk, book: Book, input_key: bytes, nursery: trio.Nursery) -> None:
        self._desk = desk
        self._book = book
        self._input_key = input_key
        self._nursery = nursery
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
        self, question: Question, route: Route, thread_id: str, session: str, folder: str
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
        wait = self._waits[asker.request_id] = Wait(self._desk, thread_id, question, route)
        # In a list that the task empties: a command can be large, and the wait can be long.
        self._nursery.start_soon(
            self._run, wait, [Ask(asker, question.action, folder, question.cwd)]
        )

    def ran_unwatched(self, id_prefix: str, receipt: Receipt) -> None:
        """For an item that was allowed before the bridge restarted."""
        for approval in reversed(self._book.recent.values()):
            request = approval.request
            if request.provider_request_id.startswith(id_prefix):
                self._desk.ran_before_restart(request.session_id, request.input_hash, receipt)
                return

    async def _run(self, wait: Wait, asks: list[Ask]) -> None:
        request_id = asks[0].asker.request_id
        try:
            await wait.run(await self._desk.ask(asks.pop(), self._was_taken(request_id)))
        except Exception:
            log.exception("a Codex request failed")
        finally:
            del self._waits[request_id]
        if wait.route:
            self._on_done[wait.route.client](wait.thread_id)

    def _was_taken(self, request_id: str) -> bool:
        """Codex replays a request until somebody answers it, even one that has closed here."""
        approvals = (*self._book.open.values(), *self._book.recent.values())
        return any(approval.request.provider_request_id == request_id for approval in approvals)
