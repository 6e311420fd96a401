"""Where each command of a list runs, given that any command before it may have failed."""

from actors.classifier.shell.script import Operator
from actors.classifier.shell.values import Folders

_MAX_FOLDERS = 6


def either(first: Folders, second: Folders) -> Folders:
    if first is second or not second:
        return first
    merged = tuple(dict.fromkeys(first + second))
    return merged if len(merged) <= _MAX_FOLDERS else (None, *merged[1 - _MAX_FOLDERS :])


class FolderTracker:
    """`cd a && b` runs `b` in `a`. `cd a || b` runs it where it was, and `cd a; b` in either."""

    def __init__(self, start: Folders) -> None:
        self.current = start
        self._on_success: Folders = start
        self._on_failure: Folders = ()
        self._skipped_success: Folders = ()
        self._skipped_failure: Folders = ()
        self._list_start = start
        self._unsure = False
        self._open_blocks = 0
        self._outer: list[tuple[Folders, Folders, Folders, Folders]] = []

    def ran(self, moved_to: Folders | None = None, may_fail: bool = True) -> None:
        if moved_to is None:
            self._on_success = self._on_failure = self.current
        elif self._unsure:
            self._on_success = self._on_failure = either(moved_to, self.current)
        else:
            self._on_success = moved_to
            self._on_failure = self.current if may_fail or self._open_blocks else ()

    def passed(self, operator: Operator) -> None:
        if operator == "(":
            self._outer.append(
                (self.current, self._skipped_success, self._skipped_failure, self._list_start)
            )
            self._skipped_success = self._skipped_failure = ()
            self._list_start = self.current
        elif operator == ")":
            if self._outer:
                saved = self._outer.pop()
                self.current, self._skipped_success, self._skipped_failure, self._list_start = saved
            self.ran()
        elif operator in ("|", "!"):  # Shells differ on whether a `cd` in a pipeline lasts.
            self._unsure = True
        else:
            self._open_blocks += (operator == "begin") - (operator == "end")
            self._end_pipeline(operator)

    def _end_pipeline(self, operator: Operator) -> None:
        success = either(self._on_success, self._skipped_success)
        failure = either(self._on_failure, self._skipped_failure)
        self._skipped_success = self._skipped_failure = ()
        self._unsure = False
        if operator == "&&":
            self.current, self._skipped_failure = success, failure
        elif operator == "||":
            self.current, self._skipped_success = failure or self.current, success
        elif operator == "&":
            self.current = self._list_start
        else:
            self.current = self._list_start = either(success, failure)
        self.ran()
