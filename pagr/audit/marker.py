"""The note that a prune leaves, so that its gap is not taken for a removed segment."""

from pathlib import Path

from events.base import Value
from events.records import Head
from pagr.system.files import read_json, write_json

MARKER_NAME = "pruned.json"


class Pruned(Value, frozen=True):
    through: Head  # The last record that was deleted. The chain must go on from it.
    at: str


def read_marker(folder: Path) -> Pruned | None:
    hint = "Restore it from a backup, or run `pagr log set-aside` to keep this log and begin anew."
    return read_json(folder / MARKER_NAME, Pruned, hint)


def write_marker(folder: Path, marker: Pruned) -> None:
    write_json(folder / MARKER_NAME, marker)
