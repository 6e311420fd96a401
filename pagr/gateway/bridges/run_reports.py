"""What a bridge reports of its runs, and which of that the person is told."""

from collections.abc import Iterable

from msgspec.structs import replace

from events.wire.reports import Session, SessionEvent
from pagr.agents import known
from pagr.agents.abilities import Ability
from pagr.gateway.context import Context
from pagr.gateway.conversation import run_wording
from pagr.gateway.conversation.model import Text
from pagr.gateway.conversation.run_closings import CLOSING, Closing
from pagr.gateway.store.exchanges import ENDED
from pagr.gateway.store.runs import StoredRun

_FORGOTTEN = "Its machine no longer knows of it."


class RunReports:
    def __init__(self, context: Context, device_id: str) -> None:
        self._context = context
        self._store = context.store
        self._device_id = device_id

    def updated(self, session: Session) -> None:
        known = self._store.runs.find(session.session_id)
        if known and (known.device_id != self._device_id or session.turn < known.session.turn):
            return
        run = (
            known._replace(session=session) if known else StoredRun(self._device_id, None, session)
        )
        if known and known.session.status == "unknown" and run.is_active:
            run = run._replace(told_turn=session.turn - 1)  # Found again, so its end is news.
        elif not run.is_active and run.told_turn < session.turn:
            run = run._replace(told_turn=session.turn)
            wants_results = self._store.owner.settings().notifications != "approvals"
            # Whoever gave the order hears of a failure or a stop, whatever else they chose.
            is_owed = run.channel and session.status != "completed"
            if known and (wants_results or is_owed):
                text, may_ask = run_wording.result(session), session.status == "completed"
                self._tell(run.channel, text, session.session_id, may_ask)
        elif known and known.session.status in ENDED and session.turn == known.session.turn:
            return  # An older report of a turn that has ended.
        self._store.runs.save(run)
        if session.status in ENDED:
            self._store.exchanges.closed(session)
        self._context.devices_changed.notify()

    def happened(self, event: SessionEvent) -> None:
        settings, run = self._store.owner.settings(), self._store.runs.find(event.session_id)
        projects = self._store.devices.projects(self._device_id)
        name = next((p.display_name for p in projects if p.project_id == event.project_id), None)
        if name is None or (run and run.device_id != self._device_id):
            return
        if run and run.is_active and event.kind == "progress" and settings.wants_progress:
            text = run_wording.news("⋯", name, event.provider, "says", event.summary)
            self._tell(run.channel, text, event.session_id)
        elif run is None and event.kind == "completed" and settings.wants_terminal_results:
            text = run_wording.news(
                "🏁", name, event.provider, "finished in its terminal", event.summary
            )
            closing = Closing(event.session_id, self._device_id, event.project_id, event.at[:40])
            spec = known.find(event.provider)
            if spec and not spec.can(Ability.CARRYING_ON):
                text += run_wording.how_to_start_anew(name, event.provider)
            else:
                text += run_wording.how_to_go_on(name)
                continuations = self._store.continuations
                continuations.note_turn(self._device_id, event.project_id, closing.ended_at)
            self._tell(None, text, closing.subject, may_ask=True)

    def only_these_remain(self, sessions: Iterable[Session], why: str = _FORGOTTEN) -> None:
        remembered = {session.session_id: session for session in sessions}
        for session in remembered.values():
            self.updated(session)
        ordered = {order.session_id for order in self._store.runs.orders(self._device_id)}
        for run in self._store.runs.active(self._device_id):
            if run.session.session_id not in remembered.keys() | ordered:
                turn = max(run.session.turn, 1)
                lost = {"status": "unknown", "active_turn": False, "turn": turn, "result": why}
                self.updated(replace(run.session, **lost))

    def _tell(
        self, channel: str | None, text: Text, session_id: str, may_ask: bool = False
    ) -> None:
        linked = self._store.channels.linked()
        topic = CLOSING + self._context.entropy.token() if may_ask else None
        for kind in [channel] if channel in linked else linked:
            self._context.tell(kind, text, session_id, topic)
