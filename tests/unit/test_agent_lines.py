"""The one reader of the lines that agents' processes write."""

import pytest
import trio.testing

from pagr.agents import lines
from pagr.agents.lines import Disconnected, LineReader, LineTooLong


def reader_of(data):
    stream = trio.testing.MemoryReceiveStream()
    stream.put_data(data)
    stream.put_eof()
    return LineReader(stream)


async def test_whole_lines_come_in_order_and_half_of_one_never_does():
    reader = reader_of(b"one\n\ntwo\nthr")
    assert [await reader.receive() for _ in range(3)] == [b"one", b"", b"two"]
    with pytest.raises(Disconnected, match="it exited"):
        await reader.receive()


async def test_a_line_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 10)
    with pytest.raises(LineTooLong):
        await reader_of(b"x" * 11).receive()
