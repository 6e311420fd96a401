"""One turn of an ACP agent."""

import math
import posixpath
import tempfile
from typing import Any

import msgspec
import trio

from actors.bounded import Bounded
from actors.transport.port import Answer, Turn, TurnEnd
from actors.wakeup import Wakeup
from events.base import Receipt, Value
from pagr.agents import inputs
from pagr.agents.acp.agent import Particulars
from pagr.agents.acp.calls import ToolCall
from pagr.agents.acp.client import BAD_PARAMS, ENVELOPE, NO_SUCH_METHOD, Client
from pagr.agents.lines import Disconnected
from pagr.agents.rpc import CallFailed, RequestId, RpcMessage
from pagr.agents.runs.driving import drive, folder_of
from pagr.agents.runs.process import AgentProcess, RunFailed, start_agent
from pagr.agents.runs.requests import MAX_OPEN_REQUESTS, Requests
from pagr.system.faults import unwrapped

CALL_SECONDS = 120  # Opening a session may wait for the owner's MCP servers.
GREETING_SECONDS = 60

_INPUT_SECONDS = 20
_REPLAY_SECONDS = 1
_MOST_REPLAY_SECONDS = 30
_MOST_CALLS = 2 * MAX_OPEN_REQUESTS
_MOST_WORDS = 1 << 16
_CANCELLED = {"outcome": {"outcome": "cancelled"}}
_REASON_SIGNS = (" They said: ", " Their reason: ")
_UNFINISHED = {
    "max_tokens": "reached its limit of tokens",
    "max_turn_requests": "reached its limit of steps",
    "refusal": "refused to go on",
    "cancelled": "broke off its turn",
}


class _Choice(Value, frozen=True):
    option_id: str
    kind: str


class _Request(Value, frozen=True):
    tool_call: ToolCall
    options: list[_Choice]

    def outcome(self, kind: str) -> dict[str, dict[str, str]]:
        chosen = next((one.option_id for one in self.options if one.kind == kind), None)
        if chosen is None or sum(one.option_id == chosen for one in self.options) > 1:
            return _CANCELLED
        return {"outcome": {"outcome": "selected", "optionId": chosen}}


class _Notice(Value, frozen=True):
    update: dict[str, Any]
    session_id: str = ""


class _CallNotice(Value, frozen=True):
    update: ToolCall


class _Stop(Value, frozen=True):
    stop_reason: str


class AcpAgent(Particulars):
    """It is a `Driver`."""

    async def __call__(self, program: str, turn: Turn, input_key: bytes) -> TurnEnd:
        async def follow(process: AgentProcess, requests: Requests) -> TurnEnd:
            return await _Conversation(self, turn, process, requests, input_key).follow()

        arguments, variables = self.launch(folder_of(turn))
        return await drive(turn, self.title, [program, *arguments], variables, follow)

    async def fault_in_greeting(self, program: str) -> str | None:
        """Starts it in an empty folder, and opens no session."""
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                real = str(await trio.Path(folder).resolve())
                arguments, variables = self.launch(real)
                async with start_agent([program, *arguments], real, variables) as process:
                    return await self._greet(process)
        except* RunFailed as failures:
            cause = unwrapped(failures)
        return str(cause)

    async def _greet(self, process: AgentProcess) -> str | None:
        client, fault = Client(process, self, GREETING_SECONDS), None
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(client.listen)
                try:
                    await client.greet()
                except CallFailed as cause:
                    fault = client.explain(cause)
                nursery.cancel_scope.cancel()
        except* Disconnected:
            fault = await process.why_it_ended(self.title)
        return fault


class _Conversation:
    def __init__(
        self, agent: Particulars, turn: Turn, process: AgentProcess, requests: Requests, key: bytes
    ) -> None:
        self._agent = agent
        self._turn = turn
        self._process = process
        self._requests = requests
        self._input_key = key
        self._folder = folder_of(turn)
        self._client = Client(process, agent, CALL_SECONDS)
        self._calls = Bounded[str, ToolCall](_MOST_CALLS)
        self._asking, self._asked = trio.open_memory_channel[RpcMessage](MAX_OPEN_REQUESTS)
        self._noted = Wakeup()
        self._unanswered: set[RequestId] = set()
        self._reasons: set[str] = set()
        self._is_prompted = False
        self._replayed = 0
        self._words = ""
        self._notes: set[str] = set()

    async def follow(self) -> TurnEnd:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._client.listen, self._hear)
            nursery.start_soon(self._take_requests)
            try:
                end = await self._converse(await self._open())
            except CallFailed as cause:
                end = TurnEnd("failed", self._client.explain(cause))
            nursery.cancel_scope.cancel()
        return end

    async def _open(self) -> str:
        turn, earlier = self._turn, self._turn.conversation
        session = await self._client.open(self._folder, earlier)
        # Gemini goes on replaying a loaded conversation after it has said that it is done.
        heard = -1
        with trio.move_on_after(_MOST_REPLAY_SECONDS):
            while earlier and heard != self._replayed:
                heard = self._replayed
                await trio.sleep(_REPLAY_SECONDS)
        await turn.on_opened(turn, session)
        return session

    async def _converse(self, session: str) -> TurnEnd:
        """ACP cannot join a prompt that is at work, so what came meanwhile is the next one."""
        unsent = self._turn.unsent
        said: list[str] = []
        while unsent:
            text = unsent.popleft()
            if text.lstrip().startswith(("/", "$", "!")):  # Or it could be a command, like /yolo.
                text = f"The user says: {text}"
            self._words, self._is_prompted = "", True
            self._prepare_farewell()
            prompt = {"sessionId": session, "prompt": [{"type": "text", "text": text}]}
            stop = await self._client.call("session/prompt", prompt, _Stop, seconds=math.inf)
            self._is_prompted = False
            self._prepare_farewell()
            said.insert(0, self._words.strip())  # If it is cut, the newest stays.
            if stop.stop_reason != "end_turn":
                how = _UNFINISHED.get(stop.stop_reason, "stopped, and did not say why")
                return TurnEnd("failed", f"{self._agent.title} {how}.\n{said[0]}".rstrip())
        return TurnEnd("completed", "\n\n".join(filter(None, [*sorted(self._notes), *said])))

    def _prepare_farewell(self) -> None:
        cancel = {"method": "session/cancel", "params": {"sessionId": self._turn.conversation}}
        messages: list[dict[str, Any]] = [cancel] if self._is_prompted else []
        messages += [{"id": one, "result": _CANCELLED} for one in self._unanswered]
        self._process.farewell = b"\n".join(msgspec.json.encode(ENVELOPE | m) for m in messages)

    def _hear(self, message: RpcMessage) -> None:
        if message.id is not None:
            try:
                self._asking.send_nowait(message)
            except trio.WouldBlock:
                title = self._agent.title
                raise RunFailed(f"{title} asked for more than Pagr can take at once.") from None
        elif not self._is_prompted:
            self._replayed += 1
        elif message.method == "session/update":
            notice = message.read(_Notice)
            is_own = notice.session_id == self._turn.conversation
            match notice.update:
                case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}}:
                    if is_own and len(self._words) < _MOST_WORDS:
                        self._words += text
                case {"sessionUpdate": "tool_call" | "tool_call_update" as kind}:
                    call = message.read(_CallNotice).update
                    self._note(call, kind == "tool_call", notice.update.get("rawOutput"))

    def _note(self, news: ToolCall, is_new: bool, output: Any) -> None:
        call_id = news.tool_call_id
        call = news if is_new else self._with_earlier(news)
        self._calls[call_id] = call
        self._noted.notify()
        if is_new or news.status == "completed":  # So that was not the closing message.
            self._turn.on_progress(self._turn, self._words)
            self._words = ""
        if news.status in ("completed", "failed"):
            self._calls[call_id] = ToolCall(call_id)  # What it held may be large.
            self._requests.ran(call_id, self._receipt(call, output))

    def _with_earlier(self, news: ToolCall) -> ToolCall:
        earlier = self._calls.get(news.tool_call_id)
        return earlier.updated(news) if earlier else news

    def _receipt(self, call: ToolCall, output: Any) -> Receipt | None:
        """A command is "completed" whatever its exit code, so without one nothing is known."""
        code = self._agent.exit_code(output)
        if code is not None and abs(code) < 1 << 31:
            return Receipt("failed", code) if code else Receipt("succeeded")
        if call.status == "failed":
            return Receipt("failed")
        return None if call.kind in ("execute", None) else Receipt("succeeded")

    async def _take_requests(self) -> None:
        async for message in self._asked:
            if message.id is None:
                continue
            if message.method != "session/request_permission":
                await self._client.refuse(message.id, NO_SUCH_METHOD, "Method not found")
                continue
            try:
                await self._take(message.read(_Request), message.id)
            except inputs.UnreadableInput:
                self._notes.add("Pagr refused a request that it could not read.")
                await self._client.refuse(message.id, BAD_PARAMS, "Invalid params")

    async def _take(self, request: _Request, rpc_id: RequestId) -> None:
        if request.outcome("allow_once") is _CANCELLED:
            self._notes.add("Pagr refused a request that could not be allowed just once.")
            await self._client.reply(rpc_id, request.outcome("reject_once"))
            return

        async def reply(answer: Answer) -> None:
            self._pass_on_reason(answer)
            kind = "allow_once" if answer.decision == "allow" else "reject_once"
            await self._client.reply(rpc_id, request.outcome(kind))
            self._unanswered.discard(rpc_id)
            self._prepare_farewell()

        self._unanswered.add(rpc_id)
        self._prepare_farewell()
        is_whole = await self._has_input(request.tool_call.tool_call_id)
        call = self._with_earlier(request.tool_call)
        self._calls[call.tool_call_id] = self._calls.get(call.tool_call_id, call)
        action, is_certain, details, folder = self._agent.describe(call)
        await self._requests.take(
            rpc_id,
            call.tool_call_id,
            action,
            posixpath.join(self._folder, folder) if folder else self._folder,
            inputs.input_hash(self._input_key, call),
            reply,
            details=details,
            is_certain=is_certain and is_whole,
        )

    async def _has_input(self, call_id: str) -> bool:
        def has_begun() -> bool:
            return call_id in self._calls and self._calls[call_id].status == "in_progress"

        if not self._agent.input_comes_late:
            return True
        with trio.move_on_after(_INPUT_SECONDS):
            await self._noted.until(has_begun)
        return has_begun()

    def _pass_on_reason(self, answer: Answer) -> None:
        """A refusal carries no words, so they follow it. Only once, or a rule's could loop."""
        words = answer.message
        if any(sign in words for sign in _REASON_SIGNS) and words not in self._reasons:
            self._reasons.add(words)
            self._turn.unsent.append(f"One of your requests was refused. {words}")
