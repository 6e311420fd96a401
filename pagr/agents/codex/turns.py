"""Reading a thread's newest turn, and starting the next, without joining the thread."""

from collections.abc import Mapping
from typing import Any

from msgspec import Raw, Struct

from actors.bounded import Bounded
from events.base import Value
from pagr.agents.codex.rpc import CallFailed, Client

_LAST_ITEMS = 10  # A plan is in a turn's last response, beside some words and reasoning.
_REMEMBERED_TURNS = 1000


class Status(Value, frozen=True):
    type: str = ""


class ThreadSummary(Value, frozen=True):
    cwd: str
    ephemeral: bool = False
    parent_thread_id: str | None = None
    preview: str | None = None
    status: Status = Status()


class _Described(Value, frozen=True):
    thread: ThreadSummary


class _Item(Value, frozen=True):
    type: str
    text: Any = None


class StoredTurn(Value, frozen=True):
    id: str
    status: str
    items: tuple[_Item, ...] = ()

    def last(self, kind: str) -> str | None:
        texts = [item.text for item in self.items if item.type == kind]
        return texts[-1] if texts and isinstance(texts[-1], str) else None


class _Turns(Value, frozen=True):
    data: tuple[StoredTurn, ...] = ()


class _Entry(Value, frozen=True):
    item: _Item


class _Items(Value, frozen=True):
    data: tuple[_Entry, ...]


class _Effort(Struct):
    model_reasoning_effort: str | None = None


class _Config(Struct):
    config: _Effort


class ThreadTurns:
    """Each method raises `CallFailed` or `Disconnected`."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._followed = Bounded[str, None](_REMEMBERED_TURNS)

    async def summary(self, thread_id: str) -> ThreadSummary:
        return (await self._client.call("thread/read", {"threadId": thread_id}, _Described)).thread

    async def newest(self, thread_id: str, view: str = "summary") -> StoredTurn | None:
        params = {"threadId": thread_id, "limit": 1, "itemsView": view}
        return next(iter((await self._client.call("thread/turns/list", params, _Turns)).data), None)

    async def plan_of(self, thread_id: str, turn_id: str) -> str | None:
        """A turn's summary leaves its plan out, and the whole turn can be very large."""
        last = {"turnId": turn_id, "limit": _LAST_ITEMS, "sortDirection": "desc"}
        try:
            page = await self._client.call(
                "thread/items/list", {"threadId": thread_id, **last}, _Items
            )
        except CallFailed:  # Not every thread's history can be read by the item.
            turn = await self.newest(thread_id, "full")
            return turn.last("plan") if turn and turn.id == turn_id else None
        return StoredTurn(turn_id, "", tuple(one.item for one in page.data[::-1])).last("plan")

    async def usual_effort(self, folder: str) -> str | None:
        """The person's own. Plan mode has put another in its place on the thread."""
        reply = await self._client.call("config/read", {"cwd": folder}, _Config)
        return reply.config.model_reasoning_effort

    async def stands_at(self, thread_id: str, turn_id: str) -> bool:
        """Whether the thread is loaded and idle, and has had no turn since this one."""
        if turn_id in self._followed:  # Codex accepts a turn a moment before it shows it.
            return False
        turn = await self.newest(thread_id, "notLoaded")
        if turn is None or turn.id != turn_id:
            return False
        return (await self.summary(thread_id)).status.type == "idle"

    async def follow(
        self, thread_id: str, turn_id: str, text: str, settings: Mapping[str, object] | None = None
    ) -> bool:
        """Start the turn after this one. False, with nothing sent, if the thread has moved on."""
        if not await self.stands_at(thread_id, turn_id) or turn_id in self._followed:
            return False
        self._followed[turn_id] = None
        params = {"threadId": thread_id, "input": [{"type": "text", "text": text}]}
        try:
            await self._client.call("turn/start", {**params, **(settings or {})}, Raw)
        except CallFailed as cause:
            if cause.detail:  # It was refused, so no turn began.
                self._followed.pop(turn_id, None)
            raise
        return True
