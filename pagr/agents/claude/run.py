"""One turn of Claude Code, over its stdio control protocol."""

import os
import uuid
from functools import partial

import msgspec
import structlog
import trio

from actors.transport.port import Answer, Turn, TurnEnd, fault_answer
from pagr.agents import inputs
from pagr.agents.claude import stream
from pagr.agents.claude.edits import described
from pagr.agents.claude.inquiries import Asked
from pagr.agents.claude.payloads import QUESTIONS, ToolCall
from pagr.agents.runs.driving import drive, folder_of
from pagr.agents.runs.process import AgentProcess, RunFailed
from pagr.agents.runs.requests import Requests

START_SECONDS = 120  # It may first wait for the owner's MCP servers.
_ECHO_SECONDS = 30

_BRIEFING = (
    "The user started this run by text message. They see only permission requests, what you ask"
    " with AskUserQuestion, and your closing message, so keep those short. The project's CLAUDE.md"
    " has not been loaded: read it first, if there is one."
)
_OPTIONS = (
    *("--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"),
    "--replay-user-messages",
    "--permission-prompt-tool=stdio",
    "--permission-mode=default",
    "--setting-sources=user",  # Not the repository's rules, hooks, agents or MCP servers.
    "--disable-slash-commands",  # A skill can bring allow rules of its own.
    # Plan mode leaves commands to Claude's own judgement, and a worktree moves where they run.
    "--disallowed-tools=EnterPlanMode,EnterWorktree",
    f"--append-system-prompt={_BRIEFING}",
)
_READ_ONLY_OPTIONS = (
    "--tools=Read,Glob,Grep,WebFetch,WebSearch,AskUserQuestion",
    "--strict-mcp-config",
)
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # The process ends with the turn.
    # A request does not say where its command will run, so each must begin where the run did.
    "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1",
}
_INTERRUPT = b'{"type":"control_request","request_id":"stop","request":{"subtype":"interrupt"}}'
_SIGNED_OUT = "Claude Code is signed out. Run `claude` on that machine, and sign in."
_UNREADABLE = Answer(
    "deny", "Pagr cannot show this to the user. Put it in your closing message, which they read."
)

log = structlog.get_logger()


async def work(program: str, turn: Turn, input_key: bytes) -> TurnEnd:
    resuming = turn.conversation is not None
    turn.conversation = turn.conversation or str(uuid.uuid4())
    command = [program, *_OPTIONS, *_READ_ONLY_OPTIONS * turn.read_only]
    if turn.copied_from and not resuming:
        # The copy's id is chosen here, so that even its first hook is known for a started run's.
        command += [f"--resume={turn.copied_from}", "--fork-session"]
    command.append(f"--{'resume' if resuming else 'session-id'}={turn.conversation}")

    async def follow(process: AgentProcess, requests: Requests) -> TurnEnd:
        return await _Conversation(turn, process, requests, input_key).follow()

    return await drive(turn, "Claude Code", command, _VARIABLES, follow)


class _Conversation:
    def __init__(
        self, turn: Turn, process: AgentProcess, requests: Requests, input_key: bytes
    ) -> None:
        self._turn = turn
        self._process = process
        self._requests = requests
        self._input_key = input_key
        self._folder = folder_of(turn)
        self._unheard: set[str] = set()  # Instructions that were sent, and not yet echoed.
        self._patience = trio.move_on_after(START_SECONDS)
        self._opened = False
        self._signed_out = False
        self._interim = ""
        self._said = ""

    async def follow(self) -> TurnEnd:
        end = None
        self._process.farewell = _INTERRUPT
        with self._patience:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._instruct)
                while end is None:
                    end = await self._hear(await self._process.receive())
                nursery.cancel_scope.cancel()
            self._process.farewell = None
        if end is None and self._opened:
            return TurnEnd("completed", f"{self._said}\n\nYour last message got no answer.")
        return end or TurnEnd("failed", "Claude Code did not start in time.")

    async def _instruct(self) -> None:
        while True:
            await self._turn.instructed.until(lambda: self._turn.unsent)
            await trio.lowlevel.checkpoint_if_cancelled()  # After the result, it stays unsent.
            name = str(uuid.uuid4())
            self._unheard.add(name)
            message = {"role": "user", "content": self._turn.unsent.popleft()}
            # Without `client_composed`, "/x" is a command and "@path" attaches a file unasked.
            line = {"type": "user", "uuid": name, "client_composed": True, "message": message}
            await self._process.send(msgspec.json.encode(line))

    async def _hear(self, line: bytes) -> TurnEnd | None:
        try:
            envelope = inputs.decode(line, stream.StreamLine)
            match envelope.type:
                case "control_request" if envelope.request_id:
                    await self._asked(envelope.request_id, line)
                case "control_cancel_request":
                    self._requests.withdraw(envelope.request_id)
                case "system" if envelope.subtype == "init":
                    await self._began(line)
                case "assistant":
                    self._spoke(inputs.decode(line, stream.Said))
                case "user":
                    self._was_told(inputs.decode(line, stream.Said))
                case "result":
                    return self._finished(line)
        except inputs.UnreadableInput as cause:
            log.warning("ignored a line from Claude Code", cause=str(cause))
        return None

    async def _began(self, line: bytes) -> None:
        init = inputs.decode(line, stream.Init)
        if init.permission_mode not in ("default", "manual"):
            raise RunFailed("Claude Code did not start in its asking mode, so it was stopped.")
        # A conversation can bring a worktree with it, where no request would be rated.
        if self._turn.folder and os.path.realpath(init.cwd or self._folder) != self._folder:
            raise RunFailed("Claude Code went to another folder, so it was stopped.")
        self._patience.deadline = float("inf")
        if not self._opened:
            self._opened = True
            await self._turn.on_opened(self._turn, init.session_id)

    async def _asked(self, request_id: str, line: bytes) -> None:
        reply = partial(self._reply, request_id)
        try:
            request = inputs.decode(line, stream.Asking).request
        except inputs.UnreadableInput:
            await reply(fault_answer("Pagr cannot read the request"))
            return
        if request.subtype != "can_use_tool":
            await self._respond(request_id, subtype="error", error="Pagr does not support this.")
            return
        call, cwd = ToolCall(request.tool_name, request.input), self._folder
        digest = inputs.input_hash(self._input_key, call.tool_name, call.tool_input)
        if call.tool_name not in QUESTIONS:
            action, details = described(call)
            await self._requests.take(
                request_id, request.tool_use_id, action, cwd, digest, reply, details=details
            )
        elif asked := Asked.of(call):
            reply = partial(self._answer, request_id, asked)
            await self._requests.take(request_id, None, asked.inquiry, cwd, digest, reply)
        else:
            await reply(_UNREADABLE)

    async def _answer(self, request_id: str, asked: Asked, answer: Answer) -> None:
        await self._respond(request_id, subtype="success", response=asked.decision(answer))

    async def _reply(self, request_id: str, answer: Answer) -> None:
        verdict = {"behavior": answer.decision} | (
            {"message": answer.message} if answer.decision == "deny" else {}
        )
        await self._respond(request_id, subtype="success", response=verdict)

    async def _respond(self, request_id: str, **response: object) -> None:
        line = {"type": "control_response", "response": response | {"request_id": request_id}}
        await self._process.send(msgspec.json.encode(line))

    def _spoke(self, said: stream.Said) -> None:
        self._signed_out = said.error == "authentication_failed"
        for block in said.blocks if said.parent_tool_use_id is None else ():
            if block.type == "text":
                self._interim = block.text
            elif block.type == "tool_use":  # So what came before it was not the closing message.
                self._turn.on_progress(self._turn, self._interim)
                self._interim = ""

    def _was_told(self, said: stream.Said) -> None:
        self._unheard.discard(said.uuid or "")
        for block in said.blocks:
            if block.type == "tool_result":
                receipt = stream.receipt_for(block, said.tool_use_result)
                self._requests.ran(block.tool_use_id, receipt)

    def _finished(self, line: bytes) -> TurnEnd | None:
        try:
            result = inputs.decode(line, stream.TurnResult)
        except inputs.UnreadableInput:
            return TurnEnd("failed", "Claude Code ended its turn in a way that Pagr cannot read.")
        if result.is_error or result.subtype != "success":
            cause = result.result or "\n".join(map(str, result.errors)) or result.subtype
            return TurnEnd("failed", _SIGNED_OUT if self._signed_out else cause)
        words, self._interim = result.result or "", ""
        if self._unheard:  # It came as the turn ended, so it will get a result of its own.
            self._said = words
            self._patience.deadline = trio.current_time() + _ECHO_SECONDS
            return None
        return TurnEnd("completed", f"{words}\n\n{self._said}")
