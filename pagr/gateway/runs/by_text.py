"""The part of a channel's conversation that is about runs. What it takes is never an approval."""

from msgspec.structs import replace

from events.errors import Refused
from pagr.gateway.channels.base import Traits
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Inbound, Text
from pagr.gateway.conversation.replies import Reply
from pagr.gateway.conversation.wording import plain
from pagr.gateway.runs import dialogue, ordering, wording
from pagr.gateway.runs.dialogue import Draft, Target
from pagr.gateway.runs.grammar import Agent, Command, Verb, bare_name, opens_with_verb, read_command
from pagr.gateway.store.runs import Run

_FRESH_MS = 300_000  # A service can hold a message for a day while the gateway is down.
_QUESTION_MS = 900_000
_LISTED_RUNS = 5
_SILENCE: Text = ()


class RunsByText:
    def __init__(self, context: Context, kind: str, traits: Traits) -> None:
        self._context = context
        self._store = context.store
        self._kind = kind
        self._traits = traits

    def respond(self, inbound: Inbound, reply: Reply, quotes_prompt: bool) -> Text | None:
        """None if the message is not about a run. Empty if the bridge will give the answer."""
        if quotes_prompt and reply.intent in ("allow", "deny"):
            return None
        draft = self._store.channels.draft(self._kind)
        subject = self._store.runs.subject_of(self._kind, inbound.reply_to)
        if not (draft or subject or opens_with_verb(inbound.text)):
            return None
        targets = ordering.all_targets(self._context)
        names = {name for t in targets for name in (t.project.display_name, *t.project.aliases)}
        command = read_command(inbound.text, names)
        names_project = command and dialogue.resolve(command.name, targets)
        # "stop it" denies, and "start with the tests" can be an instruction.
        if not names_project and (reply.intent == "deny" or subject or draft):
            command = command if command and command.agent else None
        # "tell me more" and "stop everything" are not worth a question that takes the next reply.
        if command and command.verb != "start" and not (names_project or command.agent):
            is_formal = ":" in inbound.text or len(command.name.split()) == 1
            has_runs = self._likely(command.verb, None, targets)
            is_meant = is_formal and (has_runs or ":" in inbound.text) and command.name != "me"
            command = command if is_meant else None
        if not (command or subject or draft):
            return None
        self._store.channels.set_draft(self._kind, None)
        if self._context.wall_ms() - inbound.service_ms > _FRESH_MS:
            return wording.TOO_OLD
        try:
            if command:
                return self._commanded(command, targets, inbound)
            if subject or draft is None:
                return self._replied_to(subject or "", inbound.text)
            return self._answered(draft, targets, inbound)
        except Refused as refusal:
            return plain(f"{refusal.message} {refusal.hint}")

    def listing(self) -> Text:
        runs, online = self._store.runs.recent(), self._context.online
        shown = [run for place, run in enumerate(runs) if run.is_active or place < _LISTED_RUNS]
        return wording.listing(
            [
                replace(run.session, status="offline")
                if run.is_active and run.device_id not in online
                else run.session
                for run in shown
            ]
        )

    def _commanded(self, command: Command, targets: list[Target], inbound: Inbound) -> Text:
        if self._is_forbidden(command.verb):
            return wording.NOT_BY_SMS
        likely = self._likely(command.verb, command.agent, targets)
        if not likely:
            return wording.NO_RUNS if targets else wording.NO_PROJECTS
        return self._go_on(dialogue.begin(command, targets, likely, inbound.service_ms), targets)

    def _answered(self, draft: Draft, targets: list[Target], inbound: Inbound) -> Text:
        if not 0 <= inbound.service_ms - draft.asked_ms <= _QUESTION_MS:
            return wording.DROPPED
        likely = self._likely(draft.verb, draft.agent, targets)
        answered = dialogue.take_answer(draft, inbound.text, targets, likely, inbound.service_ms)
        return self._go_on(answered, targets) if answered else wording.DROPPED

    def _replied_to(self, session_id: str, text: str) -> Text:
        run = self._store.runs.find(session_id)
        if run is None:
            return plain("That run was started in a terminal, so Pagr cannot instruct it.")
        return self._order(run, "stop" if bare_name(text).casefold() == "stop" else "tell", text)

    def _go_on(self, draft: Draft, targets: list[Target]) -> Text:
        target = next((target for target in targets if target.key == draft.target), None)
        if draft.target and target is None:
            return plain(wording.not_done(draft.verb, "that project is no longer registered"))
        run = self._latest(target, draft.verb, draft.agent) if target else None
        if target and run is None and draft.verb != "start":
            return wording.NO_RUNS
        if draft.missing or target is None:
            self._store.channels.set_draft(self._kind, draft)
            self._store.channels.set_question(self._kind, None)  # Numbers now mean projects.
            return wording.question(draft, targets)
        if run:
            return self._order(run, draft.verb, draft.instruction)
        if self._is_forbidden("start") or draft.agent is None:
            return wording.NOT_BY_SMS
        ordering.start(self._context, target, draft.agent, draft.instruction, self._kind)
        return _SILENCE

    def _order(self, run: Run, verb: Verb, instruction: str) -> Text:
        if self._is_forbidden(verb):
            return wording.NOT_BY_SMS
        if verb == "stop" and not run.is_active:
            return plain(wording.not_done(verb, "that run has already ended"))
        ordering.order(self._context, run, verb, instruction, self._kind)
        return _SILENCE

    def _is_forbidden(self, verb: Verb) -> bool:
        opted_in = self._store.owner.settings().sms_starts_agents
        return verb != "stop" and self._traits.sender_can_be_forged and not opted_in

    def _likely(self, verb: Verb, agent: Agent | None, targets: list[Target]) -> list[Target]:
        return [t for t in targets if verb == "start" or self._latest(t, verb, agent)]

    def _latest(self, target: Target, verb: Verb, agent: Agent | None) -> Run | None:
        if verb == "start":
            return None
        run = self._store.runs.latest(target.device_id, target.project.project_id, agent)
        return run if run and (run.is_active or verb == "tell") else None
