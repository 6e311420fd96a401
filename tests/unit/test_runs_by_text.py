"""The gateway's conversation about runs, with no bridge and no service."""

import itertools
import os
import sqlite3

import pytest
from msgspec.structs import replace

from actors.ports import Entropy
from actors.wakeup import Wakeup
from events.moments import Moment, to_iso
from events.policy import Policy
from events.projects import Project, RepoHint
from events.wire.reports import Ack, SessionEvent
from pagr.gateway.bridges import run_orders
from pagr.gateway.bridges.envelopes import Notary
from pagr.gateway.bridges.run_reports import RunReports
from pagr.gateway.channels.base import Heard, Traits
from pagr.gateway.chat.listener import Listener
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Inbound, Request
from pagr.gateway.store.database import Store
from pagr.gateway.store.devices import Device
from tests.samples import prompt

API = Project("proj_" + "a" * 32, "checkout-api", ("checkout", "site"))
SITE = Project("proj_" + "b" * 32, "Site", repo_hint=RepoHint(name="acme/site"))
OTHER_SITE = Project("proj_" + "c" * 32, "site")


class Chat:
    """Request #1 is waiting all along, so that any stray "yes" would land on it."""

    def __init__(self, forgeable=False):
        self.ms, self.ids = 10_000_000, itertools.count(1)
        self.store, entropy = Store(sqlite3.connect(":memory:")), Entropy(os.urandom)
        self.store.owner.establish(entropy, Policy())
        self.context = Context(self.store, self, entropy)
        for name, projects in (("laptop", [API, SITE]), ("server", [OTHER_SITE])):
            self.store.devices.save(Device(name, name, "key", False))
            self.store.devices.replace_projects(name, projects)
            self.context.online[name] = Wakeup()
        self.store.channels.offer_link("chat", "{}", "code", 0)
        self.store.channels.link("chat", "me")
        self.request = Request("laptop", prompt(1), 1, 0, 2 * self.ms)
        self.store.approvals.save(self.request)
        self.store.outbox.add_prompt("chat", self.request.id, 0)
        self.store.outbox.mark_trying("chat", self.request.id)
        self.store.outbox.mark_sent("chat", self.request, "prompt", 0, 0)
        traits = Traits(len, 4096, 1, sender_can_be_forged=forgeable)
        self.listener = Listener(self.context, "chat", traits)
        self.news = RunReports(self.context, "laptop")

    def now(self):
        return Moment(self.ms, self.ms, "boot")

    def say(self, text, reply_to=None, age_ms=0):
        inbound = Inbound(str(next(self.ids)), "me", text, self.ms - age_ms, reply_to)
        self.listener.hear(Heard([inbound], None))
        return self.heard()

    def heard(self):
        texts = []
        while note := self.store.notes.next("chat", self.ms):
            self.store.notes.drop(note.id)
            texts.append("".join(span.text for span in note.text))
            if note.session_id:
                self.store.runs.note_message("chat", "run", note.session_id)
        return "\n".join(texts)

    def take_order(self, status="completed", **ack):
        (given,) = self.store.runs.orders()
        body = run_orders.command_for(self.context, Notary(self.context), given)
        run_orders.acknowledged(self.context, given, Ack(body.command_id, status, **ack))
        return body

    def report(self, **changes):
        self.news.updated(replace(self.store.runs.recent()[0].session, **changes))
        return self.heard()

    def start(self):
        self.say("start claude on checkout: fix it")
        body = self.take_order()
        self.report(status="working", turn=1)
        return body.payload.session_id

    def set(self, **changes):
        self.store.owner.save_settings(replace(self.store.owner.settings(), **changes))

    @property
    def answer(self):
        return self.store.approvals.answer(self.request.id)


@pytest.fixture
def chat():
    return Chat()


def test_an_alias_starts_a_run_whose_result_is_told_once(chat):
    assert chat.say("start claude on Checkout: fix it") == ""
    new = chat.take_order().payload
    assert (new.provider, new.project_id, new.instruction) == ("claude", API.project_id, "fix it")
    started = chat.heard()
    assert "Started Claude Code on checkout-api" in started and "wait in the dashboard" in started
    chat.report(status="working", turn=1)
    assert "checkout-api · Claude Code is working" in chat.say("status")
    assert "finished: Fixed." in chat.report(status="completed", result="Fixed.")
    assert chat.report() == chat.report(status="working") == ""
    assert "No started run" in chat.say("stop checkout")


@pytest.mark.parametrize("choice", ["2", "server"])
def test_a_display_name_beats_an_alias_and_two_get_a_question(chat, choice):
    asked = chat.say("start codex on site: go")
    assert "1. Site (acme/site on laptop)\n2. site (on server)" in asked and "checkout" not in asked
    chat.say(choice)
    body = chat.take_order()
    assert (body.device_id, body.payload.project_id) == ("server", OTHER_SITE.project_id)


def test_each_missing_piece_is_asked_for(chat):
    assert 'No project is called "/etc"' in chat.say("start on /etc")
    assert "Which agent?" in chat.say("1")
    assert "What should it do" in chat.say("Codex.")
    assert "What should it do" in chat.say("1")
    chat.say("don't touch the API, just fix the test")
    assert chat.take_order().payload.instruction == "don't touch the API, just fix the test"
    assert chat.answer is None


@pytest.mark.parametrize("opening", ["start claude on nowhere: x", "start claude on checkout"])
@pytest.mark.parametrize(
    "answer", ["yes", "ok", "go ahead", "yes 1", "no", "no, use pnpm", "run it"]
)
@pytest.mark.parametrize("wait_ms", [0, 3_600_000])
def test_the_answer_to_a_question_is_never_an_approval(chat, opening, answer, wait_ms):
    chat.say(opening)
    chat.ms += wait_ms
    assert "nothing was started or approved" in chat.say(answer)
    assert (chat.answer, chat.store.runs.orders()) == (None, [])
    chat.say("yes")
    assert chat.answer.decision == "allow"


def test_quoting_a_prompt_answers_it_even_with_a_question_open(chat):
    chat.say("start claude on checkout")
    chat.say("no", reply_to="prompt")
    assert chat.answer.decision == "deny"


@pytest.mark.parametrize("text", ["stop", "stop it", "stop 1", "stop, use pnpm"])
def test_a_stop_that_names_no_project_denies(chat, text):
    chat.start()
    chat.say(text)
    assert (chat.answer.decision, chat.store.runs.orders()) == ("deny", [])


def test_a_reply_to_a_runs_message_instructs_it_and_approves_nothing(chat):
    session_id = chat.start()
    for text, reply_to, instruction in [
        ("yes", "run", "yes"),
        ("start with the docs", "run", "start with the docs"),
        ("tell checkout: the docs", None, "the docs"),
    ]:
        chat.say(text, reply_to)
        follow_up = chat.take_order().payload
        assert (follow_up.session_id, follow_up.instruction) == (session_id, instruction)
    chat.say("stop claude")
    chat.take_order()
    chat.say("Stop: checkout")
    assert chat.take_order().__struct_config__.tag == "agent.stop_session"
    assert chat.answer is None


def test_what_cannot_start_says_why_and_leaves_no_run(chat):
    assert "five minutes" in chat.say("start claude on checkout: x", age_ms=400_000)
    assert "too long" in chat.say("start claude on checkout: " + "x" * 8001)
    chat.say("start claude on checkout: x")
    chat.take_order("failed", message="Claude Code is not installed")
    assert chat.heard() == "Nothing was started: Claude Code is not installed."
    chat.say("start claude on checkout: x")
    chat.ms += 120_000
    assert run_orders.command_for(chat.context, None, chat.store.runs.orders()[0]) is None
    del chat.context.online["laptop"]
    assert "offline" in chat.say("start claude on checkout: x")
    assert chat.store.runs.recent() == chat.store.runs.orders() == []


def test_sms_can_only_stop_until_the_owner_opts_in():
    chat = Chat(forgeable=True)
    assert "cannot start" in chat.say("start claude on checkout: x")
    chat.set(sms_starts_agents=True)
    chat.start()
    chat.set(sms_starts_agents=False)
    assert "cannot start or instruct" in chat.say("tell checkout: x")
    assert chat.store.runs.orders() == []
    chat.say("stop checkout")
    assert len(chat.store.runs.orders()) == 1


@pytest.mark.parametrize(
    ("level", "away", "told"),
    [
        ("approvals", True, []),
        ("results", False, ["closing"]),
        ("results", True, ["terminal", "closing"]),
        ("progress", False, ["interim", "closing"]),
    ],
)
def test_the_notification_setting(chat, level, away, told):
    session_id = chat.start()
    chat.set(notifications=level, away=away)
    for session, kind, words in [
        (session_id, "progress", "interim"),
        ("own", "completed", "terminal"),
    ]:
        chat.news.happened(SessionEvent(session, API.project_id, "claude", kind, words, to_iso(0)))
    heard = chat.report(status="completed", result="closing")
    assert [word for word in ("interim", "terminal", "closing") if f": {word}" in heard] == told
    assert "failed: signed out" in chat.report(status="failed", turn=2, result="signed out")


def test_a_run_that_its_bridge_has_forgotten_no_longer_claims_to_work(chat):
    chat.start()
    RunReports(chat.context, "server").updated(
        replace(chat.store.runs.recent()[0].session, status="failed")
    )
    assert chat.store.runs.recent()[0].is_active
    chat.news.only_these_remain(())
    assert "no longer knows of it" in chat.heard() and not chat.store.runs.recent()[0].is_active


@pytest.mark.parametrize("aside", ["never mind", "status", "tell me more", "what is 2?"])
def test_any_aside_takes_back_the_yes_that_raised_a_question(chat, aside):
    second = Request("laptop", replace(prompt(2), project_name="shop"), 2, 0, 2 * chat.ms)
    chat.store.approvals.save(second)
    chat.store.outbox.add_prompt("chat", second.id, 0)
    chat.store.outbox.mark_trying("chat", second.id)
    chat.store.outbox.mark_sent("chat", second, "second", 0, 0)
    assert "Which one?" in chat.say("yes")
    chat.say(aside)
    assert "followed by its number" in chat.say("1")
    assert chat.answer is None
    chat.say("Yes shop")
    assert chat.store.approvals.answer(second.id).decision == "allow"
