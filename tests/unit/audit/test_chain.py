import hashlib
from itertools import combinations

import pytest
from msgspec.structs import replace

from events.errors import PagrError
from events.stored import BridgeStarted, BridgeStopping
from pagr.audit.chain import read_chain, segments
from pagr.audit.verify import verify_chain
from tests.unit.audit.reading import replayed


def damage(folder, running=False, noted=None):
    return verify_chain(folder, lambda: running, noted).damage


def lines_of(folder):
    """Each record's file and line, in order."""
    return [
        (path, line) for path in segments(folder) for line in path.read_bytes().splitlines(True)
    ]


def rewrite(folder, lines):
    for path in segments(folder):
        path.write_bytes(b"".join(line for home, line in lines if home == path))


def test_every_changed_byte_is_found_at_its_record(log):
    request = log.ask("pnpm add zod")
    log.roll()
    log.answer(request, "allow")
    last_batch = log.head.seq + 1
    log.deliver(request)
    seq = 1
    for path in segments(log.folder):
        with path.open("r+b", buffering=0) as file:
            for offset, byte in enumerate(file.read()):
                file.seek(offset)
                file.write(bytes([byte ^ 1]))
                found = damage(log.folder)
                assert (found.seq, found.state) == (seq, "damaged" if seq < last_batch else "torn")
                file.seek(offset)
                file.write(bytes([byte]))
                seq += byte == ord("\n")
    assert seq == last_batch + 1


@pytest.mark.parametrize("running", [False, True])
def test_every_changed_or_removed_record_is_named(golden, running):
    lines = lines_of(golden)
    for index, (path, line) in enumerate(lines[:-1]):
        for instead in ([], [(path, line.replace(b'"at":"2', b'"at":"3'))]):
            rewrite(golden, [*lines[:index], *instead, *lines[index + 1 :]])
            for found in (damage(golden, running), replayed(golden, running)[0].damage):
                assert (found.seq, found.state) == (index + 1, "damaged")
                assert f"record {index + 1} " in found.message


def test_every_swap_of_two_records_is_found(golden):
    lines = lines_of(golden)
    for first, second in combinations(range(len(lines)), 2):
        swapped = list(lines)
        swapped[first] = lines[first][0], lines[second][1]
        swapped[second] = lines[second][0], lines[first][1]
        rewrite(golden, swapped)
        assert damage(golden).seq == first + 1


def test_a_record_sealed_afresh_breaks_the_link_after_it(golden):
    lines = lines_of(golden)
    path, line = lines[16]
    body = line[: line.rindex(b',"hash"')].replace(b'"deny"', b'"allow"')
    lines[16] = path, b'%b,"hash":"%b"}\n' % (body, hashlib.sha256(body).hexdigest().encode())
    rewrite(golden, lines)
    assert damage(golden).seq == 18


@pytest.mark.parametrize(("index", "gone"), [(0, "1 to 15"), (1, "16 to 33"), (2, "34 to 44")])
def test_a_removed_segment_is_named(golden, index, gone):
    segments(golden)[index].unlink()
    assert f"records {gone} are missing" in damage(golden).message


def test_only_a_noted_head_shows_that_the_end_was_removed(golden):
    noted = verify_chain(golden, lambda: False).head.hash
    assert verify_chain(golden, lambda: False, noted[:32].upper()).noted_at == 47
    segments(golden)[-1].unlink()
    assert damage(golden) is None
    assert damage(golden, noted=noted).state == "head_missing"


@pytest.mark.parametrize("cut", ["mid-record", "between records"])
def test_an_unfinished_write_is_torn_unless_the_bridge_is_running(log, cut):
    before = log.head
    log.write(BridgeStarted("1"), BridgeStopping())
    data = log.segment.read_bytes()
    log.segment.write_bytes(data[: -9 if cut == "mid-record" else data.rindex(b'{"seq"')])

    assert damage(log.folder).state == "torn"
    running = verify_chain(log.folder, lambda: True)
    assert (running.damage, running.head) == (None, before)


def test_an_older_segment_cannot_be_torn(golden):
    first = segments(golden)[0]
    first.write_bytes(first.read_bytes()[:-9])
    assert damage(golden, running=True).state == "damaged"


@pytest.mark.parametrize("version", [0, 2])
def test_an_unknown_format_is_not_called_damage(log, version):
    log.ask("pnpm add zod")
    log.roll(replace(log.book.snapshot(0), format=version))
    audit, stories = replayed(log.folder)
    assert (audit.damage.state, len(stories)) == ("unknown_format", 1)
    assert f"format {version}, where this Pagr reads format 1" in audit.damage.message


def test_a_segment_that_goes_during_a_read_is_not_called_damage(golden):
    records = read_chain(golden, lambda: False)
    next(records)
    segments(golden)[1].unlink()
    with pytest.raises(PagrError, match="while the log was being read"):
        list(records)


def test_a_torn_write_excuses_neither_earlier_damage_nor_a_noted_head(golden):
    noted, last = verify_chain(golden, lambda: False).head.hash, segments(golden)[-1]
    last.write_bytes(last.read_bytes()[:-20])
    assert (damage(golden).state, damage(golden, noted=noted).state) == ("torn", "head_missing")
    last.write_bytes(last.read_bytes().replace(b"0.1.0", b"0.1.1"))
    assert (damage(golden).state, damage(golden).seq) == ("damaged", 46)
