"""The threads of one app-server, as one connection sees them.

Pagr joins a thread only once it waits for an answer, and leaves when it is idle again, because a
subscriber hears everything and keeps the thread loaded.
"""

from contextlib import suppress
from dataclasses import dataclass, field

import structlog
import trio
from msgspec import Raw

from events.base import Value
from pagr.agents.codex import items
from pagr.agents.codex.at_work import ActiveThreads
from pagr.agents.codex.items import Item, ItemOutcome, RunningItem
from pagr.agents.codex.modes import ThreadSettings
from pagr.agents.codex.questions import id_prefix, question_in
from pagr.agents.codex.rpc import CallFailed, Client, RequestId, RpcMessage
from pagr.agents.codex.wait import Route
from pagr.agents.codex.waits import Waits

# The bulk of a thread's traffic.
UNWANTED = (
    "item/agentMessage/delta",
    "item/commandExecution/outputDelta",
    "item/fileChange/outputDelta",
    "item/fileChange/patchUpdated",
    "item/plan/delta",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/textDelta",
    "thread/tokenUsage/updated",
    "turn/diff/updated",
)
MAX_THREADS = 1000
MAX_SUBJECTS = 100  # For each thread.

_WAITING = frozenset({"waitingOnApproval", "waitingOnUserInput"})
_JOIN_PAUSES = (0.2, 1, 5, 0)
_RUNNING_TURN = {"initialTurnsPage": {"limit": 1, "itemsView": "full"}}

log = structlog.get_logger()


class _Status(Value, frozen=True):
    type: str = ""
    active_flags: tuple[str, ...] = ()


class _Turn(Value, frozen=True):
    id: str = ""
    status: str = ""


class _FullTurn(Value, frozen=True):
    items: tuple[Item, ...] = ()


class _Page(Value, frozen=True):
    data: tuple[_FullTurn, ...] = ()


class _Summary(Value, frozen=True):
    cwd: str
    session_id: str | None = None
    ephemeral: bool = False
    status: _Status = _Status()


class _Described(Value, frozen=True):
    thread: _Summary
    cwd: str | None = None  # Where it runs now, if it was resumed in another folder.
    initial_turns_page: _Page | None = None


class _Loaded(Value, frozen=True):
    data: tuple[str, ...]


class _Settings(Value, frozen=True):
    cwd: str | None = None


class _About(Value, frozen=True):
    thread_id: str | None = None


class _Notice(Value, frozen=True):
    thread_id: str
    status: _Status = _Status()
    turn: _Turn = _Turn()
    item: Item = Item("")
    item_id: str | None = None
    request_id: RequestId | None = None
    stdin: str = ""
    thread_settings: _Settings = _Settings()


@dataclass
class _Thread:
    folder: str | None = None  # None until it is joined.
    session: str = ""
    joining: bool = False
    idle: bool = False
    subjects: dict[str, RunningItem] = field(default_factory=dict)

    def note(self, item: Item) -> None:
        if len(self.subjects) < MAX_SUBJECTS and (subject := items.subject_of(item)):
            self.subjects[item.id] = subject


class Threads:
    def __init__(
        self,
        client: Client,
        waits: Waits,
        nursery: trio.Nursery,
        oversized: set[str],
        active: ActiveThreads | None = None,
    ) -> None:
        """`oversized` outlives the connection: it holds the threads whose joining ended one."""
        self._client = client
        self._waits = waits
        self._nursery = nursery
        self._oversized = oversized
        self._active = active
        self._threads: dict[str, _Thread] = {}

    async def survey(self) -> None:
        """Join what was already at work: it may be waiting, or owe a receipt."""
        for thread_id in await self.loaded():
            with suppress(CallFailed):
                summary = await self._read(thread_id)
                self._note_status(thread_id, summary.status)
                if summary.status.type == "active" and not summary.ephemeral:
                    self._join(thread_id)

    async def can_join(self, thread_id: str) -> bool:
        """Whether this thread's requests will come over the socket. Raises `CallFailed`."""
        return thread_id in await self.loaded() and not (await self._read(thread_id)).ephemeral

    async def loaded(self) -> tuple[str, ...]:
        return (await self._client.call("thread/loaded/list", {}, _Loaded)).data

    async def settings(self, thread_id: str) -> ThreadSettings:
        """Codex tells them only to whoever joins. Raises `CallFailed`."""
        params = {"threadId": thread_id, "excludeTurns": True}
        try:
            return await self._client.call("thread/resume", params, ThreadSettings)
        finally:
            self._nursery.start_soon(self._unsubscribe, thread_id)

    def hear(self, message: RpcMessage) -> None:
        if message.id is not None:
            self._hear_request(message, Route(self._client, message.id))
        elif handle := _HANDLERS.get(message.method):
            handle(self, message.read(_Notice))

    def leave_if_done(self, thread_id: str) -> None:
        thread = self._threads.get(thread_id)
        if thread and thread.idle and not thread.joining and not self._waits.of(thread_id):
            del self._threads[thread_id]
            self._nursery.start_soon(self._unsubscribe, thread_id)

    def _hear_request(self, request: RpcMessage, route: Route) -> None:
        thread_id = request.read(_About).thread_id
        if thread_id is None or (thread := self._thread(thread_id)) is None:
            return
        if thread.folder is None:
            self._join(thread_id)  # Codex subscribed us by itself. Joining replays the request.
        elif question := question_in(request, thread.subjects.values()):
            self._waits.take(question, route, thread_id, thread.session, thread.folder)

    def _note_status(self, thread_id: str, status: _Status) -> None:
        if self._active and status.type != "active":
            self._active.note(thread_id, "over")
        elif self._active:
            is_waiting = _WAITING.intersection(status.active_flags)
            self._active.note(thread_id, "paused" if is_waiting else "working")

    def _status_changed(self, notice: _Notice) -> None:
        self._note_status(notice.thread_id, notice.status)
        if _WAITING.intersection(notice.status.active_flags):
            self._join(notice.thread_id)
        if notice.status.type == "notLoaded":
            self._waits.thread_unloaded(notice.thread_id)
        if thread := self._threads.get(notice.thread_id):
            thread.idle = notice.status.type != "active"
            self.leave_if_done(notice.thread_id)

    def _settings_updated(self, notice: _Notice) -> None:
        thread = self._threads.get(notice.thread_id)
        if thread and thread.folder and notice.thread_settings.cwd:
            thread.folder = notice.thread_settings.cwd

    def _item_started(self, notice: _Notice) -> None:
        if thread := self._thread(notice.thread_id):
            thread.note(notice.item)

    def _item_completed(self, notice: _Notice) -> None:
        item, outcome = notice.item, items.outcome_of(notice.item)
        if thread := self._threads.get(notice.thread_id):
            thread.subjects.pop(item.id, None)
        waits = [wait for wait in self._waits.of(notice.thread_id) if wait.item_id == item.id]
        for wait in waits:
            if wait.kind != "input":  # Its item is the process, whose end says nothing of it.
                wait.item_ended(outcome)
        if not waits and item.type == "commandExecution" and outcome and outcome.receipt:
            prefix = id_prefix(notice.thread_id, item.id, "command")
            self._waits.ran_unwatched(prefix, outcome.receipt)

    def _input_sent(self, notice: _Notice) -> None:
        for wait in self._waits.of(notice.thread_id):
            if (
                notice.stdin
                and wait.resolved
                and (wait.kind, wait.item_id) == ("input", notice.item_id)
            ):
                wait.item_ended(ItemOutcome("allow"))

    def _request_resolved(self, notice: _Notice) -> None:
        for wait in self._waits.of(notice.thread_id):
            if wait.route == (self._client, notice.request_id):
                wait.resolve()

    def _turn_completed(self, notice: _Notice) -> None:
        if thread := self._threads.get(notice.thread_id):
            thread.subjects.clear()
        for wait in self._waits.of(notice.thread_id):
            if wait.turn_id == notice.turn.id:
                wait.turn_ended(notice.turn.status == "interrupted")

    def _thread(self, thread_id: str) -> _Thread | None:
        if thread_id not in self._threads and len(self._threads) < MAX_THREADS:
            self._threads[thread_id] = _Thread()
        return self._threads.get(thread_id)

    def _join(self, thread_id: str) -> None:
        thread = self._thread(thread_id)
        if thread and thread.folder is None and not thread.joining:
            thread.joining = True
            self._nursery.start_soon(self._resume, thread_id, thread)

    async def _resume(self, thread_id: str, thread: _Thread) -> None:
        def joined(reply: _Described) -> None:
            thread.folder = reply.cwd or reply.thread.cwd
            thread.session = reply.thread.session_id or thread_id
            thread.idle = reply.thread.status.type != "active"
            for turn in (reply.initial_turns_page or _Page()).data:
                for item in turn.items:
                    thread.note(item)

        page = {} if thread_id in self._oversized else _RUNNING_TURN
        params = {"threadId": thread_id, "excludeTurns": True, **page}
        self._oversized.add(thread_id)
        for pause in _JOIN_PAUSES:
            try:
                await self._client.call("thread/resume", params, _Described, joined)
                break
            except CallFailed as cause:
                log.info("could not join a Codex thread", cause=str(cause))
            await trio.sleep(pause)
            if thread.idle:
                break
        self._oversized.discard(thread_id)
        thread.joining = False
        self.leave_if_done(thread_id)

    async def _unsubscribe(self, thread_id: str) -> None:
        if thread_id not in self._threads:  # Or it has begun to wait again since.
            with suppress(CallFailed):
                await self._client.call("thread/unsubscribe", {"threadId": thread_id}, Raw)

    async def _read(self, thread_id: str) -> _Summary:
        return (await self._client.call("thread/read", {"threadId": thread_id}, _Described)).thread


_HANDLERS = {
    "thread/status/changed": Threads._status_changed,
    "thread/settings/updated": Threads._settings_updated,
    "item/started": Threads._item_started,
    "item/completed": Threads._item_completed,
    "item/commandExecution/terminalInteraction": Threads._input_sent,
    "serverRequest/resolved": Threads._request_resolved,
    "turn/completed": Threads._turn_completed,
}
