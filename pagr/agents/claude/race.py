"""Who won between Pagr's answer and the dialog's. Claude Code tells a waiting hook nothing."""

import math
from collections.abc import Callable

import trio

from actors.transport.port import Waiter, WaitingPort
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
        waiters: WaitingPort,
        waiter: Waiter,
        transcript: Transcript | None = None,
        status_path: str | None = None,
        status_written: int | None = None,
        contested: bool = False,
        is_inquiry: bool = False,
    ) -> None:
        """`contested` says that a dialog could be answered first, though none was seen open."""
        self.waiter = waiter
        self._waiters = waiters
        self._transcript = transcript
        self._is_inquiry = is_inquiry
        # A request that is back after a restart had the dialog that it was first logged with.
        self._has_dialog = (waiter.request or waiter.asker).dialog == "open"
        self._contested = contested or self._has_dialog
        self._status_path = status_path if self._has_dialog or last_written(status_path) else None
        self._status_written = status_written or last_written(status_path)
        self._began = trio.current_time()
        self._watch_until = math.inf
        self._dialog_seen = False
        self._dialog_closed_at: float | None = None
        self._known = False  # Whether something has shown what the agent did.
        self._has_row = False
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
            self._waiters.seen_in_terminal(self.waiter, answer, sign)
        elif self._fallback and answer == "unknown":
            return  # That a turn has ended does not show whose answer stood.
        elif self._fallback:
            self._waiters.answer_taken(self.waiter)
        if receipt:
            self._waiters.ran(self.waiter, receipt)
        self._known, self._fallback, self._status_path = True, None, None

    def dialog_gone(self, seconds: float) -> None:
        """`saw` or `infer` follows within that time, so nothing need be guessed before then."""
        self.waiter.end(None)
        self._status_path = None
        if self._fallback:
            self._fallback = self._fallback[0] + seconds, self._fallback[1]

    def infer(self, answer: TerminalAnswer, sign: str) -> None:
        """From the lack of a hook, which the call's own row outweighs."""
        if not self._has_row:
            self.saw(answer, sign)

    def call_ended(self) -> None:
        """Its row, which says who decided, comes just after its last hook."""
        self._watch_until = min(self._watch_until, trio.current_time() + _ROW_SECONDS)

    def hook_dropped(self) -> None:
        """No, Esc and exit all stop the hook. The transcript tells them apart."""
        self.waiter.end(None)
        if not self._known and self._transcript and self._transcript.exists():
            self._fallback = trio.current_time() + _ROW_SECONDS / 2, self._record_drop
        else:
            self._record_drop()

    def hook_answered(self) -> None:
        """A deny that came after a Yes is ignored in silence, while the command runs on.

        So is a late answer to a question or a plan, where even two allows can differ.
        """
        told = self.waiter.told
        could_differ = told and (told.decision == "deny" or self._is_inquiry)
        if could_differ and self._contested and not self._known:
            self._fallback = trio.current_time() + _ROW_SECONDS, self._record_doubt
        else:
            self._waiters.answer_taken(self.waiter)

    def hook_ended(self) -> None:
        has_files = self.waiter.request and self._transcript and self._transcript.exists()
        seconds = _RUNNING_SECONDS if has_files else _CLOSED_FOR_SECONDS + _LOOK_SECONDS
        self._watch_until = min(self._watch_until, trio.current_time() + seconds)

    async def watch(self, returning: bool) -> None:
        if returning:  # Its dialog opened long ago, and may have closed while the bridge was down.
            self._dialog_seen = self._status() == "waiting"
            if self._has_dialog and self._status() in ("busy", "idle"):
                self.saw("unknown", "status_file")
        await self.follow()

    async def follow(self) -> None:
        """Until there is nothing left to look for. The hook's end can leave something new."""
        while self._fallback or (
            (self._transcript or self._status_path) and trio.current_time() < self._watch_until
        ):
            urgent = self._fallback or self._dialog_closed_at or not self.waiter.over
            await trio.sleep(_LOOK_SECONDS if urgent else _IDLE_LOOK_SECONDS)
            self._look()

    def _look(self) -> None:
        if self._transcript and (result := self._transcript.result()):
            self._transcript, self._has_row = None, True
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
                # But a session is as busy after a plan's feedback as after its approval.
                is_yes = running and not self._is_inquiry
                self.saw("allow" if is_yes else "unknown", "status_file", by_person=True)
        elif status and not self.waiter.over:  # Our own answer closes it too.
            has_changed = last_written(self._status_path) != self._status_written
            closed = self._dialog_seen or (self._has_dialog and has_changed)
            self._dialog_closed_at = now if closed else None
        if self._status_path is None:
            self._dialog_closed_at = None

    def _status(self) -> str | None:
        return session_status(self._status_path) if self._status_path else None

    def _record_drop(self) -> None:
        if self.waiter.told and not self._overruled:
            self._record_doubt()
        else:
            self.saw("unknown", "hook_dropped")

    def _record_doubt(self) -> None:
        self._waiters.answer_unconfirmed(self.waiter)
