"""`runs.json`: the owner's switch for started runs. No command from a gateway writes this file."""

import os

from events.base import Value
from events.errors import PagrError
from pagr.state.home import Home
from pagr.system.files import read_json, write_json

FILE_NAME = "runs.json"

_HINT = "Until `pagr sessions enable` or `pagr sessions disable` rewrites it, no agent is started."


class _Stored(Value, frozen=True):
    enabled: bool


class Switch:
    def __init__(self, home: Home) -> None:
        self._path = home.root / FILE_NAME

    def is_on(self) -> bool:
        """On until it is first set. Raises PagrError if the file cannot be read."""
        stored = read_json(self._path, _Stored, _HINT)
        if stored is None and os.path.islink(self._path):
            raise PagrError(f"{self._path} is a symlink that leads nowhere.", _HINT)
        return stored is None or stored.enabled

    def set(self, on: bool) -> None:
        write_json(self._path, _Stored(on))
