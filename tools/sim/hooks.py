"""The hook's side of the exchange. The shipped hook blocks, so this follows its rules instead."""

import json

import trio

from tools.sim.bridge import Bridge
from tools.sim.clocks import MachineClock
from tools.sim.inquiries import tool_of
from tools.sim.sockets import Socket
from tools.sim.stage import Stage
from tools.sim.trace import FOLDERS, Call, Output

_BRIEF_SECONDS = 0.5
_FIRST_REPLY_SECONDS = 10
_SPARE_SECONDS = 5
_RETRY_SECONDS = 0.2


class Hook:
    def __init__(self, stage: Stage, bridge: Bridge, clock: MachineClock, call: Call) -> None:
        self._stage = stage
        self._bridge = bridge
        self._clock = clock
        self._call = call
        self._patience = trio.CancelScope()
        self._gives_up_at_uptime_ms: float | None = None

    async def report(self, event: str) -> int | None:
        """Send an event that needs no answer. Returns which bridge took it, if one did."""
        socket = self._bridge.connect(lambda _: None)
        if socket is None:
            return None
        socket.up.write(self._request(event, self._stage.entropy.token(), returning=False))
        with trio.move_on_after(_BRIEF_SECONDS):
            return socket.bridge.number if await socket.down.read() else None
        socket.close()
        return None

    async def ask(self) -> None:
        call = self._call
        self._patience.deadline = trio.current_time() + _FIRST_REPLY_SECONDS
        try:
            with self._patience:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._count_sleep)
                    await self._keep_asking()
                    nursery.cancel_scope.cancel()
            call.ending = call.ending or ("gave_up" if call.held_by else "no_reply")
        finally:
            call.ending, call.ended = call.ending or "killed", self._stage.time.now()

    async def _keep_asking(self) -> None:
        call, bridge = self._call, self._bridge
        while True:
            if socket := bridge.connect(self._note_output):
                try:
                    if await self._exchange(socket):
                        return
                finally:
                    socket.close()
            if not call.held_by:
                call.ending = "no_bridge"
                return
            await bridge.started.until(lambda: bridge.transport)
            await trio.sleep(self._stage.chance.uniform(0.001, _RETRY_SECONDS))

    async def _exchange(self, socket: Socket) -> bool:
        call = self._call
        returning = bool(call.held_by) or call.impostor
        socket.up.write(self._request("PermissionRequest", call.nonce, returning))
        while data := await socket.down.read():
            data = data.removeprefix(b"else 0\n")  # If the bridge is gone, it prints nothing.
            if data.startswith(b"held "):
                line, _, data = data.partition(b"\n")
                self._hold(socket.bridge.number, float(line[5:]))
            if data.startswith(b"done "):
                call.ending = "printed"
                socket.up.write(b"k")
                return True
        return False

    def _hold(self, bridge: int, seconds: float) -> None:
        if not self._call.held_by:
            self._call.due = self._stage.time.seconds() + seconds
            self._patience.deadline = trio.current_time() + seconds + _SPARE_SECONDS
            patience_ms = (seconds + _SPARE_SECONDS) * 1000
            self._gives_up_at_uptime_ms = self._clock.now().uptime_ms + patience_ms
        self._call.held_by.append(bridge)

    async def _count_sleep(self) -> None:
        """The hook goes by uptime, which runs on while trio's clock is stopped for a sleep."""
        while True:
            await self._stage.time.jumped.wait()
            if self._gives_up_at_uptime_ms is not None:
                left = (self._gives_up_at_uptime_ms - self._clock.now().uptime_ms) / 1000
                # It looks once a second, so it races the bridge's own timer.
                soonest = trio.current_time() + max(left, 0) + self._stage.chance.random()
                self._patience.deadline = min(self._patience.deadline, soonest)

    def _note_output(self, data: bytes) -> None:
        if data.startswith(b"done "):
            output = data.partition(b"\n")[2]
            said = json.loads(output)["hookSpecificOutput"]["decision"] if output else {}
            modes = (one.get("mode") for one in said.get("updatedPermissions", ()))
            told = Output(
                at=self._stage.time.now(),
                bridge=self._bridge.life.number,
                decision=said.get("behavior"),
                message=said.get("message", ""),
                durable=self._bridge.platter.durable() if said.get("behavior") == "allow" else {},
                answers=said.get("updatedInput", {}).get("answers", {}),
                mode=next(modes, None),
            )
            self._call.outputs.append(told)

    def _request(self, event: str, nonce: str, returning: bool) -> bytes:
        call, root = self._call, FOLDERS[self._call.project]
        tool = tool_of(call)
        if event != "PermissionRequest":
            tool["tool_use_id"] = f"toolu_{call.number}"
        body = {"tool_calls": [tool]} if event == "PostToolBatch" else tool
        agent = "subagent" if call.dialog == "held" else None
        common = {"hook_event_name": event, "session_id": call.session, "agent_id": agent}
        payload = json.dumps(common | {"cwd": root} | body).encode()
        entry = "sdk-cli" if call.dialog == "none" else "cli"
        env = f"CLAUDE_PROJECT_DIR={root}\0CLAUDE_CODE_ENTRYPOINT={entry}".encode()
        sizes = (returning, len(env), len(payload))
        return b"hook1 claude %b %d %d %d\n%b%b" % (nonce.encode(), *sizes, env, payload)
