"""What Pagr writes to Slack stays text, and what the person typed is read back as typed."""

import html
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagr.gateway.channels.base import Button
from pagr.gateway.channels.slack import layout
from pagr.gateway.channels.slack.envelopes import Frame, inbound_of
from pagr.gateway.channels.slack.typed import as_typed
from pagr.gateway.conversation.model import Span
from pagr.gateway.conversation.replies import read_reply
from pagr.net.decoding import decode
from tools.drivers.phones.slack import assert_inert
from tools.fakes.fake_slack import marked_up
from tools.fakes.mangling import BROKEN_CHARACTERS, ODD_VALUES
from tools.fakes.slack_rules import message_problems, nodes

OWN = "http://127.0.0.1:7000"
BITS = ["<!channel>", "<@U123>", "@here", "<https://a.example|ok>", "https://a.example/b?c=d&e"]
BITS += ["a.com", "me@a.com", "&amp;", "&lt;", "&", "<", ">", "|", "*", "`", "\n", " ", "😀", "x"]
words = st.lists(st.sampled_from(BITS), max_size=12).map("".join)
spans = st.builds(Span, words, st.sampled_from(["plain", "bold", "code"]))


def heard(event):
    envelope = b'{"type":"events_api","envelope_id":"1","payload":{"event":%s}}' % event
    return inbound_of(decode(envelope, Frame))


def event(**fields):
    message = {"type": "message", "channel": "D1", "channel_type": "im", "user": "U1"}
    return json.dumps(message | {"ts": "1700000000.000200", "text": "yes"} | fields).encode()


@given(st.lists(spans, max_size=6), words)
def test_any_text_arrives_whole_and_mentions_and_links_nothing(rest, label):
    text = (Span("🔐 "), *rest)
    content = layout.content(text, [Button(f"a) {label}", "token")], OWN)
    assert_inert(content)
    assert list(message_problems(content)) == []
    shown = [node["text"] for node in nodes(content["blocks"][0]) if node.get("type") == "text"]
    assert "".join(shown) == "".join(span.text for span in text)


@pytest.mark.parametrize("filling", ["&", "x<", "😀", "部", "a.b", "\n"])
def test_the_longest_message_keeps_within_each_limit(filling):
    text = (Span((filling * 3000)[: 1500 if filling == "😀" else layout.MAX_UNITS], "code"),)
    buttons = [Button("😀" * 80, f"token-{n}") for n in range(layout.MAX_BUTTONS)]
    content = layout.content(text, buttons)
    assert list(message_problems(content)) == []
    assert_inert(content)


def test_a_notification_marks_the_agents_further_lines():
    text = (Span("Wants to run: "), Span("a && b\n✅ Approved.", "code"))
    assert html.unescape(layout.content(text)["text"]) == "Wants to run: a && b\n│ ✅ Approved."


def test_only_pagrs_own_address_in_its_own_words_is_a_link():
    lookalikes = f" {OWN}@a.example {OWN}.a.example/ https://a.example/?{OWN} {OWN}/?to=a.example"
    text = (Span(f"Open: {OWN}/approve/a-1_b\n{lookalikes} "), Span(OWN, "code"))
    links = [node["url"] for node in nodes(layout.content(text, (), OWN)) if "url" in node]
    assert links == [f"{OWN}/approve/a-1_b"]


@given(words)
def test_what_slack_escapes_and_links_is_read_back_as_typed(typed):
    assert as_typed(marked_up(typed)) == typed


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("edit <http://setup.py|setup.py> &amp;&amp; go", "edit setup.py && go"),
        ("<https://a.example/?b=1&amp;c=2>", "https://a.example/?b=1&c=2"),
        ("<mailto:me@a.example|me@a.example>", "me@a.example"),
        ("<tel:123456789012|1234 5678 9012>", "1234 5678 9012"),
        ("<https://a.example|yes>", "yes (https://a.example)"),
        ("<#C1|general> <#C2|> <@U1> <!here> <!subteam^S1|@ops>", "#general #C2 @U1 @here @ops"),
        ("&amp;lt;b&amp;gt; &lt;@U1&gt; &copy;", "&lt;b&gt; <@U1> &copy;"),
        (":+1::skin-tone-3: :thumbsdown: a:b:c", "👍 👎 a:b:c"),
    ],
)
def test_each_kind_of_markup_is_undone(sent, typed):
    assert as_typed(sent) == typed


def test_an_emoji_comes_back_only_where_slack_made_a_name_of_one():
    emoji = [("rocket", "1f680"), ("half", "d83d"), ("huge", "f" * 30), ("odd", "z")]
    elements = [{"type": "emoji", "name": name, "unicode": code} for name, code in emoji]
    blocks = [{"elements": [{"elements": elements}]}]
    text = ":rocket: :half: :huge: :odd: `:+1:`"
    assert heard(event(text=text, blocks=blocks)).text == "🚀 :half: :huge: :odd: `:+1:`"


def test_a_thread_names_its_parent_and_a_caption_is_no_answer():
    reply = heard(event(thread_ts="1700000000.000100", subtype="thread_broadcast"))
    assert (reply.reply_to, reply.position) == ("1700000000000100", 1700000000000200)
    assert heard(event(thread_ts="1700000000.000200")).reply_to is None
    assert heard(event(subtype="file_share")).text == ""
    assert heard(event(edited={"user": "U1"})) is None


@pytest.mark.parametrize("junk", BROKEN_CHARACTERS.values(), ids=list(BROKEN_CHARACTERS))
def test_a_broken_character_spoils_a_yes_and_leaves_a_no(junk):
    yes, no = (heard(event(text=t).replace(b"JUNK", junk)).text for t in ("yesJUNK", "no, JUNK"))
    assert (read_reply(yes).intent, read_reply(no).intent) == ("unclear", "deny")


@pytest.mark.parametrize("junk", ODD_VALUES.values(), ids=list(ODD_VALUES))
def test_an_odd_value_drops_a_message_only_if_it_is_in_a_field_that_counts(junk):
    for field in ("ts", "thread_ts", "user", "text", "subtype"):
        assert heard(event(**{field: "JUNK"}).replace(b'"JUNK"', junk)) is None
    for field in ("x", "blocks"):
        assert heard(event(**{field: "JUNK"}).replace(b'"JUNK"', junk)).text == "yes"
