"""What the listener adds to `handle`: the stored state, and one message's fault kept to itself."""

import sqlite3

import pytest

from pagr.agents import known
from pagr.agents.spec import AgentSpec
from pagr.gateway.channels.base import Heard, Traits
from pagr.gateway.chat.listener import Listener
from pagr.gateway.conversation.model import Inbound
from pagr.gateway.conversation.replies import read_reply
from tests.unit.test_runs_by_text import API, Chat


@pytest.fixture
def chat():
    return Chat()


def fail_after_saving_settings(chat, monkeypatch):
    save = chat.store.owner.save_settings

    def fail(settings):
        save(settings)
        raise ValueError("secret")

    monkeypatch.setattr(chat.store.owner, "save_settings", fail)


def store_as_released(chat, column, text):
    chat.store._db.execute(f"UPDATE channels SET {column} = ?", (text,))


def released_question(chat):
    ids = f'"approvalIds":["{chat.request.id}"]'
    return f'{{"decision":"allow","message":null,{ids},"serviceMs":{chat.ms},"listed":1}}'


def test_a_bug_undoes_its_message_and_blocks_no_other(chat, monkeypatch):
    fail_after_saving_settings(chat, monkeypatch)
    batch = [Inbound(text, "me", text, chat.ms) for text in ("?", "away", "no")]
    chat.listener.hear(Heard(batch, "next"))
    said = chat.heard()
    assert "unexpected error" in said and "Reply approve" in said and "secret" not in said
    assert not chat.store.owner.settings().away and chat.answer.decision == "deny"
    assert chat.store.channels.find("chat").cursor == "next"
    chat.listener.hear(Heard(batch, "next"))
    assert chat.heard() == ""


def test_after_a_bug_no_reply_to_a_question_approves(chat, monkeypatch):
    fail_after_saving_settings(chat, monkeypatch)
    store_as_released(chat, "question", released_question(chat))
    for text in ("away", "1", "start claude on checkout", "away", "yes"):
        chat.say(text)
    assert chat.answer is None


def test_a_state_that_cannot_be_read_costs_one_message(chat):
    store_as_released(chat, "draft", "{")
    chat.listener.hear(Heard([Inbound("x", "stranger", "yes", chat.ms)], None))
    assert chat.heard() == ""
    assert "unexpected error" in chat.say("yes") and chat.answer is None
    chat.say("yes")
    assert chat.answer.decision == "allow"


def test_a_simulation_sees_the_bug(chat, monkeypatch):
    fail_after_saving_settings(chat, monkeypatch)
    chat.listener = Listener(chat.context, "chat", Traits(len, 4096, 1), survives_bugs=False)
    with pytest.raises(ValueError, match="secret"):
        chat.say("away")


def test_a_full_disk_loses_no_message(chat):
    db = chat.store._db
    message = Heard([Inbound("x" * 100_000, "me", "no", chat.ms)], "next")
    db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.OperationalError, match="full"):
        chat.listener.hear(message)
    assert chat.store.channels.find("chat").cursor is None
    db.execute("PRAGMA max_page_count = 10000")
    chat.listener.hear(message)
    assert chat.answer.decision == "deny"


def test_a_question_that_the_release_stored_is_answered(chat):
    store_as_released(chat, "question", released_question(chat))
    chat.say("1")
    assert chat.answer.decision == "allow" and chat.store.channels.awaiting("chat") is None


def test_a_draft_that_the_release_stored_is_finished(chat):
    draft = (
        f'{{"verb":"start","agent":"codex","instruction":"","askedMs":{chat.ms},'
        f'"target":"laptop {API.project_id}","choices":[],"unknownName":""}}'
    )
    store_as_released(chat, "draft", draft)
    store_as_released(chat, "question", released_question(chat))
    assert "What should it do" in chat.say("1")
    chat.say("fix it")
    assert chat.take_order().payload.instruction == "fix it" and chat.answer is None


@pytest.mark.parametrize(
    "texts",
    [
        ["start Toy Agent on checkout: go"],
        ["start on checkout: go", str(len(known.startable()) + 1)],
    ],
)
def test_an_agent_that_is_registered_late_can_be_started(chat, monkeypatch, texts):
    monkeypatch.setattr(known, "_SPECS", known.specs())
    known.register(AgentSpec(name="toy", title="The Toy", spoken=("toy agent",), driver=object))
    for text in texts:
        chat.say(text)
    assert chat.take_order().payload.provider == "toy"
    assert "Started The Toy on checkout-api" in chat.heard()


def test_the_released_class_for_runs_still_works(chat):
    from pagr.gateway.runs.by_text import RunsByText

    runs = RunsByText(chat.context, "chat", Traits(len, 4096, 1))
    said = [
        runs.respond(Inbound(text, "me", text, chat.ms), read_reply(text), False)
        for text in ("yes", "start claude on checkout", "fix it")
    ]
    assert said[0] is None and "What should it do" in said[1][0].text and said[2] == ()
    assert runs.listing() and chat.take_order().payload.instruction == "fix it"
