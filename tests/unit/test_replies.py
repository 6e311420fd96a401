import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagr.gateway.conversation.replies import Reply, read_reply

# Model-written and model-labelled.
LABELLED = [
    json.loads(line) for line in Path(__file__).with_name("replies.jsonl").read_bytes().splitlines()
]
LABELS = {"allow": "approve", "deny": "deny"}


@pytest.mark.parametrize("row", LABELLED, ids=lambda row: row["text"][:30])
def test_labelled_replies(row):
    assert LABELS.get(read_reply(row["text"]).intent, "unclear") == row["expect"]


@pytest.mark.parametrize(
    "text", ["approve", "yes", "y", "ok", "allow", "go ahead", "do it", "sure"]
)
def test_documented_approvals(text):
    assert read_reply(text) == read_reply(f" {text.upper()}!\n") == Reply("allow")


@pytest.mark.parametrize("text", ["deny", "no", "n", "reject", "nope", "block"])
def test_documented_denials(text):
    assert read_reply(text) == Reply("deny")


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("Approve #12", Reply("allow", 12)),
        ("2 yes please", Reply("allow", 2)),
        ("👍🏽", Reply("allow")),
        ("#3", Reply("number", 3)),
        ("no 2: use pnpm, not npm", Reply("deny", 2, "use pnpm, not npm")),
        ("no 16 use a branch", Reply("deny", 16, "use a branch")),
        ("/status", Reply("status")),
        ("?", Reply("help")),
        ("yes2", Reply("allow", 2)),
        ("Yes to 2, thanks", Reply("allow", 2)),
        ("/approve\u200b", Reply("allow")),
        ("ok go ahead", Reply("allow")),
        ("y 2", Reply("allow", 2)),
        ("No thanks", Reply("deny")),
        ("nooo 🛑", Reply("deny")),
        ("no wrong branch", Reply("deny", None, "wrong branch")),
        ("don't push", Reply("deny", None, "don't push")),
        ("I’m away", Reply("away")),
        ("Back!", Reply("back")),
    ],
)
def test_codes_and_reasons(text, reply):
    assert read_reply(text) == reply


@pytest.mark.parametrize(
    "text",
    [
        "no, go ahead",
        "no 1, yes 2",
        "yes 1 2",
        "yes...",
        "ok thanks",
        "> yes",
        "not ok",
        "y/n",
        "✅ Approved.",
    ],
)
def test_doubtful_replies_decide_nothing(text):
    assert read_reply(text) == Reply("unclear")


@pytest.mark.parametrize(
    "text",
    [
        *("Y do it", "Thanks 👍", "Yep thanks", "please confirm", "sure. . .", "yes -1", "-1"),
        *(
            "No, I meant yes",
            "no worries",
            "don't know",
            "no go ahead",
            "no?",
            "yeah yeah",
            "please don",
        ),
    ],
)
def test_near_misses_decide_nothing(text):
    assert read_reply(text) == Reply("unclear")


RULE_WORDS = {
    ("allow", "always"): "always|Always allow|yes, always|always, thanks|allow it from now on"
    "|don’t ask again|Yes, and don't ask me again|stop asking|please stop asking me about this",
    ("allow", "sess"): "session|This session|for this session|yes, just for this session"
    "|allow for the rest of the session|always this session|don't ask again this session",
    ("deny", "never"): "never|Never allow that|no, never|never again|never do that again"
    "|always deny|block it always|no, and don't ask again",
}


@pytest.mark.parametrize(
    ("text", "intent", "option"),
    [(text, *meaning) for meaning, texts in RULE_WORDS.items() for text in texts.split("|")],
)
def test_words_that_add_a_rule(text, intent, option):
    assert read_reply(text) == Reply(intent, option=option)
    assert read_reply(f"{text} #12") == Reply(intent, 12, option=option)


@pytest.mark.parametrize(
    "text",
    [
        *("never mind", "nevermind", "not always", "always ask", "always ask me", "always?"),
        *("don't always allow", "no, always", "always no", "always...", "thanks as always"),
        *("Don't. Ask again", "don't, ask me again", "stop! asking", "ask again", "don't ask"),
        *("never ask again", "don't stop asking", "never stop asking", "yes never", "keep asking"),
        *("not this session", "stop this session", "end session", "new session", "no session"),
        *("Always: uv run pytest …", "always 1 2", "always if it passes", "almost always"),
    ],
)
def test_their_near_misses_allow_nothing_and_add_no_rule(text):
    reply = read_reply(text)
    assert reply.intent != "allow" and reply.option is None


@given(st.text())
def test_a_condition_never_approves(text):
    assert read_reply(f"yes {text} if").intent != "allow"
