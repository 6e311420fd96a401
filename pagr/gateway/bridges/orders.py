"""The commands that one connected bridge is owed. Each is sent again until it is acknowledged."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import asdict, replace

from events.policy import RELEASED_MAX_TIMEOUT_SECONDS
from events.verdict import preview_hash
from events.wire.commands import (
    ApprovalAnswer,
    Body,
    ForgetProject,
    ProjectRef,
    PublicPolicy,
    RespondToApproval,
    SyncPolicy,
)
from events.wire.frames import INQUIRIES, RULES, UNDERSTOOD, WORK
from events.wire.reports import Ack
from pagr.gateway.bridges import continuations, detail_orders, rule_orders, run_orders
from pagr.gateway.bridges.envelopes import Notary
from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording, rule_wording, wording
from pagr.gateway.settings import Settings
from pagr.gateway.store.approvals import SentAnswer


class _Order(NamedTuple):
    body: Body
    on_ack: Callable[[Ack], None]


class Orders:
    def __init__(self, context: Context, notary: Notary, device_id: str) -> None:
        self.settled_revision: int | None = None  # The last settings that the bridge answered.
        self.settings_problem: str | None = None
        self._context = context
        self._store = context.store
        self._notary = notary
        self._device_id = device_id
        self._unacked: dict[str, _Order] = {}  # By subject: such as an approval or the settings.
        self._syncing: tuple[int, frozenset[str], PublicPolicy, str] | None = None
        self._understood: frozenset[str] = frozenset()

    def note_understood(self, features: tuple[str, ...]) -> None:
        if new := set(features).intersection(UNDERSTOOD) - self._understood:
            self._understood |= new
            self.settled_revision = None  # If a first hello was lost, they went out incomplete.

    def lacks_settings(self) -> bool:
        return self._store.owner.revision() != self.settled_revision

    def take_new(self) -> list[Body]:
        """Settings come first, so that an answer is judged under the policy that the person set."""
        new: dict[str, _Order] = {}
        if self.lacks_settings() and "settings" not in self._unacked:
            new["settings"] = self._sync_order()
        for answer in self._store.approvals.unacked_answers(self._device_id):
            if answer.approval_id not in self._unacked and (body := self._answer_command(answer)):
                new[answer.approval_id] = _Order(body, partial(self._answered, answer))
        for project_id, key in self._store.devices.removals(self._device_id).items():
            if project_id not in self._unacked:
                target = ProjectRef(project_id)
                removal = self._notary.command(ForgetProject, target, self._device_id, key)
                new[project_id] = _Order(removal, partial(self._removed, project_id))
        for given in self._store.runs.orders(self._device_id):
            is_new = given.key not in self._unacked
            if is_new and (body := run_orders.command_for(self._context, self._notary, given)):
                new[given.key] = _Order(
                    body, partial(run_orders.acknowledged, self._context, given)
                )
        for asked in self._store.rules.removals(self._device_id):
            is_new = asked.key not in self._unacked
            if is_new and (body := rule_orders.command_for(self._context, self._notary, asked)):
                new[asked.key] = _Order(
                    body, partial(rule_orders.acknowledged, self._context, asked)
                )
        for source in (continuations, detail_orders):
            due = source.due(self._context, self._notary, self._device_id, tuple(self._understood))
            new |= {
                key: _Order(body, on_ack) for key, body, on_ack in due if key not in self._unacked
            }
        self._unacked |= new
        return [order.body for order in new.values()]

    def unacked(self) -> set[str]:
        return {order.body.command_id for order in self._unacked.values()}

    def presume_lost(self, command_ids: set[str]) -> None:
        orders = self._unacked.items()
        self._unacked = {key: o for key, o in orders if o.body.command_id not in command_ids}

    def acknowledge(self, ack: Ack) -> None:
        for subject, order in self._unacked.items():
            if order.body.command_id == ack.command_id and _is_final(order.body, ack):
                del self._unacked[subject]
                with self._store.transaction():
                    order.on_ack(ack)
                return

    def _sync_order(self) -> _Order:
        """A resend repeats the first try, key and all, so a late copy cannot undo newer ones."""
        if self._syncing is None:
            owner, features = self._store.owner, self._understood
            policy = _policy_for(owner.settings(), features)
            self._syncing = owner.revision(), features, policy, self._context.entropy.token()
        revision, features, policy, key = self._syncing
        body = self._notary.command(SyncPolicy, policy, self._device_id, key)
        return _Order(body, partial(self._synced, revision, features))

    def _synced(self, revision: int, features: frozenset[str], ack: Ack) -> None:
        self.settled_revision = revision if features == self._understood else None
        self._syncing = None
        self.settings_problem = None if ack.status == "completed" else _cause(ack)
        if self.settings_problem is None:
            self._store.devices.mark_synced(self._device_id, revision, sorted(features))
        self._context.devices_changed.notify()

    def _removed(self, project_id: str, ack: Ack) -> None:
        devices = self._store.devices
        devices.end_removal(self._device_id, project_id)
        if ack.status == "completed" or ack.error_code == "unknown_project":
            devices.remove_project(self._device_id, project_id)
        for project in devices.projects(self._device_id):
            if project.project_id == project_id:  # Whoever asked may have left the page long ago.
                text = machine_wording.not_removed(project.display_name, _cause(ack))
                self._context.give_notice(f"removal {project_id}", text)
        self._context.devices_changed.notify()

    def _answer_command(self, answer: SentAnswer) -> Body | None:
        request = self._store.approvals.find(answer.approval_id)
        decision = request.decision_of(answer.decision) if request else None
        if request is None or decision is None:
            return None
        payload = ApprovalAnswer(
            approval_id=request.id,
            session_id=request.prompt.session_id,
            provider_request_id=request.prompt.provider_request_id,
            preview_hash=preview_hash(request.prompt.preview),  # Of what the person was shown.
            decision=decision,
            # A released bridge knows no `option`, and offers only the two that need none.
            option=UNSET if answer.decision == decision else answer.decision,
            via=answer.via,
            channel=answer.channel or UNSET,
            message=answer.message or UNSET,
            selections=answer.selections or UNSET,
        )
        key = answer.idempotency_key
        return self._notary.command(RespondToApproval, payload, self._device_id, key)

    def _answered(self, answer: SentAnswer, ack: Ack) -> None:
        request = self._store.approvals.find(answer.approval_id)
        unsaved = ack.result.get("ruleNotSaved") if isinstance(ack.result, dict) else None
        if request and unsaved and answer.channel:
            self._context.tell(answer.channel, rule_wording.not_saved(request, str(unsaved)))
        if request is None or request.outcome is not None:
            return
        if ack.status == "completed" or ack.error_code == "unknown_approval":
            # The report of its ending brings the receipt.
            self._store.approvals.save_answer(answer._replace(acked=True))
            return
        self._store.approvals.drop_answer(answer.approval_id)  # It can be answered again.
        self._context.note_refusal(request.id, _cause(ack))
        self._context.requests_changed.notify()
        if answer.channel:
            self._store.outbox.mark_unreplied(answer.channel, answer.approval_id)
            self._context.tell(answer.channel, wording.refused(request, _cause(ack)))


def _policy_for(settings: Settings, features: frozenset[str]) -> PublicPolicy:
    """A bridge refuses the whole command over one field or value that it does not know."""
    policy = PublicPolicy(
        **asdict(settings.policy),
        send_progress=settings.wants_progress,
        send_terminal_results=settings.wants_terminal_results,
    )
    if RULES not in features:
        policy = replace(policy, guard_every_mode=UNSET)
    if WORK in features:
        policy = replace(policy, keep_awake=settings.keep_awake, away=settings.away)
    if INQUIRIES in features:
        return replace(policy, send_inquiries=settings.wants_inquiries)
    timeout = min(policy.approval_timeout_seconds, RELEASED_MAX_TIMEOUT_SECONDS)
    return replace(policy, approval_timeout_seconds=timeout)


def _is_final(command: Body, ack: Ack) -> bool:
    """A removal that was turned away unread, as by a wrong clock, stands and is sent again."""
    if isinstance(command, ForgetProject) and ack.status == "rejected":
        return ack.error_code == "unknown_project"
    return ack.status != "accepted"


def _cause(ack: Ack) -> str:
    return ack.message or ack.error_code or ack.status
