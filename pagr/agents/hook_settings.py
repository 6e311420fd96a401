"""Pagr's entries in an agent's JSON settings, which belong to the person and to other tools too.

The shape is `{"hooks": {EVENT: [{"matcher": ..., "hooks": [ENTRY, ...]}, ...]}}`.
"""

import copy
import json
import math
import shlex
import stat
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from events.errors import PagrError
from pagr.state.home import Home
from pagr.system.files import replace_file, without_repeats

Json = dict[str, Any]

_SIGNATURE = "import pagr_hook;pagr_hook.main()"
# Given a missing script file Python exits 2, which an agent reads as a refusal. `-c` exits 1.
_LAUNCHER = f"import sys;sys.path.append(sys.argv[1]);{_SIGNATURE}"
_HOOK_FOLDER = Path(__file__).absolute().parent.parent / "hook"
_MATCH_EVERY_TOOL = (None, "", "*")
_VACANT: Json = {"hooks": []}


def hook_entry(home: Home, agent: str, timeout: int, variables: Sequence[str] = ()) -> Json:
    arguments = [str(_HOOK_FOLDER), str(home.socket("bridge")), agent, *variables]
    command = shlex.join([sys.executable, "-I", "-S", "-c", _LAUNCHER, *arguments])
    return {"type": "command", "command": command, "timeout": timeout}


def is_ours(entry: Json) -> bool:
    return _SIGNATURE in str(entry.get("command"))


class HookSettings:
    """`wanted` maps each event to Pagr's entry. A file that is not understood is a PagrError.

    With `keep_positions`, a group of Pagr's that others follow is emptied rather than removed.
    """

    def __init__(self, path: Path, keep_positions: bool = False) -> None:
        self._keep_positions = keep_positions
        self.path = path
        self.backup = path.with_name(f"{path.name}.pagr-backup")

    def load(self) -> Json:
        return self._parse(self._read())

    def our_entries(self, event: str) -> list[Json]:
        groups = self.load().get("hooks", {}).get(event, [])
        return [entry for group in groups for entry in group["hooks"] if is_ours(entry)]

    def holds_exactly(self, wanted: Mapping[str, Json]) -> bool:
        settings = self.load()
        return _with_entries(settings, wanted, self._keep_positions) == settings

    def set_entries(self, wanted: Mapping[str, Json]) -> bool:
        """Make these Pagr's only entries. True if the file changed."""
        original = self._read()
        settings = self._parse(original)
        updated = _with_entries(settings, wanted, self._keep_positions)
        if updated == settings:
            return False
        self._write(updated, original)
        return True

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise unreadable(self.path, str(error.strerror)) from error

    def _parse(self, data: bytes | None) -> Json:
        if data is None or not data.strip():
            return {}
        try:
            settings: Json = json.loads(
                data,
                object_pairs_hook=without_repeats,
                parse_float=_finite,
                parse_constant=_finite,
            )
            _check_shape(settings)
        except (ValueError, RecursionError) as error:
            raise unreadable(self.path, str(error)) from error
        return settings

    def _write(self, settings: Json, original: bytes | None) -> None:
        try:
            if original is None:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                mode = 0o600
            else:
                replace_file(self.backup, original)
                mode = stat.S_IMODE(self.path.stat().st_mode)
            replace_file(self.path, _encode(settings), mode)
        except OSError as error:
            raise unwritable(self.path, error) from error


def unwritable(path: Path, error: OSError) -> PagrError:
    return PagrError(
        f"{path} cannot be written: {error.strerror}.",
        "Check that its folder is writable and that the disk has room.",
    )


def unreadable(path: Path, cause: str) -> PagrError:
    return PagrError(
        f"{path} cannot be read: {cause}.",
        "Pagr left the file as it is. Correct it and run the command again.",
    )


def _encode(settings: Json) -> bytes:
    text = json.dumps(settings, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    return text.encode(errors="backslashreplace")  # A lone surrogate becomes its JSON escape.


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):  # Python reads these, but JSON has none.
        raise ValueError(f"`{text}` is not a number that JSON can hold")
    return number


def _check_shape(settings: Any) -> None:
    _expect(settings, dict, "the top level")
    _expect(settings.get("hooks", {}), dict, "`hooks`")
    for event, groups in settings.get("hooks", {}).items():
        _expect(groups, list, f"`hooks.{event}`")
        for position, group in enumerate(groups):
            place = f"hooks.{event}[{position}]"
            _expect(group, dict, f"`{place}`")
            _expect(group.get("hooks"), list, f"`{place}.hooks`")
            for index, entry in enumerate(group["hooks"]):
                _expect(entry, dict, f"`{place}.hooks[{index}]`")


def _expect(value: object, kind: type, place: str) -> None:
    if not isinstance(value, kind):
        raise ValueError(f"{place} is not {'an object' if kind is dict else 'a list'}")


def _with_entries(settings: Json, wanted: Mapping[str, Json], keep_positions: bool) -> Json:
    """A container goes only if taking out Pagr's entries emptied it."""
    updated = copy.deepcopy(settings)
    hooks = updated.get("hooks", {})
    for event in {**hooks, **wanted}:
        if groups := _with_entry(hooks.get(event, []), wanted.get(event), keep_positions):
            hooks[event] = groups
        elif hooks[event]:
            del hooks[event]
    if hooks:
        updated["hooks"] = hooks
    elif settings.get("hooks"):
        del updated["hooks"]
    return updated


def _with_entry(groups: list[Json], unplaced: Json | None, keep_positions: bool) -> list[Json]:
    """The new entry takes the place of the first old one that hears every tool."""
    kept = []
    last_of_others = max(
        (at for at, group in enumerate(groups) if not all(map(is_ours, group["hooks"]))), default=0
    )
    for position, group in enumerate(groups):
        entries = []
        for entry in group["hooks"]:
            if not is_ours(entry):
                entries.append(entry)
            elif unplaced and group.get("matcher") in _MATCH_EVERY_TOOL:
                entries.append(unplaced)
                unplaced = None
        if entries or not group["hooks"] or (keep_positions and position < last_of_others):
            kept.append(group | {"hooks": entries})
    if unplaced is None:
        return kept
    if keep_positions and _VACANT in kept[:last_of_others]:  # Or each reinstall would add a gap.
        kept[kept.index(_VACANT)] = {"hooks": [unplaced]}
        return kept
    return [*kept, {"hooks": [unplaced]}]
