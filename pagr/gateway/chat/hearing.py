"""What is wrong with a channel's polling, and when that can be called over.

A poll that works may not return for a minute, so one that goes unrefused for a while counts too.
"""

from math import inf

import trio

from pagr.gateway.channels.base import ChannelError

REFUSAL_SECONDS = 3  # A service that refuses a poll does so at once.
# Two pollers take turns, so one poll that works does not end their quarrel. A rival is back after
# its pause, which is 30 s at most if it is Pagr. One that has outwaited that is given longer.
_RIVAL_SECONDS = 35
_SLOW_RIVAL_SECONDS = 90
_SAME_QUARREL_SECONDS = 300


class Hearing:
    def __init__(self) -> None:
        self._error: ChannelError | None = None
        self._over_at = inf
        self._quiet_seconds = inf  # How long polling must go unrefused.
        self._is_polling = False
        self._contested_at = -inf
        self._rival_seconds = _RIVAL_SECONDS

    @property
    def problem(self) -> str | None:
        return str(self._error) if self._error and trio.current_time() < self._over_at else None

    @property
    def is_contested(self) -> bool:
        return bool(self.problem and self._error and self._error.contested)

    def poll_began(self) -> None:
        self._is_polling = True
        self._over_at = min(self._over_at, trio.current_time() + self._quiet_seconds)

    def poll_worked(self) -> None:
        if not self.is_contested:
            self._error = None

    def poll_failed(self, error: ChannelError) -> None:
        now = trio.current_time()
        self._quiet_seconds = REFUSAL_SECONDS if error.lasting else inf
        if error.contested:
            if now - self._contested_at > _SAME_QUARREL_SECONDS:
                self._rival_seconds = _RIVAL_SECONDS
            elif not self.problem:
                self._rival_seconds = _SLOW_RIVAL_SECONDS
            self._quiet_seconds, self._contested_at = self._rival_seconds, now
        self._error, self._over_at, self._is_polling = error, inf, False

    def service_answered(self) -> None:
        """So a poll that is not refused is waiting, and not lost. It says nothing of a rival."""
        if not self.is_contested:
            self._quiet_seconds = REFUSAL_SECONDS
            if self._is_polling:
                self.poll_began()
