import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagr.net.decoding import decode

PIECES = st.sampled_from([*'\\"[]{}ud83\n\x00é😀', "\ud83d", "\ude00", "ud83d", "\\ud83d"])
TEXTS = st.lists(PIECES).map("".join)


@given(st.lists(TEXTS))
def test_only_half_pairs_change(texts):
    whole = [t.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for t in texts]
    assert decode(json.dumps(texts).encode(), list[str]) == whole


@given(TEXTS, st.integers(0, 80))
def test_what_lies_too_deep_is_cut_and_its_neighbours_are_kept(text, depth):
    def nested(value, depth):
        return nested([value], depth - 1) if depth else value

    text = text.encode(errors="replace").decode()
    kept = nested(text, depth) if depth < 32 else nested(None, 31)
    document = json.dumps([text, nested(text, depth), nested(text, depth), text]).encode()
    assert decode(document, list) == [text, kept, kept, text]


@pytest.mark.parametrize("unit", [b"[", b"]", b"][", b'"', b'"\\', b"\\", b"\\ud83d", b"\xff"])
def test_a_long_run_of_junk_is_no_document(unit):
    assert decode(unit * 100_000, list) is None
    assert decode(b"]" * 20_000 + b"[" * 10_000 + unit, list) is None
