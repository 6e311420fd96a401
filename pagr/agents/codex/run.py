"""One turn of Codex, on an app-server of its own."""

from typing import Any

import msgspec
import structlog
import trio
from msgspec import Raw

from actors.transport.port import Answer, Turn, TurnEnd
from actors.wakeup import Wakeup
from events.base import Value
from pagr.agents import inputs
from pagr.agents.codex import items, user_input
from pagr.agents.codex import run_settings as settings
from pagr.agents.codex.questions import question_in, reply_to
from pagr.agents.codex.rpc import CallFailed, Client, RequestId, RpcMessage
from pagr.agents.codex.threads import MAX_SUBJECTS, UNWANTED
from pagr.agents.runs.driving import drive
from pagr.agents.runs.process import AgentProcess, RunFailed
from pagr.agents.runs.requests import MAX_OPEN_REQUESTS, Requests

CALL_SECONDS = 60  # Opening a thread may wait for the owner's MCP servers.

_REFUSALS: dict[str, dict[str, object]] = {
    "item/permissions/requestApproval": {"permissions": {}},
    "mcpServer/elicitation/request": {"action": "decline"},
    user_input.METHOD: {"answers": {}},
}
# Codex takes a reply that it cannot read for a refusal too.
_DECLINE: dict[str, object] = {"decision": "decline"}

log = structlog.get_logger()


class _Error(Value, frozen=True):
    message: str = ""
    codex_error_info: Any = None


class _Turn(Value, frozen=True):
    id: str = ""
    status: str = ""
    error: _Error | None = None


class _Item(items.Item, frozen=True):
    text: Any = None


class _Notice(Value, frozen=True):
    thread_id: str = ""
    turn: _Turn = _Turn()
    item: _Item = _Item("")
    request_id: RequestId | None = None


async def work(program: str, turn: Turn, input_key: bytes) -> TurnEnd:
    async def follow(process: AgentProcess, requests: Requests) -> TurnEnd:
        return await _Thread(turn, process, requests, input_key).follow()

    return await drive(turn, "Codex", settings.server_command(program, turn.site.root), {}, follow)


class _Thread:
    def __init__(
        self, turn: Turn, process: AgentProcess, requests: Requests, input_key: bytes
    ) -> None:
        self._turn = turn
        self._process = process
        self._requests = requests
        self._input_key = input_key
        self._client = Client(process, CALL_SECONDS)
        self._subjects: dict[tuple[str, str], items.RunningItem] = {}
        self._asking, self._asked = trio.open_memory_channel[RpcMessage](MAX_OPEN_REQUESTS)
        self._turn_id = ""
        self._end: TurnEnd | None = None
        self._words = ""
        self._changed: Wakeup = turn.instructed  # So that there is one thing to wait on.

    async def follow(self) -> TurnEnd:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._client.listen, self._hear)
            nursery.start_soon(self._take_requests)
            try:
                end = await self._converse(await self._open())
            except CallFailed as cause:
                end = TurnEnd("failed", f"Codex could not begin: {cause}. {cause.detail}")
            nursery.cancel_scope.cancel()
        return end

    async def _open(self) -> str:
        turn, call = self._turn, self._client.call
        await self._client.initialize(UNWANTED, "pagr")
        settings.check_account(await call("account/read", {}, settings.Account))
        where = {"cwd": turn.site.root, "includeLayers": True}
        settings.check_config(await call("config/read", where, settings.CodexConfig))
        wanted = settings.thread_settings(turn.site.root, turn.read_only)
        if turn.conversation:
            again = wanted | {"threadId": turn.conversation, "excludeTurns": True}
            opened = await call("thread/resume", again, settings.OpenedThread)
        else:
            opened = await call("thread/start", wanted, settings.OpenedThread)
        settings.check_thread(opened, wanted)
        turn.conversation = opened.thread.id
        return opened.thread.id

    async def _converse(self, thread_id: str) -> TurnEnd:
        turn = self._turn
        await self._say("turn/start", {"threadId": thread_id})
        await turn.on_opened(turn, thread_id)  # Only now is there something to resume.
        can_steer = True
        while self._end is None:
            if not (can_steer and turn.unsent and self._turn_id):
                await self._changed.wait()
                continue
            try:
                await self._say(
                    "turn/steer", {"threadId": thread_id, "expectedTurnId": self._turn_id}
                )
            except CallFailed:  # The turn is ending, so the instruction will begin the next.
                can_steer = False
        return self._end

    async def _say(self, method: str, params: dict[str, object]) -> None:
        """Only Codex's terminal gives "/", "!" and "@" a meaning."""
        unsent = self._turn.unsent
        text = {"input": [{"type": "text", "text": unsent[0]}]}
        await self._client.call(method, params | text, Raw, lambda _: unsent.popleft())

    def _hear(self, message: RpcMessage) -> None:
        if message.id is not None:
            try:
                self._asking.send_nowait(message)
            except trio.WouldBlock:
                raise RunFailed("Codex asked for more than Pagr can take at once.") from None
        elif handle := _HANDLERS.get(message.method):
            handle(self, message.read(_Notice))

    async def _take_requests(self) -> None:
        async for request in self._asked:
            if request.id is not None:
                await self._take(request, request.id)

    async def _take(self, request: RpcMessage, rpc_id: RequestId) -> None:
        refusal = _REFUSALS.get(request.method, _DECLINE)
        question = None
        try:
            thread_id = request.read(_Notice).thread_id
            subjects = [one for key, one in self._subjects.items() if key[0] == thread_id]
            question = question_in(request, subjects)
        except inputs.UnreadableInput as cause:
            log.warning("refused a request from Codex", cause=str(cause))
        if question is None:  # There is no terminal to leave it to.
            await self._client.reply(rpc_id, refusal)
            return
        replies = question.replies

        async def reply(answer: Answer) -> None:
            await self._client.reply(rpc_id, reply_to(answer, replies))

        # Input's item is the process, whose end says nothing of the input.
        call_id = question.item_id if question.kind != "input" else None
        digest = inputs.input_hash(self._input_key, question.digest)
        await self._requests.take(
            rpc_id,
            call_id,
            question.action,
            question.cwd,
            digest,
            reply,
            question.is_local,
            question.details,
        )

    def _turn_started(self, notice: _Notice) -> None:
        if notice.thread_id == self._turn.conversation:
            self._turn_id = notice.turn.id
            params = {"threadId": notice.thread_id, "turnId": notice.turn.id}
            interrupt = {"id": "stop", "method": "turn/interrupt", "params": params}
            self._process.farewell = msgspec.json.encode(interrupt)
            self._changed.notify()

    def _item_started(self, notice: _Notice) -> None:
        item = notice.item
        if len(self._subjects) < MAX_SUBJECTS and (subject := items.subject_of(item)):
            self._subjects[notice.thread_id, item.id] = subject
        if notice.thread_id == self._turn.conversation and item.status == "inProgress":
            self._turn.on_progress(self._turn, self._words)  # So that was not the closing message.
            self._words = ""

    def _item_completed(self, notice: _Notice) -> None:
        item = notice.item
        self._subjects.pop((notice.thread_id, item.id), None)
        if outcome := items.outcome_of(item):
            self._requests.ran(item.id, outcome.receipt)
        if notice.thread_id == self._turn.conversation and item.type == "agentMessage":
            self._words = item.text if isinstance(item.text, str) else ""

    def _request_resolved(self, notice: _Notice) -> None:
        self._requests.withdraw(notice.request_id)

    def _turn_completed(self, notice: _Notice) -> None:
        if notice.thread_id != self._turn.conversation:
            return
        error = notice.turn.error or _Error(f"Codex's turn was {notice.turn.status}.")
        if notice.turn.status == "completed":
            self._end = TurnEnd("completed", self._words)
        elif error.codex_error_info == "unauthorized":
            self._end = TurnEnd("failed", settings.SIGNED_OUT)
        else:
            self._end = TurnEnd("failed", error.message)
        self._process.farewell = None
        self._changed.notify()


_HANDLERS = {
    "turn/started": _Thread._turn_started,
    "item/started": _Thread._item_started,
    "item/completed": _Thread._item_completed,
    "serverRequest/resolved": _Thread._request_resolved,
    "turn/completed": _Thread._turn_completed,
}
