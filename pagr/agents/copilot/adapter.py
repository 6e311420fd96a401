"""What each of Copilot's hook events means to the bridge.

Copilot shows no dialog while a hook waits, and calls it even for what it would run unasked. So a
request is held only while the person is away.
"""

import trio

from actors.bounded import Bounded
from actors.transport.port import NO_DETAILS, Details, Waiter
from events.actions import Action
from events.messages import Ask, Asker, Screened
from pagr.agents import changes, inputs
from pagr.agents.copilot import edits, payloads
from pagr.agents.copilot.calls import call_keys
from pagr.agents.copilot.dialogs import Dialogs
from pagr.agents.copilot.install import EVENT_VARIABLE
from pagr.agents.copilot.journal import ASKING_TOOLS
from pagr.agents.copilot.payloads import CopilotInput
from pagr.agents.copilot.session import Session
from pagr.agents.hook_call import HookCall
from pagr.agents.spec import AdapterContext

_REMEMBERED_SESSIONS = 200
_REMEMBERED_SUBAGENTS = 1000
_DIALOGS = ("permission_prompt", "elicitation_dialog")
_ROW_SECONDS = 10  # The closing message's row can be written after the turn's last hook has run.
_LOOK_SECONDS = 0.1


class CopilotAdapter:
    def __init__(self, context: AdapterContext) -> None:
        self._port = context.port
        self._waiters = context.port.waiters
        self._input_key = context.input_key
        self._dialogs = Dialogs(context.port, context.input_key, context.nursery)
        self._sessions = Bounded[str, Session](_REMEMBERED_SESSIONS)
        self._owners = Bounded[str, str](_REMEMBERED_SUBAGENTS)  # The session of each subagent.

    async def serve(self, hook: HookCall) -> None:
        name, event = hook.env.get(EVENT_VARIABLE, ""), inputs.decode(hook.payload, CopilotInput)
        native_id = self._session_id(event)
        if self._port.is_started_run("copilot", native_id):
            await hook.finish()  # A started run asks over its own streams.
            return None
        session = self._sessions.get(native_id) or Session(native_id, hook.env)
        self._sessions[native_id] = session
        session.hear(hook.env)
        if name in ("userPromptSubmitted", "preToolUse", "permissionRequest"):
            self._port.terminal_turns.turn_seen("copilot", native_id, session.state)
        match name:
            case "permissionRequest":
                return await self._request(hook, session, event)
            case "preToolUse":
                return await self._before_call(hook, session, event)
            case "postToolUse" | "postToolUseFailure":
                self._after_call(session, event, name)
            case "notification" if event.notification_type in _DIALOGS:
                self._dialogs.opened(session)
            case "agentStop" if not event.agent_id:
                return await self._turn_ended(hook, session)
            case "userPromptSubmitted" if not event.agent_id:
                session.journal.take_closing_words()  # They are an earlier turn's.
            case "sessionEnd":
                self._port.terminal_turns.turn_ended("copilot", native_id)
                await self._port.session_ended(session.id)
        return await hook.finish()

    def _session_id(self, event: CopilotInput) -> str:
        if not (event.agent_id and (parent := event.parent_agent_id)):
            return event.session_id
        is_named = event.session_id != event.agent_id
        owner = event.session_id if is_named else self._owners.get(parent, parent)
        self._owners[event.agent_id] = owner
        return owner

    async def _request(self, hook: HookCall, session: Session, event: CopilotInput) -> None:
        key = digest = self._key(event)
        action: Action
        match event.tool_name, event.tool_input:
            case "edit", {"file_path": str(path), "diff": str(diff)}:
                action, details = edits.described(path, diff)
                digest = inputs.input_hash(self._input_key, key, diff)
            case _:
                action = payloads.action_for(event.tool_name, event.tool_input)
                details = Details(session.claims.pop(key, ""))
        event.tool_input = None  # It can be large, and the wait can be long.
        ask = _as_ask(hook, session, event, action, digest)
        await self._consider(hook, session, key, ask, details, is_read=False)

    async def _before_call(self, hook: HookCall, session: Session, event: CopilotInput) -> None:
        keys = call_keys(self._input_key, event)
        for key in keys:
            session.call_begins(key)
        match event.tool_name, event.tool_args:
            case "bash", {"description": str(claim)}:
                session.claims[keys[0]] = changes.claim_in(claim)
            case tool, _ if tool in ASKING_TOOLS:
                self._dialogs.may_have_opened(session)
        read = payloads.read_by(event.tool_name, event.tool_args)
        if read and (hook.returning or self._port.is_away):
            hook.spell_answer = payloads.read_output
            ask = _as_ask(hook, session, event, read, keys[0])
            await self._consider(hook, session, keys[0], ask, NO_DETAILS, is_read=True)
        else:
            await hook.finish()

    async def _consider(
        self, hook: HookCall, session: Session, key: str, ask: Ask, details: Details, is_read: bool
    ) -> None:
        if hook.gave_up:  # The request is Copilot's, as with Pagr down.
            return
        if not (hook.returning or self._is_ours(await self._port.screen(ask), is_read)):
            await hook.finish()
            return
        waiter = await self._waiters.ask(ask, hook.returning, details)
        session.note_request(key, waiter)

        def on_drop() -> None:
            session.forget_request(key, waiter)
            self._waiters.seen_in_terminal(waiter, "unknown", "hook_dropped")

        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._hand_back_at_the_desk, waiter, hook.returning)
            await hook.relay(self._waiters, waiter, on_drop)
            nursery.cancel_scope.cancel()

    def _is_ours(self, screened: Screened | None, is_read: bool) -> bool:
        """At the desk Pagr allows nothing, since its allow overrides Copilot's own deny rules."""
        if screened is None:
            return False
        effect, tier = screened.ruling and screened.ruling.effect, screened.verdict.tier
        if effect == "deny" or not self._port.is_away:
            return effect == "deny"
        if is_read:
            return tier == "C"
        # Tier A is never texted, so it is taken only where it will be answered at once.
        return tier != "A" or bool(effect) or self._port.policy.smart_approvals_tier_a

    async def _hand_back_at_the_desk(self, waiter: Waiter, returning: bool) -> None:
        """A restarted bridge has yet to hear whether the person is still away."""
        if returning or self._port.is_away:
            await self._port.until_back()
        await waiter.changed.until(lambda: waiter.request)
        # Under --allow-all, which no input shows, what is handed back runs with no dialog.
        if waiter.request and waiter.request.tier != "C" and not waiter.request.asked_by:
            self._waiters.hand_back(waiter)

    def _after_call(self, session: Session, event: CopilotInput, name: str) -> None:
        receipt = payloads.receipt_for(event)
        for key in call_keys(self._input_key, event):
            waiter = session.take_request(key)
            if waiter and waiter.told is None:
                if name != "postToolUse":
                    continue  # A failure does not show that it was allowed.
                self._waiters.seen_in_terminal(waiter, "allow", "PostToolUse")
            if waiter and receipt:
                self._waiters.ran(waiter, receipt)
            elif receipt:
                self._waiters.ran_before_restart(session.id, key, receipt)

    async def _turn_ended(self, hook: HookCall, session: Session) -> None:
        self._port.terminal_turns.turn_ended("copilot", session.native_id)
        journal, messages = session.journal, self._port.closing_messages
        words = journal.take_closing_words()  # Before a queued prompt can begin the next turn.
        await hook.finish()
        if not (messages.send_terminal_results and journal.exists()):
            return
        with trio.move_on_after(_ROW_SECONDS):
            while words is None:
                await trio.sleep(_LOOK_SECONDS)
                words = journal.take_closing_words()
        await messages.terminal_result("copilot", session.id, session.folder, words)

    def _key(self, request: CopilotInput) -> str:
        return next(iter(call_keys(self._input_key, request)), "")


def _as_ask(
    hook: HookCall, session: Session, event: CopilotInput, action: Action, digest: str
) -> Ask:
    asker = Asker("copilot", session.id, hook.nonce, digest, "held")
    return Ask(asker, action, session.folder, event.cwd)
