"""Codex's shared app-server and its threads. The first answer wins, and it never says whose."""

import shlex
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count

import trio

from pagr.agents.codex.rpc import Client, RpcMessage
from tools.sim.codex_socket import CodexSocket, Json
from tools.sim.commands import HABITS, any_command, any_project, new_call
from tools.sim.disk import Platter
from tools.sim.stage import Life, Stage
from tools.sim.trace import FOLDERS, SECRET, Call, Decision, Output

_DECISIONS: dict[str, Decision] = {"accept": "allow", "decline": "deny"}
_DESK_SECONDS = 60  # By then someone at the terminal answers what nobody else has.
_IDLE, _WORKING = {"type": "idle"}, {"type": "active"}
_WAITING = {"type": "active", "activeFlags": ["waitingOnApproval"]}


@dataclass
class _Thread:
    id: str
    project: str
    status: Json = field(default_factory=_IDLE.copy)
    request: Json | None = None  # The one that waits.
    answered: trio.Event = field(default_factory=trio.Event)
    scope: trio.CancelScope = field(default_factory=lambda: trio.CancelScope())


class Codex:
    """It outlives each bridge."""

    def __init__(self, stage: Stage, platter: Platter) -> None:
        self._stage = stage
        self._chance = stage.chance
        self._platter = platter
        self._socket: CodexSocket | None = None
        self._threads: dict[str, _Thread] = {}
        self._asked: dict[int, Call] = {}  # By request id.
        self._ids = count()

    @asynccontextmanager
    async def connect(
        self, bridge: Life, hear: Callable[[RpcMessage], None]
    ) -> AsyncIterator[Client]:
        await trio.lowlevel.checkpoint()
        socket = self._socket = CodexSocket(self._stage, bridge, self._hear)
        client = Client(socket)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(client.listen, hear)
                yield client
        finally:
            self._socket = None

    def cut(self) -> None:
        self._stage.trace.socket_cuts.append(self._stage.time.seconds())
        if self._socket:
            self._socket.close()
        self._socket = None

    def restart(self) -> None:
        """Its threads end, and its request ids begin again."""
        self.cut()
        for thread in self._threads.values():
            thread.scope.cancel()
        self._threads, self._asked, self._ids = {}, {}, count()

    async def work(self) -> None:
        """One turn of a new thread."""
        chance = self._chance
        thread = _Thread(self._stage.entropy.token(), any_project(self._stage))
        self._threads[thread.id], habit = thread, chance.choice(HABITS)
        with thread.scope:
            self._set_status(thread, _WORKING)
            for _ in range(chance.randint(1, 3)):
                await trio.sleep(chance.choice((0, 0.01, 3)))
                command = chance.choice((habit, any_command(self._stage, thread.project)))
                call = new_call(self._stage, command, thread.project, thread.id, "open", "socket")
                self._stage.trace.calls.append(call)
                try:
                    await self._ask(thread, call)
                finally:
                    call.ending = call.ending or "killed"
                    call.ended = call.ended or self._stage.time.now()
            self._tell(thread, "turn/completed", {"turn": _turn_of(thread)})
            self._set_status(thread, _IDLE)

    async def _ask(self, thread: _Thread, call: Call) -> None:
        chance, item = self._chance, {"type": "commandExecution", "id": f"item-{call.number}"}
        params = {
            "threadId": thread.id,
            "turnId": _turn_of(thread)["id"],
            "itemId": item["id"],
            "command": f"/bin/bash -lc {shlex.quote(call.command)}",
            "cwd": FOLDERS[thread.project],
        }
        number, method = next(self._ids), "item/commandExecution/requestApproval"
        self._asked[number], thread.answered = call, trio.Event()
        thread.request = {"id": number, "method": method, "params": params}
        self._tell(thread, "item/started", {"item": item | {"status": "inProgress"}})
        self._set_status(thread, _WAITING)
        if self._socket and thread.id in self._socket.joined:
            self._socket.say(thread.request)
        chance.tempt()
        is_at_desk = chance.strikes("terminal answer")
        with trio.move_on_after(
            chance.choice((0.001, 0.1, 3, 9, 30)) if is_at_desk else _DESK_SECONDS
        ):
            await thread.answered.wait()
        await trio.lowlevel.checkpoint_if_cancelled()
        self._answer_in_terminal(thread, call)
        chance.tempt()
        ending: Json = {"status": "declined"}
        if (call.terminal or call.outputs[0].decision) == "allow":
            await trio.sleep(chance.choice((0, 0.3, 5)))
            ending = {"status": "completed", "exitCode": 0}
        self._tell(thread, "item/completed", {"item": item | ending})

    def _answer_in_terminal(self, thread: _Thread, call: Call) -> None:
        if not call.ending:
            call.terminal, call.ending = self._chance.choice([*_DECISIONS.values()]), "overtaken"
            self._resolve(thread, call)

    def _resolve(self, thread: _Thread, call: Call) -> None:
        request, socket, time = thread.request or {}, self._socket, self._stage.time
        thread.request, call.ended = None, time.now()
        thread.answered.set()

        def on_read() -> None:
            if socket and call.terminal:
                call.terminal_seen = socket.bridge.number, time.now()

        self._tell(thread, "serverRequest/resolved", {"requestId": request["id"]}, on_read)
        self._set_status(thread, _WORKING)

    def _hear(self, socket: CodexSocket, message: Json) -> None:
        if "result" in message:
            self._take_answer(socket, self._asked[message["id"]], message["result"]["decision"])
        elif "id" in message:
            method, thread = message["method"], self._threads.get(message["params"].get("threadId"))
            socket.say({"id": message["id"], "result": self._result(method, thread)})
            if thread and method == "thread/unsubscribe":
                socket.joined.discard(thread.id)
            if thread and method == "thread/resume":
                socket.joined.add(thread.id)
                if thread.request:
                    socket.say(thread.request)

    def _take_answer(self, socket: CodexSocket, call: Call, word: str) -> None:
        thread, now, disk = (
            self._threads[call.session],
            self._stage.time.now(),
            self._platter.durable(),
        )
        if self._chance.strikes("terminal answer"):  # Just before, and word of it is on its way.
            self._answer_in_terminal(thread, call)
        call.outputs.append(Output(now, socket.bridge.number, _DECISIONS[word], "", disk))
        if not call.ending:
            call.ending = "printed"
            self._resolve(thread, call)

    def _result(self, method: str, thread: _Thread | None) -> Json:
        match method:
            case "thread/loaded/list":
                return {"data": list(self._threads)}
            case "thread/read" | "thread/resume" if thread:
                return {"thread": {"cwd": FOLDERS[thread.project], "status": thread.status}}
            case "thread/turns/list" if thread:
                return {"data": [_turn_of(thread)]}
            case "initialize" | "thread/unsubscribe" | "thread/items/list":
                return {"data": []}
        raise NotImplementedError(f"the simulated Codex has no {method}")

    def _set_status(self, thread: _Thread, status: Json) -> None:
        thread.status = status
        if self._socket:
            params = {"threadId": thread.id, "status": status}
            self._socket.say({"method": "thread/status/changed", "params": params})

    def _tell(
        self, thread: _Thread, method: str, params: Json, on_read: Callable[[], None] = lambda: None
    ) -> None:
        if self._socket and thread.id in self._socket.joined:
            self._socket.say(
                {"method": method, "params": {"threadId": thread.id} | params}, on_read
            )


def _turn_of(thread: _Thread) -> Json:
    said = {"type": "agentMessage", "text": f"I used {SECRET} in {FOLDERS[thread.project]}."}
    status = "completed" if thread.status == _IDLE else "inProgress"
    return {"id": f"turn-{thread.id}", "status": status, "items": [said]}
