"""`rules.toml`, which the person, the command line and the bridge all read and write."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from events.errors import PagrError, Refused
from events.standing import MAX_RULES, WrittenRule
from pagr.state.home import Home
from pagr.state.rule_text import read_rules
from pagr.state.written_text import read_text
from pagr.system.files import locked, replace_file
from pagr.system.stamps import Stamp, settled_stamp

MAX_BYTES = 4 << 20
_HINT = "Mend that file. Until then nothing is allowed automatically."


class RuleFile:
    def __init__(self, home: Home, patience: float | None = None) -> None:
        """`patience` bounds how long an edit waits for another."""
        self._home = home
        self._patience = patience
        self._stamp: Stamp | None = None
        self._text = ""
        self._loaded: tuple[WrittenRule, ...] | PagrError = ()

    def load(self) -> tuple[WrittenRule, ...]:
        """The same object for as long as the text stays the same."""
        path = self._home.rules
        stamp = settled_stamp(path)
        if stamp is None or stamp != self._stamp:
            if (text := _text_of(path)) != self._text:
                try:
                    self._loaded = _rules_of(text, path)
                except PagrError as error:
                    self._loaded = error
            self._text, self._stamp = text, stamp
        if isinstance(self._loaded, PagrError):
            raise self._loaded.with_traceback(None)
        return self._loaded

    def edit(self, add: Sequence[WrittenRule], remove: Sequence[WrittenRule]) -> None:
        """Comments and layout stay. A rule that is added again takes its new reason, if any."""
        from pagr.state.rule_edits import edited, meaning  # Slow to import, and seldom wanted.

        path = self._home.rules
        self._home.create()
        with _explained(path), locked(self._home.lock("rules"), self._patience):
            text = _text_of(path)
            had = _rules_of(text, path)
            rules = {meaning(rule): rule for rule in had}
            new = [rule for rule in dict.fromkeys(add) if meaning(rule) not in rules]
            gone = [rule for rule in remove if meaning(rule) in rules]
            if len(had) + len(new) - len(gone) > MAX_RULES:
                hint = "Remove some with `pagr rules remove`, or use shorter patterns."
                raise Refused(f"There are already {MAX_RULES:,} rules, which is the limit.", hint)
            reworded = [r for r in add if r.reason and rules.get(meaning(r), r) != r]
            if new or reworded or gone:
                _save(path, edited(text, had, [*new, *reworded], gone))


def read_rule_file(path: Path) -> tuple[WrittenRule, ...]:
    """For a file other than the home's own. A missing one has no rules."""
    return _rules_of(_text_of(path), path)


def _save(path: Path, text: str | None) -> None:
    if text is None:
        hint = "Edit it by hand, or give each list a plain `allow = [...]` under its heading."
        raise PagrError(f"{path} is laid out in a way that Pagr cannot change safely.", hint)
    if len(data := text.encode()) > MAX_BYTES:
        hint = "Remove some rules, or shorten their reasons."
        raise Refused(f"{path} would pass {MAX_BYTES >> 20} MiB, which is the limit.", hint)
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o600
    # Replacing a file takes no right to write it, so that is asked here.
    if path.exists() and not (mode & 0o222 and os.access(path, os.W_OK)):
        raise _unwritable(path, "it is read-only")
    replace_file(path, data, mode)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except BlockingIOError:
        hint = "Try again when that has finished."
        raise PagrError(f"Another Pagr command is changing {path}.", hint) from None
    except PermissionError:
        raise _unwritable(path, "its folder or its lock is read-only") from None


def _unwritable(path: Path, cause: str) -> PagrError:
    hint = f"Make {os.path.realpath(path)} writable, or change it wherever it comes from."
    return PagrError(f"{path} cannot be changed: {cause}.", hint)


def _text_of(path: Path) -> str:
    return read_text(path, MAX_BYTES, lambda cause: _unreadable(path, cause))


def _rules_of(text: str, path: Path) -> tuple[WrittenRule, ...]:
    try:
        return read_rules(text)
    except ValueError as error:
        raise _unreadable(path, str(error)) from None
    except RecursionError:
        raise _unreadable(path, "it is nested too deeply") from None


def _unreadable(path: Path, cause: str) -> PagrError:
    return PagrError(f"{path} cannot be read: {cause}.", _HINT)
