"""What the gateway does with a bridge's reports. Each can arrive twice, and does no more harm."""

from collections.abc import Callable

from msgspec.structs import replace

from events.inquiries import kind_of
from events.moments import from_iso
from events.policy import RELEASED_MAX_TIMEOUT_SECONDS
from events.projects import Project
from events.wire.frames import INQUIRIES, RULES, WORK
from events.wire.reports import (
    Hello,
    MachineState,
    ProjectGone,
    Prompt,
    Report,
    Resolution,
    RuleList,
    Session,
    SessionEvent,
)
from pagr.gateway.bridges.rule_orders import give_up_on
from pagr.gateway.bridges.run_reports import RunReports
from pagr.gateway.bridges.succession import claim_all, claim_project, claim_request
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.model import Request
from pagr.gateway.settings import with_edited_policy
from pagr.gateway.store.steps import Step

_AT_ONCE = 0  # Not the present, which is the future after a reboot with the clock set back.
_DELIVERY_MS = 3000  # Word that the agent took its answer comes sooner, and saves an edit.


class Reports:
    def __init__(self, context: Context, device_id: str) -> None:
        self._context = context
        self._store = context.store
        self._device_id = device_id
        self._runs = RunReports(context, device_id)

    def take(self, report: Report) -> None:
        with self._store.transaction():
            match report.payload:
                case Prompt() as prompt:
                    self._requested(prompt, report.at)
                case Resolution() as resolution:
                    self._resolved(resolution)
                case Hello() as hello:
                    self._greeted(hello)
                case RuleList() as listing:
                    self._store.rules.replace(self._device_id, listing)
                    self._context.devices_changed.notify()
                case MachineState(working=working, leaving=leaving):
                    self._store.presences.change(self._device_id, working=working, leaving=leaving)
                    self._context.note_presence_changed(self._device_id)
                case Session() as session:
                    self._runs.updated(session)
                case SessionEvent() as event:
                    self._runs.happened(event)
                case Project() as project:
                    self._store.devices.save_project(self._device_id, project)
                case ProjectGone(project_id=project_id):
                    self._store.devices.remove_project(self._device_id, project_id)
        if isinstance(report.payload, Prompt | Resolution | Hello):  # No other changes a prompt.
            self._context.outbox_changed.notify()
        self._context.requests_changed.notify()

    def withdraw_all(self) -> None:
        with self._store.transaction():
            self._withdraw("revoked", lambda _: True)
            self._runs.only_these_remain((), "Its machine was revoked, and stops it on hearing so.")
            give_up_on(self._context, self._device_id)
        self._announce()

    def remove_project(self, project_id: str) -> None:
        """The machine may hear of it much later, so from now on no answer is passed to it."""
        with self._store.transaction():
            key = self._context.entropy.token()
            self._store.devices.ask_removal(self._device_id, project_id, key)
            self._withdraw("removing", lambda request: request.prompt.project_id == project_id)
        self._announce()
        if self._device_id in self._context.online:
            self._context.online[self._device_id].notify()

    def keep_project(self, project_id: str) -> None:
        """Calls off a removal. What it withdrew is asked afresh, if the machine repeats it."""
        with self._store.transaction():
            self._store.devices.end_removal(self._device_id, project_id)
            self._store.approvals.change_cause(self._device_id, project_id, "removing", "unremoved")
        self._announce()

    def _announce(self) -> None:
        self._context.outbox_changed.notify()
        self._context.requests_changed.notify()

    def _origin(self, prompt: Prompt) -> str | None:
        namesakes = self._store.devices.namesakes(prompt.project_name, most=2)
        device = self._store.devices.find(self._device_id)
        if len(namesakes) < 2 or device is None:
            return None
        own = self._store.devices.find_project(prompt.project_id, prompt.project_name)
        hint = own.repo_hint if own else None
        return f"{hint.name} on {device.name}" if hint and hint.name else f"on {device.name}"

    def _requested(self, prompt: Prompt, sent_at: str) -> None:
        self._store.rules.count_uses(self._device_id, prompt.asked_by)
        known = claim_request(self._context, self._device_id, prompt)
        if known and known.device_id == self._device_id and known.cause in ("revoked", "unremoved"):
            self._store.approvals.forget(known.id)  # It still waits, so it is asked afresh.
        elif known:
            self._take_words(known, prompt)
            return
        now_ms = self._context.now_ms()
        skew_ms = now_ms - from_iso(sent_at)  # The bridge's clock need not agree with ours.
        is_texted = prompt.tier != "A" or prompt.asked_by
        code = self._store.approvals.next_code(now_ms) if is_texted else None
        ends_ms = from_iso(prompt.expires_at) + skew_ms
        request = Request(self._device_id, prompt, code, now_ms, ends_ms)
        self._store.approvals.save(request._replace(origin=self._origin(prompt)))
        claim_project(self._context, self._device_id, prompt.project_id)
        if prompt.project_id in self._store.devices.removals(self._device_id):
            self._end(request._replace(outcome="canceled", cause="removing"))
            return
        due_ms = self._due_ms(request)
        for channel in self._store.channels.linked():
            if is_texted:
                self._store.outbox.add_prompt(channel, prompt.approval_id, due_ms)
            else:
                self._store.stalls.add(channel, request, due_ms)

    def _due_ms(self, request: Request) -> int:
        """Whatever the delay, half of the request's time is left for an answer."""
        prompt = request.prompt
        if not prompt.dialog_open:
            return self._context.now_ms()
        life_ms = from_iso(prompt.expires_at) - from_iso(prompt.requested_at)
        delay_ms = self._store.owner.settings().text_delay_seconds * 1000
        return request.ends_ms - life_ms + min(delay_ms, life_ms // 2)

    def _take_words(self, known: Request, prompt: Prompt) -> None:
        """What was only announced is now texted in full. Words that are stored never change."""
        has_words = prompt.inquiry is not None and prompt.inquiry.withheld is None
        is_awaited = known.withheld == "no_consent" and known.is_pending(self._context.now_ms())
        is_same = known.device_id == self._device_id and known.kind == kind_of(prompt.inquiry)
        if has_words and is_awaited and is_same:
            self._store.approvals.set_prompt(replace(known.prompt, inquiry=prompt.inquiry))
            for channel in self._store.channels.linked():
                self._store.outbox.start_over(channel, known.id, self._due_ms(known))

    def _resolved(self, resolution: Resolution) -> None:
        if resolution.request.approval_id != resolution.approval_id:
            return
        now_ms = self._context.now_ms()
        used = (*resolution.request.asked_by, *resolution.rules)
        self._store.rules.count_uses(self._device_id, used)
        known = claim_request(self._context, self._device_id, resolution.request)
        if known is None:
            origin = self._origin(resolution.request)
            known = Request(
                self._device_id, resolution.request, None, now_ms, now_ms, origin=origin
            )
        elif known.device_id != self._device_id or _is_outdated(resolution, known):
            return
        ended = known._replace(
            outcome=resolution.resolution,
            decided_by=resolution.decided_by,
            delivery=resolution.delivery,
            cause=resolution.cause,
            rules=known.rules or resolution.rules,  # A repeat has newer counts, which are no news.
            selections=resolution.selections,
        )
        if ended._replace(cause=known.cause) != known:  # An older gateway stored no cause.
            self._end(ended)
        # The time in `ends_ms` is right for an expiry, unless the gateway had withdrawn it first.
        if known.decided_by != ended.decided_by and (known.outcome or ended.outcome != "timed_out"):
            self._store.steps.replace(ended.id, Step("ended", now_ms))
        if resolution.delivery == "confirmed" and known.delivery != "confirmed":
            self._store.steps.add(ended.id, Step("delivered", now_ms))
        if resolution.receipt and not known.receipt:
            self._store.steps.add(ended.id, Step("ran", now_ms))
            self._store.approvals.save(self._as_ended(ended)._replace(receipt=resolution.receipt))
            self._store.outbox.mark_ended(ended.id, _AT_ONCE)

    def _as_ended(self, request: Request) -> Request:
        return request._replace(ends_ms=min(request.ends_ms, self._context.now_ms()))

    def _end(self, request: Request) -> None:
        request = self._as_ended(request)
        self._store.approvals.save(request)
        self._store.stalls.end(request.id)
        later_ms = self._context.now_ms() + _DELIVERY_MS
        self._store.outbox.mark_ended(
            request.id, later_ms if request.delivery == "waiting" else _AT_ONCE
        )
        if request.outcome == "timed_out" and request.code and self._store.channels.linked():
            self._store.expiries.add(request.id, self._store.owner.settings().away)
        if answer := self._store.approvals.answer(request.id):
            self._store.approvals.save_answer(answer._replace(acked=True))
            if answer.channel and self._needs_receipt(request, answer.channel):
                self._context.tell(answer.channel, wording.receipt(request, answer.decision))

    def _needs_receipt(self, request: Request, channel: str) -> bool:
        """Not if the prompt's edit will say it all."""
        if wording.is_plain_success(request) and channel in self._context.channels_that_edit:
            return not self._store.outbox.is_shown(channel, request.id)
        return request.delivery != "waiting"

    def _greeted(self, hello: Hello) -> None:
        claim_all(self._context, self._device_id, hello)
        self._store.devices.replace_projects(self._device_id, hello.projects)
        self._context.added_agents[self._device_id] = hello.added_agents
        if RULES not in hello.understands:
            self._store.rules.forget_machine(self._device_id)
        if WORK not in hello.understands:
            self._store.presences.change(self._device_id, working=False)
        # The bridge has told us every ending that it remembers. It has forgotten these.
        pending = set(hello.pending_approvals)
        self._withdraw("forgotten", lambda request: request.id not in pending)
        self._runs.only_these_remain(hello.sessions)

    def _withdraw(self, cause: str, is_meant: Callable[[Request], bool]) -> None:
        for request in filter(is_meant, self._store.approvals.unresolved(self._device_id)):
            self._end(request._replace(outcome="canceled", cause=cause))

    def adopt_edited_policy(self, hello: Hello) -> None:
        """On its own machine, the gateway follows a `policy.json` that was edited by hand."""
        owner, device = self._store.owner, self._store.devices.find(self._device_id)
        in_step = device and device.embedded and device.synced_revision == owner.revision()
        if not (in_step and hello.policy):
            return
        edited, policy = hello.policy, owner.settings().policy
        was_told = self._store.devices.was_synced_with(self._device_id, RULES)
        if not (was_told and RULES in hello.understands):  # What it says is a default, not an edit.
            edited = replace(edited, guard_every_mode=policy.guard_every_mode)
        was_clamped = not self._store.devices.was_synced_with(self._device_id, INQUIRIES)
        sent_seconds = min(policy.approval_timeout_seconds, RELEASED_MAX_TIMEOUT_SECONDS)
        if was_clamped and edited.approval_timeout_seconds == sent_seconds:
            edited = replace(edited, approval_timeout_seconds=policy.approval_timeout_seconds)
        if edited != policy:
            has_credentials = self._store.credentials.count() > 0
            owner.save_settings(with_edited_policy(owner.settings(), edited, has_credentials))


def _is_outdated(resolution: Resolution, known: Request) -> bool:
    if known.decided_by == "terminal":
        return resolution.decided_by != "terminal"
    return known.decided_by is not None and resolution.delivery == "waiting"
