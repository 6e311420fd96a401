import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from events.text import utf16_length
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.buttons import button_token, read_button
from pagr.gateway.conversation.model import Span
from pagr.gateway.conversation.parts import QUOTE, fit

FOOTER = Span(f"\n{wording.TIER_C_LINE}\nReply approve or deny.")
LIMITS = [(utf16_length, 640), (lambda text: len(text.encode()), 3000)]


def flat(text):
    return "".join(span.text for span in text)


@pytest.mark.parametrize(("size", "most"), LIMITS)
@given(unit=st.text("a 😀漢*\n🔐", min_size=1, max_size=8), length=st.integers(1, 1500))
def test_a_preview_arrives_whole_and_no_line_of_it_passes_for_ours(size, most, unit, length):
    preview = (unit * 1500)[:length]
    text = Span("Wants to run: "), Span(preview, "code"), FOOTER
    parts = fit(text, size, most, False, "#12 ")

    assert all(size(flat((*wording.MAY_REPEAT, *part))) <= most for part in parts)
    assert flat(parts[-1]).endswith(FOOTER.text)
    code = "".join(span.text for part in parts for span in part if span.style == "code")
    assert code.replace(f"\n{QUOTE}", "\n") == preview
    ours = re.compile(rf"#12 \(\d+/{len(parts)}\)$|Wants to run: |│|⚠️ This|Reply approve|$")
    assert all(ours.match(line) for part in parts for line in flat(part).split("\n"))


def test_a_button_holds_for_its_own_key_request_and_decision():
    approval_id = "apr_" + "1" * 32
    token = button_token(b"key", approval_id, "deny")
    assert len(token) <= 64 and read_button(b"key", token) == (approval_id, "deny")
    for other in ("a" + token[1:], token.replace("1" * 32, "2" * 32), token + "\n", "é", ""):
        assert read_button(b"key", other) is None
    assert read_button(b"another", token) is None
