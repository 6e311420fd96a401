"""The facts that a message is judged by, read from the store."""

from collections.abc import Sequence

from events.base import Agent
from pagr.gateway.bridges import outages, run_orders
from pagr.gateway.channels.base import Traits
from pagr.gateway.context import Context
from pagr.gateway.conversation.buttons import button_key
from pagr.gateway.conversation.facts import ChatFacts, KnownRun
from pagr.gateway.conversation.kept import KeptOrder
from pagr.gateway.conversation.model import Aside, MachineRules, Request, Shown
from pagr.gateway.conversation.presence import Absence
from pagr.gateway.conversation.run_dialogue import Target
from pagr.gateway.store.approvals import CODE_REST_MS
from pagr.gateway.store.channels import ChannelRecord
from pagr.gateway.store.runs import StoredRun


class StoredFacts(ChatFacts):
    """Good for one message."""

    def __init__(self, context: Context, channel: ChannelRecord, traits: Traits) -> None:
        self._context = context
        self._store = context.store
        self._kind = channel.kind
        self._targets: list[Target] | None = None
        self.now_ms = context.now_ms()
        self.wall_ms = context.wall_ms()
        self.codes_since_ms = self.now_ms - CODE_REST_MS
        self.settings = context.store.owner.settings()
        self.person = channel.person
        self.linked_ms = channel.linked_ms
        self.link_code = channel.link_code
        self.link_until_ms = channel.link_until_ms or 0
        self.opted_out = channel.opted_out
        self.sender_can_be_forged = traits.sender_can_be_forged

    def was_heard(self, message_id: str) -> bool:
        return self._store.channels.was_heard(self._kind, message_id)

    def button_key(self) -> bytes:
        return button_key(self._store.owner.key_for, self._kind)

    def is_online(self, device_id: str) -> bool:
        return device_id in self._context.online

    def shown(self, since_ms: int, quoted: str | None, code: int | None = None) -> Sequence[Shown]:
        return self._store.outbox.shown(self._kind, since_ms, quoted, code)

    def questions(self, since_ms: int) -> Sequence[Shown]:
        return self._store.outbox.questions(self._kind, since_ms)

    def answered_question(self, ref: str | None) -> Request | None:
        answered = self._store.answered_questions.find(self._kind, ref) if ref else None
        return answered.request if answered else None

    def untold_expiries(self) -> Sequence[Request]:
        return self._store.expiries.untold()

    def offered(self, approval_id: str) -> Request | None:
        was_offered = self._store.outbox.was_offered(self._kind, approval_id)
        return self._store.approvals.find(approval_id) if was_offered else None

    def earlier_answer(self, approval_id: str) -> str | None:
        earlier = self._store.approvals.answer(approval_id)
        return earlier.decision if earlier else None

    def absences(self) -> Sequence[Absence]:
        return outages.absences(self._context)

    def kept_orders(self) -> Sequence[KeptOrder]:
        return self._store.kept_orders.all(self.now_ms)

    def aside_ms(self, kind: Aside) -> int | None:
        return self._store.asides.last_ms(self._kind, kind)

    def has_summarised(self) -> bool:
        return self._store.outbox.has_summarised(self._kind, self.now_ms)

    def last_answered(self, since_ms: int) -> Request | None:
        return self._store.approvals.last_answered(self._kind, since_ms)

    def rules(self) -> Sequence[MachineRules]:
        devices = self._store.devices
        return [
            MachineRules(
                device.id,
                device.name,
                self.is_online(device.id),
                listing,
                {p.project_id: p.display_name for p in devices.projects(device.id)},
            )
            for device in devices.all()
            if (listing := self._store.rules.of(device.id))
        ]

    def targets(self) -> Sequence[Target]:
        if self._targets is None:
            self._targets = run_orders.all_targets(self._context)
        return self._targets

    def run(self, session_id: str) -> KnownRun | None:
        run = self._store.runs.find(session_id)
        return _known(run) if run else None

    def latest_run(self, target: Target, agent: Agent | None) -> KnownRun | None:
        run = self._store.runs.latest(target.device_id, target.project.project_id, agent)
        return _known(run) if run else None

    def terminal_turn_ended_at(self, target: Target) -> str | None:
        return self._store.continuations.last_turn(target.device_id, target.project.project_id)

    def recent_runs(self) -> Sequence[KnownRun]:
        return [_known(run) for run in self._store.runs.recent()]

    def subject_of(self, ref: str | None) -> str | None:
        return self._store.runs.subject_of(self._kind, ref)


def _known(run: StoredRun) -> KnownRun:
    return KnownRun(run.device_id, run.session, run.is_active)
