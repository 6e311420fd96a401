import pytest

from actors.ledger.journal import Journal, LogDamaged, LogTooNew
from events.book import Book
from events.policy import Policy
from events.records import Head, open_record, seal_batch
from events.stored import FORMAT_VERSION, PolicyChanged, Snapshot
from pagr.bridge.disk import LocalDisk


class ShortWriter(LocalDisk):
    def append(self, name, data):
        return super().append(name, data[:7])


def timeout(seconds):
    return PolicyChanged(Policy(approval_timeout_seconds=seconds))


async def reopen(folder, disk=LocalDisk, **options):
    book, journal = Book(), Journal(disk(folder), **options)
    torn = await journal.recover(book, 0)
    return journal, book, torn


@pytest.fixture
async def segment(tmp_path):
    """A snapshot, then the batches (31), (32, 33) and (34, 35)."""
    journal, _, _ = await reopen(tmp_path / "log", ShortWriter)
    for batch in ([31], [32, 33], [34, 35]):
        await journal.append(list(map(timeout, batch)), 0)
    (path,) = (tmp_path / "log").iterdir()
    return path


def start_of_last_batch(data):
    return data.index(b'{"seq":5,')


async def test_short_writes_lose_nothing(segment):
    _, book, torn = await reopen(segment.parent)
    assert (book.policy.approval_timeout_seconds, torn) == (35, None)


@pytest.mark.parametrize("tear", ["cut mid-record", "cut between records", "hole"])
async def test_a_torn_batch_is_set_aside_whole(segment, tear):
    data = segment.read_bytes()
    last = start_of_last_batch(data)
    torn_data = {
        "cut mid-record": data[:-9],
        "cut between records": data[: data.index(b'{"seq":6,')],
        "hole": data[:last] + bytes(50) + data[last + 50 :],
    }[tear]
    segment.write_bytes(torn_data)

    _, book, torn = await reopen(segment.parent)

    assert book.policy.approval_timeout_seconds == 33
    assert segment.read_bytes() + (segment.parent / torn).read_bytes() == torn_data
    assert (await reopen(segment.parent))[2] == torn, "a crash now must not forget the tear"


async def test_any_changed_byte_before_the_last_batch_stops_recovery(segment):
    data = segment.read_bytes()
    disk = LocalDisk(segment.parent)
    for offset in range(start_of_last_batch(data)):
        disk.read = lambda _, at=offset: data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
        with pytest.raises(LogDamaged) as damage:
            await Journal(disk).recover(Book(), 0)
        seq = data.count(b"\n", 0, offset) + 1
        assert f"record {seq} " in damage.value.message
    assert segment.read_bytes() == data


async def test_a_torn_write_does_not_excuse_damage_to_the_one_before(segment):
    data = segment.read_bytes()
    segment.write_bytes(data[: start_of_last_batch(data) + 90].replace(b":33,", b":39,"))
    with pytest.raises(LogDamaged, match="record 4 "):
        await reopen(segment.parent)


async def test_start_up_needs_only_the_newest_segment(tmp_path):
    journal, book, _ = await reopen(tmp_path / "log", segment_bytes=1)
    book.apply(timeout(44))
    await journal.append([timeout(44)], 0)
    assert await journal.roll_if_full(book, 0)
    first, second = sorted((tmp_path / "log").iterdir())
    assert open_record(second.read_bytes()).prev.encode() in first.read_bytes()
    first.write_bytes(b"not read")

    assert (await reopen(tmp_path / "log"))[1].policy.approval_timeout_seconds == 44


async def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    data, _ = seal_batch([Snapshot(FORMAT_VERSION + 1, Policy(), (), (), ())], Head(), "")
    segment = tmp_path / "000000000001.jsonl"
    segment.write_bytes(data)
    with pytest.raises(LogTooNew):
        await reopen(tmp_path)
    assert segment.read_bytes() == data


async def test_a_deleted_log_is_not_written_to_in_silence(segment):
    journal, _, _ = await reopen(segment.parent)
    segment.unlink()
    with pytest.raises(OSError, match="deleted"):
        await journal.append([timeout(40)], 0)
