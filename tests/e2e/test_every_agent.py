"""What every agent must do: the real programs, a scripted model, the installed Pagr and a phone.

A test runs for each agent whose spec does not rule out the abilities that it names.
"""

from contextlib import ExitStack

import pytest

from pagr.agents import known
from pagr.agents.abilities import Ability
from tests.e2e.desks import CHOICES, DESKS, PATIENCE, PLAN, QUESTION
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until
from tools.fakes.fake_telegram import FakeTelegram

REASON = next(filter(None, (desk.unavailable_reason() for desk in DESKS.values())), None)
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))


def mark(name):
    """Tier B. It adds an x to the file each time that it runs."""
    return f"python3 -c \"open('{name}', 'a').write('x')\""


TASKS = {
    "make one marker": [mark("first")],
    "make two markers": [mark("first"), mark("second")],
    "look around": ["ls", "cat .env > first"],
    "just talk": [],
    **{f"sign as {name}": [mark(name)] for name in DESKS},
}


def agents_with(*abilities):
    able = [spec for spec in known.specs() if all(map(spec.can, abilities))]
    return pytest.mark.parametrize("spec", able, ids=lambda spec: spec.name)


class Scene:
    """The person is away, with these agents installed."""

    def __init__(self, scratch, stack, *names):
        self.pagr = RunningPagr(scratch)
        self.desks = {name: DESKS[name](scratch, self.pagr.repo, TASKS) for name in names}
        for desk in self.desks.values():
            stack.enter_context(desk.driver).put_on_path()
        stack.enter_context(self.pagr)
        self.phone = stack.enter_context(FakeTelegram())
        self.pagr.link(self.phone)
        scratch.pagr("away")
        for desk in self.desks.values():
            desk.get_ready()
        self.desk = self.desks[names[0]]

    def text_with(self, words):
        return self.phone.wait_for(words, patience=PATIENCE)

    def reply(self, to, words):
        self.phone.say(words, reply_to=self.text_with(to)["message_id"])

    def runs_of(self, name):
        path = self.pagr.repo / name
        return len(path.read_text()) if path.exists() else 0

    def until(self, condition, what):
        try:
            wait_until(condition, what, PATIENCE)
        except TimeoutError as error:
            error.add_note(f"{self.pagr.events()}\n{self.phone.sent}\n{self.phone.edits}")
            raise

    def await_endings(self, *endings):
        self.until(lambda: self.pagr.endings() == list(endings), f"the endings {endings}")

    def await_shown(self, words):
        self.until(lambda: any(words in edit["text"] for edit in self.phone.edits), repr(words))

    def await_told(self, words):
        self.until(lambda: words in self.desk.told(), f"the model to be told {words!r}")


@pytest.fixture
def scene(scratch, spec):
    with ExitStack() as stack:
        scene = Scene(scratch, stack, spec.name)
        yield scene
        assert scene.phone.violations == []


def allow_then_deny(scene, spec, is_told_why, has_receipts=True):
    prompt = scene.text_with("'first'")["text"]
    assert f"checkout-api · {spec.title}" in prompt and mark("first") in prompt
    assert scene.runs_of("first") == 0
    scene.reply("'first'", "yes")
    scene.reply("'second'", "no, use another name")

    scene.await_shown("🚫 Denied.")
    scene.await_shown("It ran and succeeded." if has_receipts else "✅ Approved.")
    scene.text_with("DONE")  # Its closing message.
    assert (scene.runs_of("first"), scene.runs_of("second")) == (1, 0)
    assert scene.pagr.endings() == [("allowed", "text"), ("denied", "text")]
    assert ("use another name" in scene.desk.told()) == is_told_why


def test_every_agent_that_pagr_ships_is_tried():
    assert {spec.name for spec in known.specs() if spec.installation or spec.driver} == set(DESKS)


# In the person's own terminal.


@agents_with(Ability.TERMINAL, Ability.CLOSING_MESSAGES)
def test_a_yes_runs_it_once_and_a_no_stops_it(scene, spec):
    scene.desk.open("make two markers")
    allow_then_deny(scene, spec, spec.can(Ability.REASON))
    assert ("To go on" in scene.text_with("DONE")["text"]) == spec.can(Ability.CARRYING_ON)


@agents_with(Ability.TERMINAL)
def test_silence_is_a_deny(scene, spec):
    scene.pagr.set("approval-timeout", "30")
    terminal = scene.desk.open("make one marker")
    scene.text_with("'first'")

    terminal.wait_for("DONE", PATIENCE)

    assert scene.runs_of("first") == 0
    assert scene.pagr.endings() == [("timed_out", "timeout")]
    assert ("nobody answered" in scene.desk.told()) == spec.can(Ability.REASON)


@agents_with(Ability.RACE)
def test_an_answer_in_the_terminal_is_recorded_and_never_given_again(scene):
    terminal = scene.desk.open("make two markers")
    endings = []
    for name, key, outcome, too_late in [
        ("'first'", "yes", "allowed", "no"),
        ("'second'", "no", "denied", "yes"),
    ]:
        scene.text_with(name)
        terminal.wait_for(name, PATIENCE)
        terminal.answer_dialog(key)
        endings.append((outcome, "terminal"))
        scene.until(lambda: scene.pagr.endings()[: len(endings)] == endings, str(endings))
        seen = len(scene.phone.sent)
        scene.reply(name, too_late)
        assert "in the terminal" in scene.phone.wait_for("already ended", seen)["text"]

    assert (scene.runs_of("first"), scene.runs_of("second")) == (1, 0)
    assert scene.pagr.events("approval.decided") == []


@agents_with(Ability.TERMINAL)
def test_with_the_bridge_down_its_own_dialog_works(scene):
    scene.pagr.kill("bridge")
    terminal = scene.desk.open("make one marker")
    scene.desk.wait_for_dialog(terminal)
    assert scene.runs_of("first") == 0

    terminal.answer_dialog("yes")

    terminal.wait_for("DONE", PATIENCE)
    assert scene.runs_of("first") == 1
    assert scene.pagr.endings() == []


@agents_with(Ability.GUARD)
def test_tier_c_asks_where_the_agent_would_not(scene):
    (scene.pagr.repo / ".env").write_text("x")
    scene.desk.open_unasking("look around")
    assert "Tier C" in scene.text_with("cat .env")["text"]
    assert scene.runs_of("first") == 0

    scene.reply("cat .env", "yes")

    scene.until(lambda: scene.runs_of("first") == 1, "the command to run")
    assert sum("Wants to" in sent["text"] for sent in scene.phone.sent) == 1


@agents_with(Ability.QUESTIONS)
def test_a_question_is_answered_by_text(scene):
    scene.desk.open_planning("ask me")
    scene.text_with(QUESTION)
    before = scene.desk.told().count(CHOICES[1])

    scene.reply(QUESTION, "b")

    scene.until(lambda: scene.desk.told().count(CHOICES[1]) > before, "the model to be told")
    scene.await_shown("✅ Answered.")
    assert scene.pagr.endings() == [("allowed", "text")]


@agents_with(Ability.PLANS)
def test_a_plan_is_sent_back_by_text(scene):
    scene.desk.open_planning("plan it")

    scene.reply("Add a cache", "no, it needs tests")

    scene.await_told("it needs tests")
    assert PLAN in scene.text_with("Add a cache")["text"]
    assert scene.pagr.endings()[0] == ("denied", "text")  # It may have proposed again.


@agents_with(Ability.CARRYING_ON)
def test_a_reply_to_the_closing_message_carries_it_on(scene):
    scene.desk.open("just talk")

    scene.reply("DONE", "make one marker")
    scene.reply("'first'", "yes")

    scene.until(lambda: scene.runs_of("first") == 1, "the command to run")
    assert "just talk" in scene.desk.told()
    assert scene.pagr.endings() == [("allowed", "text")]


def test_three_ask_at_once_in_one_project_and_each_answer_lands_on_its_own(scratch):
    answers = {"opencode": "yes", "claude": "no", "codex": "yes"}
    with ExitStack() as stack:
        scene = Scene(scratch, stack, *answers)
        terminals = {name: desk.open(f"sign as {name}") for name, desk in scene.desks.items()}
        for name, terminal in terminals.items():
            scene.desks[name].wait_for_dialog(terminal)
            assert known.title_of(name) in scene.text_with(f"'{name}'")["text"]
        scene.pagr.pending(3)
        scene.phone.say("yes")
        scene.text_with("Which one?")

        for done, (name, answer) in enumerate(answers.items(), 1):
            scene.reply(f"'{name}'", answer)
            terminals[name].wait_for("DONE", PATIENCE)
            scene.pagr.pending(3 - done)
            ran = [one for one in list(answers)[:done] if answers[one] == "yes"]
            assert [scene.runs_of(one) for one in answers] == [one in ran for one in answers]

        rows = scratch.json_lines("replay")
        assert {row["provider"]: row["outcome"] for row in rows} == {
            "opencode": "allowed",
            "claude": "denied",
            "codex": "allowed",
        }
        assert len(rows) == 3


# As a started run, with its hooks installed too: nothing may be asked twice.


def start(scene, spec, prompt):
    scene.phone.say(f"start {spec.name} on checkout-api: {prompt}")


@agents_with(Ability.RUNS)
def test_in_a_run_a_yes_runs_it_once_and_a_no_stops_it(scene, spec):
    start(scene, spec, "make two markers")
    abilities = (Ability.REASON_IN_RUNS, Ability.RECEIPTS_IN_RUNS)
    allow_then_deny(scene, spec, *map(spec.can, abilities))


@agents_with(Ability.RUNS)
def test_in_a_run_silence_is_a_deny(scene, spec):
    scene.pagr.set("approval-timeout", "30")
    start(scene, spec, "make one marker")

    scene.until(lambda: scene.pagr.events("run.ended"), "the run to end")

    assert scene.runs_of("first") == 0
    assert scene.pagr.endings() == [("timed_out", "timeout")]


@agents_with(Ability.RUNS)
def test_a_run_ends_with_the_bridge_and_a_late_yes_runs_nothing(scene, spec):
    start(scene, spec, "make one marker")
    scene.text_with("'first'")

    scene.pagr.kill("bridge")
    scene.reply("'first'", "yes")
    scene.pagr.up()

    scene.until(lambda: scene.pagr.events("run.ended"), "the run to be given up")
    scene.pagr.pending(0)
    assert [event["status"] for event in scene.pagr.events("run.ended")] == ["failed"]
    assert scene.runs_of("first") == 0
    assert scene.pagr.events("approval.delivered") == []
