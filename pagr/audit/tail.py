"""The end of the log, as it grows. It only reads, and takes lines as it finds them."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path
from typing import BinaryIO

from pagr.audit.chain import segments

_POLL_SECONDS = 0.1
_MARKS = 4096  # More lines than one write holds.
_MARK_BYTES = 32  # The end of a line, which is part of its hash.


class Tail:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._segment: Path | None = None
        self._marks: deque[tuple[int, bytes]] = deque(maxlen=_MARKS)  # Where lines ended, and how.

    def last(self, count: int) -> Iterator[bytes]:
        """The newest whole lines. Once they are read, `follow` goes on from there."""
        found = 0
        for segment in reversed(segments(self._folder)):
            self._move_to(segment)
            lines = list(self._read_on())
            found += len(lines)
            passed = lines[: max(found - count, 0)]
            self._marks.clear()
            ends = accumulate(map(len, passed))
            self._marks.extend(zip(ends, (line[-_MARK_BYTES:] for line in passed), strict=True))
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
        self._segment = segment
        self._marks.clear()

    def _read_on(self) -> Iterator[bytes]:
        if self._segment is None:
            return
        with suppress(FileNotFoundError), self._segment.open("rb") as file:
            offset = file.seek(self._last_surviving_end(file))
            for line in file:
                if not line.endswith(b"\n"):
                    return
                offset += len(line)
                self._marks.append((offset, line[-_MARK_BYTES:]))
                yield line

    def _last_surviving_end(self, file: BinaryIO) -> int:
        """Lines go when a torn write is cut off, or when a new log takes this name."""
        while self._marks:
            end, ending = self._marks[-1]
            file.seek(end - len(ending))
            if file.read(len(ending)) == ending:
                return end
            self._marks.pop()
        return 0
