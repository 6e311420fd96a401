"""Who won between Pagr's answer and the terminal's. Claude Code tells a waiting hook nothing."""

import math
from collections.abc import Callable

import trio

from actors.transport.desk import Desk, Waiter
from events.base import Receipt
from events.stored import TerminalAnswer
from pagr.agents.claude.session_files import Transcript, last_written, session_status

_LOOK_SECONDS = 0.1
_IDLE_LOOK_SECONDS = 1
_STALE_STATUS_SECONDS = 0.3  # Before this, "waiting" may still speak of the dialog before.
_CLOSED_FOR_SECONDS = 0.5  # Outlasts the gap between two dialogs, and lets a No show itself.
_UNSEEN_CLOSED_FOR_SECONDS = 1.2  # For a dialog that was answered too fast to be seen open.
_ROW_SECONDS = 2  # A refusal's row is written within 0.3 s on an idle machine.
_RUNNING_SECONDS = 900  # Longer than Claude Code lets a command run in the foreground.


class Race:
    """Later hooks report through `saw`. `watch` adds what the session's files show, if any."""

    def __init__(
        self,
        desk: Desk,
        waiter: Waiter,
        transcript: Transcript | None = None,
        status_path: str | None = None,
        status_written: int | None = None,
    ) -> None:
        self.waiter = waiter
        self._desk = desk
        self._transcript = transcript
        self._status_path = status_path
        self._status_written = status_written or last_written(status_path)
        self._began = trio.current_time()
        self._watch_until = math.inf
        self._dialog_seen = False
        self._dialog_closed_at: float | None = None
        self._known = False  # Whether something has shown what the agent did.
        self._overruled = False  # Whether the terminal is on record as the winner.
        # What to record, and when, unless something shows what the agent did before then.
        self._fallback: tuple[float, Callable[[], None]] | None = None

    def saw(
        self,
        answer: TerminalAnswer,
        sign: str,
        receipt: Receipt | None = None,
        by_person: bool = False,
    ) -> None:
        told = self.waiter.told
        if told is None or by_person or self._overruled or answer not in (told.decision, "unknown"):
            self._overruled = True
            self._desk.seen_in_terminal(self.waiter, answer, sign)
        elif self._fallback:
            self._desk.answer_taken(self.waiter)
        if receipt:
            self._desk.ran(self.waiter, receipt)
        self._known, self._fallback, self._status_path = True, None, None

    def call_ended(self) -> None:
        """Its row, which says who decided, comes just after its last hook."""
        self._watch_until = min(self._watch_until, trio.current_time() + _ROW_SECONDS)

    def hook_dropped(self) -> None:
        """No, Esc and exit all stop the hook. The transcript tells them apart."""
        self.waiter.end(None)
        self._unless_shown(lambda: self.saw("unknown", "hook_dropped"), _ROW_SECONDS / 2)

    def hook_answered(self) -> None:
        """A deny that came after a Yes is ignored in silence, while the command runs on."""
        told, dialog = self.waiter.told, self.waiter.asker.dialog
        if told and told.decision == "deny" and dialog == "open" and self._can_be_shown():
            self._unless_shown(lambda: self._desk.answer_unconfirmed(self.waiter), _ROW_SECONDS)
        else:
            self._desk.answer_taken(self.waiter)

    def hook_ended(self) -> None:
        has_files = self.waiter.request and self._transcript and self._transcript.exists()
        seconds = _RUNNING_SECONDS if has_files else _CLOSED_FOR_SECONDS + _LOOK_SECONDS
        self._watch_until = min(self._watch_until, trio.current_time() + seconds)

    async def watch(self, returning: bool) -> None:
        if returning:  # Its dialog opened long ago, and may have closed while the bridge was down.
            self._dialog_seen = self._status() == "waiting"
            if self._status() in ("busy", "idle"):
                self.saw("unknown", "status_file")
        while self._fallback or (
            (self._transcript or self._status_path) and trio.current_time() < self._watch_until
        ):
            urgent = self._fallback or self._dialog_closed_at or not self.waiter.over
            await trio.sleep(_LOOK_SECONDS if urgent else _IDLE_LOOK_SECONDS)
            self._look()

    def _look(self) -> None:
        if self._transcript and (result := self._transcript.result()):
            self._transcript = None
            self.saw(result.answer, "transcript", result.receipt, result.by_person)
        self._look_at_dialog()
        if self._fallback and trio.current_time() >= self._fallback[0]:
            record, self._fallback = self._fallback[1], None
            record()

    def _look_at_dialog(self) -> None:
        now, status = trio.current_time(), self._status()
        if status == "waiting":
            self._dialog_seen |= now - self._began >= _STALE_STATUS_SECONDS
            self._dialog_closed_at = None
        elif status and self._dialog_closed_at is not None:
            needed = _CLOSED_FOR_SECONDS if self._dialog_seen else _UNSEEN_CLOSED_FOR_SECONDS
            if now - self._dialog_closed_at >= needed:
                self._dialog_closed_at = None
                # A refusal would have stopped the hook, or shown itself by now.
                running = status == "busy" and (self.waiter.told or not self.waiter.over)
                self.saw("allow" if running else "unknown", "status_file", by_person=True)
        elif status and not self.waiter.over:  # Our own answer closes it too.
            has_changed = last_written(self._status_path) != self._status_written
            self._dialog_closed_at = now if self._dialog_seen or has_changed else None
        if self._status_path is None:
            self._dialog_closed_at = None

    def _status(self) -> str | None:
        return session_status(self._status_path) if self._status_path else None

    def _can_be_shown(self) -> bool:
        return not self._known and self._transcript is not None and self._transcript.exists()

    def _unless_shown(self, record: Callable[[], None], seconds: float) -> None:
        if self._can_be_shown():
            self._fallback = trio.current_time() + seconds, record
        else:
            record()
