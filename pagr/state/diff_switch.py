"""`diffs.json`: whether a change may be shown on the phone. No gateway can write this file."""

from events.base import Value
from events.errors import PagrError
from pagr.state.home import Home
from pagr.system.files import read_json, write_json

FILE_NAME = "diffs.json"

_HINT = "Until `pagr diffs enable` rewrites it, no diff is shown."


class _Stored(Value, frozen=True):
    enabled: bool


class DiffSwitch:
    def __init__(self, home: Home) -> None:
        self._path = home.root / FILE_NAME

    def is_on(self) -> bool:
        """Off until it is set, and while the file cannot be read."""
        try:
            stored = read_json(self._path, _Stored, _HINT)
        except PagrError:
            return False
        return stored is not None and stored.enabled

    def set(self, on: bool) -> None:
        write_json(self._path, _Stored(on))
