"""What each of the plugin's messages means to the bridge."""

import posixpath
from functools import partial

import msgspec

from actors.transport.port import NO_DETAILS, AgentPort, Details
from events.actions import OtherAction
from events.messages import Ask, Asker
from events.stored import Dialog
from pagr.agents import inputs
from pagr.agents.hook_call import HookCall
from pagr.agents.opencode import guard, payloads, replies, tools
from pagr.agents.opencode.payloads import Asking, Message
from pagr.agents.opencode.races import Races
from pagr.agents.opencode.terminals import Terminals
from pagr.agents.opencode.tools import Described

_NOTHING = Described(OtherAction(""))


class OpenCodeAdapter:
    def __init__(self, port: AgentPort, input_key: bytes) -> None:
        self._port = port
        self._input_key = input_key
        self._races = Races(port.waiters)
        self._terminals = Terminals(port)

    async def serve(self, hook: HookCall) -> None:
        message: payloads.Input = inputs.decode(hook.payload, payloads.Input)  # type: ignore[arg-type]
        if self._terminals.is_started_run(message):
            await hook.finish()  # A started run asks over its own streams.
        elif isinstance(message, payloads.Screen):
            self._terminals.turn_seen(message)
            await hook.finish(await self._screen(hook, message))
        elif isinstance(message, payloads.Watch):
            await self._watch(hook, message)
        elif isinstance(message, Asking):
            await self._ask(hook, message)
        else:
            await self._note(message)
            await hook.finish()

    async def _screen(self, hook: HookCall, screen: payloads.Screen) -> bytes:
        if screen.call.tool in tools.HARMLESS:
            return b""
        screened = await self._port.screen(self._as_ask(hook, screen, tools.of_call(screen.call)))
        order = guard.order_for(screened, self._port.policy)
        return msgspec.json.encode(order) if order else b""

    async def _watch(self, hook: HookCall, watch: payloads.Watch) -> None:
        """Outside a project, no process is kept waiting."""
        if not hook.gave_up and await self._port.screen(self._as_ask(hook, watch, _NOTHING)):
            await self._terminals.watch(hook, watch)
        else:
            await hook.finish()

    async def _ask(self, hook: HookCall, asking: Asking) -> None:
        if hook.gave_up:
            return  # The prompt is the terminal's, as with Pagr down.
        ask, details = self._prepare(hook, asking)
        if ask.asker.dialog == "open" and not self._races.is_settled(asking.id):
            self._terminals.dialog_opened(asking, asking.id)
        waiter = await self._port.waiters.ask(ask, hook.returning, details)
        await self._races.run(asking.id, hook, waiter)

    def _prepare(self, hook: HookCall, asking: Asking) -> tuple[Ask, Details]:
        if isinstance(asking, payloads.Inquire):
            inquiry = asking.inquiry()
            hook.spell_answer = partial(replies.to_questions, inquiry)
            ask = self._as_ask(hook, asking, _NOTHING, "open", self._hash(asking.id, inquiry))
            return msgspec.structs.replace(ask, action=inquiry), NO_DETAILS
        dialog: Dialog
        if isinstance(asking, payloads.Hold):
            described, dialog = tools.of_call(asking.call), "none"
        else:
            described, dialog = tools.of_dialog(asking), "open"
        hook.spell_answer = partial(replies.to_permission, described.covers)
        digest = self._hash(asking.id, asking.call or asking)
        return self._as_ask(hook, asking, described, dialog, digest), described.details

    async def _note(self, note: Message) -> None:
        match note:
            case payloads.Settled():
                self._terminals.dialog_closed(note, note.id)
                self._races.settled(note.id, note.how)
            case payloads.Ran() if receipt := note.receipt():
                session_id = inputs.session_id("opencode", note.session)
                for request_id in note.ids:
                    if not self._races.ran(request_id, receipt):
                        digest = self._hash(request_id, note.call)
                        self._port.waiters.ran_before_restart(session_id, digest, receipt)
            case payloads.Busy():
                self._terminals.turn_began(note)
            case payloads.Idle():
                await self._terminals.turn_ended(note)
            case payloads.Deleted():
                await self._terminals.session_ended(note, note.session)

    def _as_ask(
        self,
        hook: HookCall,
        message: Message,
        described: Described,
        dialog: Dialog = "none",
        digest: str = "",
    ) -> Ask:
        session_id = inputs.session_id("opencode", message.session)
        asker = Asker("opencode", session_id, hook.nonce, digest, dialog, described.is_certain)
        cwd = posixpath.normpath(posixpath.join(message.directory, described.workdir))
        return Ask(asker, described.action, message.directory, cwd)

    def _hash(self, request_id: str, asked: object) -> str:
        return inputs.input_hash(self._input_key, request_id, asked)
