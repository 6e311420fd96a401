"""The Codex homes that hooks have named. A restarted bridge must find their requests again."""

import os
from pathlib import Path

import msgspec
import structlog

from pagr.system.files import replace_file

MAX_HOMES = 16

log = structlog.get_logger()


class NamedHomes:
    def __init__(self, path: Path) -> None:
        self._path = path

    def load(self) -> list[str]:
        """Oldest first. Losing the file costs little: the next hook names its home again."""
        try:
            homes = msgspec.json.decode(self._path.read_bytes(), type=list[str])
        except (OSError, ValueError, msgspec.DecodeError):
            return []
        return [home for home in homes if os.path.isdir(home)][-MAX_HOMES:]

    def save(self, homes: list[str]) -> None:
        try:
            replace_file(self._path, msgspec.json.encode(homes))
        except (OSError, UnicodeError) as error:
            log.warning("Codex's homes were not saved", cause=type(error).__name__)
