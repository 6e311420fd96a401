"""The end of the log, as it grows. It only reads, and takes lines as it finds them."""

import time
from collections.abc import Iterator
from pathlib import Path

from pagr.audit.chain import segments

_POLL_SECONDS = 0.1


class Tail:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._segment: Path | None = None
        self._offset = 0
        self._last_line = b""

    def last(self, count: int) -> list[bytes]:
        """The newest whole lines. `follow` goes on from there."""
        files = segments(self._folder)
        self._segment = files[-1] if files else None
        lines = list(self._read_on())
        for earlier in reversed(files[:-1]):
            if len(lines) >= count:
                break
            with earlier.open("rb") as file:
                lines = [*file, *lines]
        return lines[max(len(lines) - count, 0) :]

    def follow(self) -> Iterator[bytes]:
        while True:
            # Listed first: once a later segment exists, this one has its last line.
            files = segments(self._folder)
            yield from self._read_on()
            later = [path for path in files if self._segment is None or path > self._segment]
            if later or (files and self._segment not in files):
                self._segment, self._offset, self._last_line = (later or files)[0], 0, b""
            else:
                time.sleep(_POLL_SECONDS)

    def _read_on(self) -> Iterator[bytes]:
        if self._segment is None:
            return
        try:
            file = self._segment.open("rb")
        except FileNotFoundError:
            return
        with file:
            file.seek(self._offset - len(self._last_line))
            if file.read(len(self._last_line)) != self._last_line:
                # A torn write was cut off, or a new log has this name. Repeats beat a gap.
                self._offset, self._last_line = file.seek(0), b""
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self._offset, self._last_line = self._offset + len(line), line
                yield line
