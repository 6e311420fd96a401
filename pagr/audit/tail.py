"""The end of the log, as it grows. It only reads, and takes lines as it finds them."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pagr.audit.chain import segments

_POLL_SECONDS = 0.1


class Tail:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._segment: Path | None = None
        self._offset = 0
        self._last_line = b""

    def last(self, count: int) -> Iterator[bytes]:
        """The newest whole lines. Once they are read, `follow` goes on from there."""
        found = 0
        for segment in reversed(segments(self._folder)):
            self._move_to(segment)
            lines = list(self._read_on())
            found += len(lines)
            passed = lines[: max(found - count, 0)]
            self._offset, self._last_line = sum(map(len, passed)), passed[-1] if passed else b""
            if found >= count:
                break
        return islice(self.new_lines(), min(found, count))

    def follow(self) -> Iterator[bytes]:
        while True:
            yield from self.new_lines()
            time.sleep(_POLL_SECONDS)

    def new_lines(self) -> Iterator[bytes]:
        """What has been written since the last line that was read."""
        while True:
            # Listed first: once a later segment exists, this one has its last line.
            files = segments(self._folder)
            yield from self._read_on()
            later = [path for path in files if self._segment is None or path > self._segment]
            if not later and (not files or self._segment in files):
                return
            self._move_to((later or files)[0])

    def _move_to(self, segment: Path) -> None:
        self._segment, self._offset, self._last_line = segment, 0, b""

    def _read_on(self) -> Iterator[bytes]:
        if self._segment is None:
            return
        with suppress(FileNotFoundError), self._segment.open("rb") as file:
            file.seek(self._offset - len(self._last_line))
            if file.read(len(self._last_line)) != self._last_line:
                # A torn write was cut off, or a new log has this name. Repeats beat a gap.
                self._offset, self._last_line = file.seek(0), b""
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self._offset, self._last_line = self._offset + len(line), line
                yield line
