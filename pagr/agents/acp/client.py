"""ACP's calls, up to a session that is ready for a prompt."""

from collections.abc import Mapping
from typing import Any

from msgspec import Raw

from events.base import Value
from pagr import __version__
from pagr.agents import rpc
from pagr.agents.acp.agent import Particulars
from pagr.agents.rpc import CallFailed, RequestId
from pagr.agents.runs.process import RunFailed

VERSION = 1
ENVELOPE = {"jsonrpc": "2.0"}
NO_SUCH_METHOD, BAD_PARAMS = -32601, -32602

_SIGNED_OUT = -32000


class _Capabilities(Value, frozen=True):
    load_session: bool = False
    session_capabilities: dict[str, Any] | None = None


class Greeting(Value, frozen=True):
    protocol_version: int
    agent_capabilities: _Capabilities = _Capabilities()


class _Modes(Value, frozen=True):
    current_mode_id: str = ""


class _Option(Value, frozen=True):
    id: str
    current_value: Any = None


class _Session(Value, frozen=True):
    session_id: str = ""
    modes: _Modes | None = None
    config_options: list[_Option] | None = None

    def has(self, option: str, value: str) -> bool:
        return _Option(option, value) in (self.config_options or ())


class Client(rpc.Client):
    def __init__(self, wire: rpc.Wire, agent: Particulars, call_seconds: float) -> None:
        super().__init__(wire, call_seconds)
        self._agent = agent

    async def greet(self) -> Greeting:
        """It offers no files and no terminal, so the agent must use its own tools, which ask."""
        client = {"name": "pagr", "title": "Pagr", "version": __version__}
        params = {"protocolVersion": VERSION, "clientCapabilities": {}, "clientInfo": client}
        greeting = await self.call("initialize", params, Greeting)
        if (theirs := greeting.protocol_version) != VERSION:
            raise RunFailed(
                f"{self._agent.title} speaks version {theirs} of ACP, and Pagr speaks {VERSION}."
            )
        return greeting

    async def open(self, folder: str, conversation: str | None) -> str:
        """The session's id, once it is set to ask."""
        can, title = (await self.greet()).agent_capabilities, self._agent.title
        where: dict[str, object] = {"cwd": folder, "mcpServers": []}
        if conversation is None:
            session = await self.call("session/new", where, _Session)
            if not (conversation := session.session_id):
                raise RunFailed(f"{title} opened no session.")
        else:
            can_resume = (can.session_capabilities or {}).get("resume") is not None
            if not (can_resume or can.load_session):
                raise RunFailed(f"{title} cannot go back to a conversation. Start a new run.")
            method = "session/resume" if can_resume else "session/load"
            shape: Any = _Session | None
            session = await self.call(method, where | {"sessionId": conversation}, shape)
        await self._make_it_ask(session or _Session(), {"sessionId": conversation})
        return conversation

    async def refuse(self, request_id: RequestId, code: int, message: str) -> None:
        await self._send({"id": request_id, "error": {"code": code, "message": message}})

    def explain(self, cause: CallFailed) -> str:
        if cause.code == _SIGNED_OUT:
            return f"{self._agent.title} is not signed in. {self._agent.sign_in}\n{cause.detail}"
        return f"{self._agent.title} failed: {cause}. {cause.detail}".rstrip()

    async def _make_it_ask(self, session: _Session, named: dict[str, str]) -> None:
        mode = self._agent.mode
        if mode and session.modes != _Modes(mode):
            await self.call("session/set_mode", named | {"modeId": mode}, Raw)
        for option, value in self._agent.options.items():
            if not session.has(option, value):
                wanted = named | {"configId": option, "value": value}
                session = await self.call("session/set_config_option", wanted, _Session)
            if not session.has(option, value):
                raise RunFailed(f"{self._agent.title} would not be set to ask, so it was stopped.")

    async def _send(self, message: Mapping[str, object]) -> None:
        await super()._send({**ENVELOPE, **message})
