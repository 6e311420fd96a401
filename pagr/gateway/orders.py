"""The commands that one connected bridge is owed. Each is sent again until it is acknowledged."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import asdict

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
from events.wire.reports import Ack
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.envelopes import Notary
from pagr.gateway.runs import ordering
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
        self._syncing: tuple[int, PublicPolicy, str] | None = None

    def take_new(self) -> list[Body]:
        """Settings come first, so that an answer is judged under the policy that the person set."""
        new: dict[str, _Order] = {}
        if (
            self._store.owner.revision() != self.settled_revision
            and "settings" not in self._unacked
        ):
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
            if is_new and (body := ordering.command_for(self._context, self._notary, given)):
                new[given.key] = _Order(body, partial(ordering.acknowledged, self._context, given))
        self._unacked |= new
        return [order.body for order in new.values()]

    def unacked(self) -> set[str]:
        return {order.body.command_id for order in self._unacked.values()}

    def presume_lost(self, command_ids: set[str]) -> None:
        orders = self._unacked.items()
        self._unacked = {key: o for key, o in orders if o.body.command_id not in command_ids}

    def acknowledge(self, ack: Ack) -> None:
        for subject, order in self._unacked.items():
            if order.body.command_id == ack.command_id and ack.status != "accepted":
                del self._unacked[subject]
                with self._store.transaction():
                    order.on_ack(ack)
                return

    def _sync_order(self) -> _Order:
        """A resend repeats the first try, key and all, so a late copy cannot undo newer ones."""
        if self._syncing is None:
            settings = self._store.owner.settings()
            policy = PublicPolicy(
                **asdict(settings.policy),
                send_progress=settings.wants_progress,
                send_terminal_results=settings.wants_terminal_results,
            )
            self._syncing = self._store.owner.revision(), policy, self._context.entropy.token()
        revision, policy, key = self._syncing
        body = self._notary.command(SyncPolicy, policy, self._device_id, key)
        return _Order(body, partial(self._synced, revision))

    def _synced(self, revision: int, ack: Ack) -> None:
        self.settled_revision, self._syncing = revision, None
        self.settings_problem = None if ack.status == "completed" else _cause(ack)
        if self.settings_problem is None:
            self._store.devices.mark_synced(self._device_id, revision)
        self._context.devices_changed.notify()

    def _removed(self, project_id: str, ack: Ack) -> None:
        self._store.devices.end_removal(self._device_id, project_id)
        if ack.status == "completed" or ack.error_code == "unknown_project":
            self._store.devices.remove_project(self._device_id, project_id)
        self._context.devices_changed.notify()

    def _answer_command(self, answer: SentAnswer) -> Body | None:
        request = self._store.approvals.find(answer.approval_id)
        if request is None:
            return None
        payload = ApprovalAnswer(
            approval_id=request.id,
            session_id=request.prompt.session_id,
            provider_request_id=request.prompt.provider_request_id,
            preview_hash=preview_hash(request.prompt.preview),  # Of what the person was shown.
            decision=answer.decision,
            via=answer.via,
            channel=answer.channel or UNSET,
            message=answer.message or UNSET,
        )
        key = answer.idempotency_key
        return self._notary.command(RespondToApproval, payload, self._device_id, key)

    def _answered(self, answer: SentAnswer, ack: Ack) -> None:
        request = self._store.approvals.find(answer.approval_id)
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


def _cause(ack: Ack) -> str:
    return ack.message or ack.error_code or ack.status
