"""Each running OpenCode: its sessions, their turns, and the way to put a message in one."""

from dataclasses import dataclass, field
from functools import partial

import msgspec
import trio

from actors.bounded import Bounded
from actors.transport.port import AgentPort, CannotContinue, Resumable, TurnState
from actors.wakeup import Wakeup
from pagr.agents import inputs
from pagr.agents.hook_call import HookCall
from pagr.agents.opencode.payloads import Idle, Message, Said, Watch

_REMEMBERED_TERMINALS = 500
_RETURN_SECONDS = 10  # For the plugin to come back with its next watch.
_OUT_OF_TOUCH = "Pagr is not in touch with that OpenCode, so nothing was sent."
_UNSENT: dict[Said | None, str] = {
    "moved_on": "That terminal session has moved on since, so nothing was sent.",
    "failed": "OpenCode did not take the message.",
    None: "OpenCode did not confirm that it took the message.",
}


@dataclass
class _Terminal:
    is_started_run: bool = False
    sessions: set[str] = field(default_factory=set)
    finished: dict[str, str] = field(default_factory=dict)  # The turn where each session stands.
    dialogs: dict[str, str] = field(default_factory=dict)  # The session of each that is open.
    watch: HookCall | None = None
    said: Said | None = None
    changed: Wakeup = field(default_factory=Wakeup)

    def state_of(self, session: str) -> TurnState:
        if session in self.dialogs.values():
            return "paused"
        return "working" if self.watch else "unknown"


class Terminals:
    def __init__(self, port: AgentPort) -> None:
        self._port = port
        self._terminals = Bounded[str, _Terminal](_REMEMBERED_TERMINALS)

    def is_started_run(self, message: Message) -> bool:
        """It is remembered, since a run's last notes arrive after its turn has ended."""
        terminal = self._of(message)
        sessions = message.sessions if isinstance(message, Watch) else (message.session,)
        terminal.is_started_run |= any(self._port.is_started_run("opencode", s) for s in sessions)
        return terminal.is_started_run

    def turn_began(self, message: Message) -> None:
        self._of(message).finished.clear()  # The person has gone on, here or in another session.
        self.turn_seen(message)

    def turn_seen(self, message: Message) -> None:
        terminal, session = self._of(message), message.session
        terminal.sessions.add(session)
        self._port.terminal_turns.turn_seen(
            "opencode", session, partial(terminal.state_of, session)
        )

    def dialog_opened(self, message: Message, request_id: str) -> None:
        self._of(message).dialogs[request_id] = message.session

    def dialog_closed(self, message: Message, request_id: str) -> None:
        self._of(message).dialogs.pop(request_id, None)

    async def turn_ended(self, idle: Idle) -> None:
        terminal, session = self._of(idle), idle.session
        self._port.terminal_turns.turn_ended("opencode", session)
        if idle.turn is None:
            return
        terminal.sessions.add(session)
        terminal.finished[session] = idle.turn
        resumable = Resumable(
            session,
            partial(_has_moved_on, terminal, session, idle.turn),
            partial(_send, terminal, session, idle.turn),
        )
        session_id = inputs.session_id("opencode", session)
        await self._port.closing_messages.terminal_result(
            "opencode", session_id, idle.directory, idle.words, idle.turn, resumable
        )

    async def session_ended(self, message: Message, session: str) -> None:
        terminal = self._of(message)
        terminal.sessions.discard(session)
        terminal.finished.pop(session, None)
        self._port.terminal_turns.turn_ended("opencode", session)
        await self._port.session_ended(inputs.session_id("opencode", session))

    async def watch(self, hook: HookCall, watch: Watch) -> None:
        """However OpenCode ends, this hook ends with it."""
        if hook.returning:  # Its list of sessions is old, so have the plugin send another.
            await hook.finish(b"{}")
            return
        await hook.keep()
        terminal = self._of(watch)
        terminal.sessions.update(watch.sessions)
        terminal.watch, terminal.said = hook, watch.said
        terminal.changed.notify()
        await hook.left()
        if terminal.watch is hook:
            terminal.watch = None
            for session in list(terminal.sessions):
                await self.session_ended(watch, session)

    def _of(self, message: Message) -> _Terminal:
        terminal = self._terminals.get(message.instance) or _Terminal()
        self._terminals[message.instance] = terminal  # So that the longest silent is forgotten.
        return terminal


async def _has_moved_on(terminal: _Terminal, session: str, turn: str) -> bool:
    if terminal.finished.get(session) == turn:
        with trio.move_on_after(_RETURN_SECONDS):
            await terminal.changed.until(lambda: terminal.watch)
        if terminal.watch is None:  # It exited so soon that its end was not seen.
            terminal.finished.clear()
    return terminal.finished.get(session) != turn


async def _send(terminal: _Terminal, session: str, turn: str, text: str) -> None:
    """The plugin looks again at where the session stands, just before it sends."""
    hook, terminal.watch, terminal.said = terminal.watch, None, None
    if hook is None:
        raise CannotContinue(_OUT_OF_TOUCH)
    with trio.move_on_after(_RETURN_SECONDS):
        await hook.finish(msgspec.json.encode({"session": session, "turn": turn, "text": text}))
        await terminal.changed.until(lambda: terminal.watch)
    if terminal.said != "sent":
        raise CannotContinue(_UNSENT[terminal.said])
