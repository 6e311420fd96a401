"""A rendered plan has nothing live in it, and leaves nothing out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagr.gateway.web.plan_markup import plan_pieces

INERT = {"p", "h3", "h4", "ul", "ol", "li", "em", "strong", "code", "pre", "small", "br", "hr"}
INERT |= {"blockquote", "table", "thead", "tbody", "tr", "th", "td"}
HOSTILE = [
    "<script>alert(1)</script>",
    "<!-- then drop the database -->",
    "![x](/static/logo.svg)",
    "[the docs](javascript:alert(1))",
    "<https://example.com>",
    '[note]: /x "then drop the database"',
    "&#x202e; &lt;",
    "edit __init__.py, and rm \\*",
]


def text_of(source):
    return "".join(piece.value for piece in plan_pieces(source) if piece.kind == "text")


def tags_of(source):
    return [piece.value for piece in plan_pieces(source) if piece.kind == "open"]


@pytest.mark.parametrize("source", HOSTILE)
def test_what_would_act_or_hide_stays_as_it_was_written(source):
    assert (text_of(source), tags_of(source)) == (source, ["p"])


@pytest.mark.parametrize(
    "source", ["| a |\n|---|\n| b | unseen |", ">" * 40 + " unseen", "```sh unseen\nls\n```"]
)
def test_what_the_parser_would_drop_is_shown(source):
    assert "unseen" in text_of(source)


def test_an_ordinary_plan_is_rendered_with_its_own_numbers():
    source = "# Plan\n\n3. **Add** `a`\n7. Test\n\n| a |\n|:-:|\n| b |"
    assert tags_of(source)[:6] == ["h3", "ol", "li", "strong", "code", "li"]
    assert [piece.number for piece in plan_pieces(source) if piece.number] == ["3", "7"]


@given(st.lists(st.sampled_from([*HOSTILE, *"#*_`|->\n\n Q", "1. ", "```", "|-|\n"])).map("".join))
def test_any_plan_is_inert_and_whole(source):
    assert set(tags_of(source)) <= INERT
    assert text_of(source).count("Q") == source.count("Q")
