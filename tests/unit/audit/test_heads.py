"""Heads that a person or a gateway keeps, against what can become of a log."""

import json
import shutil

import pytest

from events.errors import BadUsage
from events.wire.heads import KeptHead, KeptHeads
from pagr.audit.chain import segments
from pagr.audit.noted import Noted, parse_heads
from pagr.audit.prune import plan_prune, prune
from pagr.audit.verify import verify_chain
from pagr.audit.witness import Comparison, Witness
from tests.unit.audit.test_chain import lines_of

ONE, TWO = "1a" * 32, "2b" * 32
BOTH = [Noted(7, ONE), Noted(47, TWO)]
VERIFIED = {"head": {"seq": 47, "hash": TWO}, "pruned": {"through": {"seq": 3, "hash": "c" * 64}}}


@pytest.mark.parametrize(
    "saved",
    [
        f"7:{ONE}\n47:{TWO}".encode(),
        f"\r\n7:{ONE} \r\n\r\n\t47:{TWO.upper()}\r\n".encode("utf-8-sig"),
        f"7:{ONE}\r47:{TWO}\r".encode("utf-16"),
        f'# {"f" * 64} é\n2026-08-24T12:00:00Z,7:{ONE}\nlundi;"47:{TWO}"'.encode("cp1252"),
        f"✓ Its head is 7:{ONE}\nRecords 1 to 3 were pruned at 12:00:00.\n47:{TWO}.".encode(),
        f'{{"head":{{"seq":7,"hash":"{ONE}"}}}}\n{json.dumps(VERIFIED, indent=2)}'.encode(),
    ],
)
def test_a_file_is_read_however_it_was_saved(saved):
    assert parse_heads(saved, "heads") == (BOTH, [])


def test_other_lines_are_named():
    assert parse_heads(f"Mon Aug 24 12:00:00 UTC 2026\n{ONE}".encode(), "") == ([(None, ONE)], [1])


@pytest.mark.parametrize(
    "line",
    [
        *("47:", "47:2b2b", TWO[:31], TWO + "0", f"0:{TWO}", f"4x:{TWO}", f"47:{TWO[:-1]}g"),
        *(f"47:{TWO[:9]}g{TWO[10:]}", "{", '{"head": 3}'),
    ],
)
def test_a_mangled_head_is_never_skipped(line):
    with pytest.raises(BadUsage, match="line 3 of heads"):
        parse_heads(f"7:{ONE}\n\n{line}\n".encode(), "heads")


@pytest.mark.parametrize("saved", [b"", b"\xef\xbb\xbf\r\n", b"nothing here", bytes(range(256))])
def test_a_file_with_no_head_is_refused(saved):
    with pytest.raises(BadUsage, match="holds no head"):
        parse_heads(saved, "heads")


@pytest.fixture
def kept(golden):
    hashes = [json.loads(line)["hash"] for _, line in lines_of(golden)]
    return lambda seq, lost_ms=None: KeptHead(seq, hashes[seq - 1], 0, lost_ms)


def compared(folder, *heads):
    return Comparison(folder, lambda: False, Witness(None, KeptHeads(heads[-1], heads[:-1])))


def test_a_noted_hash_must_be_at_its_number(golden, kept):
    check = verify_chain(golden, lambda: False, [Noted(9, kept(9).hash), Noted(20, kept(21).hash)])
    assert check.noted_at == 9 and "a different record has" in check.damage.message


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda folder: segments(folder)[-1].unlink(), "it ends at record 44."),
        (shutil.rmtree, "it is empty or gone (2 heads are missing in all)."),
        (lambda folder: (last := segments(folder)[-1]).write_bytes(last.read_bytes()[:-9]), "torn"),
    ],
)
def test_a_shortened_log_shows(golden, kept, harm, words):
    assert compared(golden, kept(9), kept(47)).state == "matches"
    harm(golden)
    found = compared(golden, kept(9), kept(47))
    assert (found.state, found.check.damage.state) == ("mismatch", "head_missing")
    assert "record 47" in found.check.damage.message and words in found.check.damage.message


def test_a_torn_write_after_the_head_is_no_mismatch(golden, kept):
    with segments(golden)[-1].open("ab") as file:
        file.write(b'{"seq":48')
    found = compared(golden, kept(47))
    assert (found.state, found.check.damage.state) == ("matches", "torn")


def test_a_newer_head_does_not_excuse_an_older_one(golden, kept):
    found = compared(golden, KeptHead(20, ONE, 0), kept(47))
    assert "record 20 as" in found.check.damage.message


def test_nothing_is_claimed_of_a_head_past_damage(golden, kept):
    segments(golden)[1].write_bytes(b"")
    found = compared(golden, kept(9), kept(47))
    assert (found.state, found.lacking, found.check.damage.state) == ("unread", [], "damaged")


def test_a_prune_excuses_a_head_only_if_the_log_was_seen_to_lead_on(golden, kept):
    prune(plan_prune(golden, None, 2), 0)

    assert compared(golden, kept(9), kept(40)).state == "matches"
    assert compared(golden, kept(9), kept(33)).state == "matches"
    for heads in ([kept(9)], [kept(9, lost_ms=1), kept(40)]):
        assert "was pruned" in compared(golden, *heads).check.damage.message


def test_a_log_that_was_put_back_passes_but_is_remembered(golden, kept):
    found = compared(golden, kept(9, lost_ms=1), kept(47))
    assert found.check.damage is None and "holds again" in found.regain().message
