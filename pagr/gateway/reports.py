"""What the gateway does with a bridge's reports. Each can arrive twice, and does no more harm."""

from msgspec.structs import replace

from events.moments import from_iso
from events.projects import Project
from events.wire.reports import (
    Hello,
    ProjectGone,
    Prompt,
    Report,
    Resolution,
    Session,
    SessionEvent,
)
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.model import Request
from pagr.gateway.runs.news import RunNews
from pagr.gateway.setting_names import ends_step_up

_DELIVERY_MS = 3000  # Word that the agent took its answer comes sooner, and saves an edit.


class Reports:
    def __init__(self, context: Context, device_id: str) -> None:
        self._context = context
        self._store = context.store
        self._device_id = device_id
        self._runs = RunNews(context, device_id)

    def take(self, report: Report) -> None:
        with self._store.transaction():
            match report.payload:
                case Prompt() as prompt:
                    self._requested(prompt, report.at)
                case Resolution() as resolution:
                    self._resolved(resolution)
                case Hello() as hello:
                    self._greeted(hello)
                case Session() as session:
                    self._runs.updated(session)
                case SessionEvent() as event:
                    self._runs.happened(event)
                case Project() as project:
                    self._store.devices.save_project(self._device_id, project)
                case ProjectGone(project_id=project_id):
                    self._store.devices.remove_project(self._device_id, project_id)
        self._announce()

    def withdraw_all(self) -> None:
        with self._store.transaction():
            self._withdraw_except(set())
            self._runs.only_these_remain(())
        self._announce()

    def _announce(self) -> None:
        self._context.outbox_changed.notify()
        self._context.requests_changed.notify()

    def _origin(self, prompt: Prompt) -> str | None:
        namesakes = self._store.devices.namesakes(prompt.project_name)
        device = self._store.devices.find(self._device_id)
        if len(namesakes) < 2 or device is None:
            return None
        own = (p.repo_hint for _, p in namesakes if p.project_id == prompt.project_id)
        hint = next(own, None)
        return f"{hint.name} on {device.name}" if hint and hint.name else f"on {device.name}"

    def _requested(self, prompt: Prompt, sent_at: str) -> None:
        if self._store.approvals.find(prompt.approval_id):
            return
        now_ms = self._context.now_ms()
        skew_ms = now_ms - from_iso(sent_at)  # The bridge's clock need not agree with ours.
        code = None if prompt.tier == "A" else self._store.approvals.next_code(now_ms)
        asked_ms = from_iso(prompt.requested_at) + skew_ms
        ends_ms = from_iso(prompt.expires_at) + skew_ms
        request = Request(self._device_id, prompt, code, now_ms, ends_ms)
        self._store.approvals.save(request._replace(origin=self._origin(prompt)))
        if code is None:
            return
        delay_ms = self._store.owner.settings().text_delay_seconds * 1000
        # Whatever the delay, half of the request's time is left for an answer.
        due_ms = (
            asked_ms + min(delay_ms, (ends_ms - asked_ms) // 2) if prompt.dialog_open else now_ms
        )
        for channel in self._store.channels.linked():
            self._store.outbox.add_prompt(channel, prompt.approval_id, due_ms)

    def _resolved(self, news: Resolution) -> None:
        now_ms = self._context.now_ms()
        known = self._store.approvals.find(news.approval_id)
        if known is None:
            origin = self._origin(news.request)
            known = Request(self._device_id, news.request, None, now_ms, now_ms, origin=origin)
        elif known.device_id != self._device_id or _is_outdated(news, known):
            return
        ended = known._replace(
            outcome=news.resolution, decided_by=news.decided_by, delivery=news.delivery
        )
        if ended != known and news.request.approval_id == news.approval_id:
            self._end(ended)
        if news.receipt and not known.receipt and news.request.approval_id == news.approval_id:
            self._store.approvals.save(self._as_ended(ended)._replace(receipt=news.receipt))
            self._store.outbox.mark_ended(ended.id, self._context.now_ms())

    def _as_ended(self, request: Request) -> Request:
        return request._replace(ends_ms=min(request.ends_ms, self._context.now_ms()))

    def _end(self, request: Request) -> None:
        request = self._as_ended(request)
        self._store.approvals.save(request)
        pause_ms = _DELIVERY_MS if request.delivery == "waiting" else 0
        self._store.outbox.mark_ended(request.id, self._context.now_ms() + pause_ms)
        if answer := self._store.approvals.answer(request.id):
            self._store.approvals.save_answer(answer._replace(acked=True))
            if answer.channel and request.delivery != "waiting":
                self._context.tell(answer.channel, wording.receipt(request, answer.decision))

    def _greeted(self, hello: Hello) -> None:
        self._store.devices.replace_projects(self._device_id, hello.projects)
        # The bridge has told us every ending that it remembers. It has forgotten these.
        self._withdraw_except(set(hello.pending_approvals))
        self._runs.only_these_remain(hello.sessions)

    def _withdraw_except(self, still_pending: set[str]) -> None:
        for request in self._store.approvals.unresolved(self._device_id):
            if request.id not in still_pending:
                self._end(request._replace(outcome="canceled"))

    def adopt_edited_policy(self, hello: Hello) -> None:
        """On its own machine, the gateway follows a `policy.json` that was edited by hand."""
        owner, device = self._store.owner, self._store.devices.find(self._device_id)
        in_step = device and device.embedded and device.synced_revision == owner.revision()
        if in_step and hello.policy and hello.policy != owner.settings().policy:
            edited = replace(owner.settings(), policy=hello.policy)
            if ends_step_up(owner.settings(), edited) and self._store.credentials.count():
                # That needs the password, and a deleted file would read as the default.
                edited = replace(edited, policy=replace(hello.policy, high_risk_by_text=False))
            owner.save_settings(edited)


def _is_outdated(news: Resolution, known: Request) -> bool:
    if known.decided_by == "terminal":
        return news.decided_by != "terminal"
    return known.decided_by is not None and news.delivery == "waiting"
