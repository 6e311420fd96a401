from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from events.text import visible
from events.verdict import Reason
from pagr.gateway.conversation.model import Request
from pagr.gateway.web.rendering import marked_preview
from tests.samples import prompt


def pieces(preview, *marks, part=""):
    reasons = (Reason("sample", "C", "a sample", part),)
    asked = replace(prompt(1, preview, "C"), reasons=reasons, marks=marks)
    return list(marked_preview(Request("dev", asked, 1, 0, 1)))


def test_only_the_given_place_is_marked_and_not_its_lookalike():
    assert pieces("echo 'sudo id 😀'; sudo \\\n\tid", (18, 28), part="sudo id") == [
        ("echo 'sudo id 😀'; ", False),
        ("sudo \\\n\tid", True),
    ]


def test_with_no_marks_nothing_is_marked():
    assert pieces("sudo id", part="sudo id") == [("sudo id", False)]


def test_a_preview_that_its_bridge_did_not_escape_is_escaped_and_whole():
    assert pieces("\u202e" * 1490 + "sudo id", (1490, 1497)) == [
        ("\\u202e" * 1490, False),
        ("sudo id", True),
    ]


places = st.integers(-3, 15) | st.sampled_from([-(2**70), 2**70])


@given(st.text("ab \n<😀\u202e\x1b", max_size=12), st.lists(st.tuples(places, places), max_size=5))
def test_any_marks_show_each_character_once_and_in_order(preview, marks):
    shown = [(letter, is_risky) for piece, is_risky in pieces(preview, *marks) for letter in piece]
    assert shown == [
        (letter, any(start <= at < end for start, end in marks))
        for at, character in enumerate(preview)
        for letter in visible(character)
    ]
