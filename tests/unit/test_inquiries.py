"""What the ledger makes of questions and plans."""

import pytest

from events.inquiries import Choice, Plan, Question, Questions, Selection
from events.lifecycle import awaits_receipt, outcome_of, phase_of
from events.messages import Due, ProjectsSeen, RulesSeen, SeenInTerminal, SetPolicy, Stop
from events.options import ANSWER, YES_OR_NO
from events.policy import Policy
from events.standing import NO_OFFERS, new_rule
from events.stored import Decided
from tools.golden_log import API, LogWriter

CHOICES = Choice("Postgres"), Choice("SQLite")
ONE = Questions((Question("Which?", CHOICES),))
SEVERAL = Questions((Question("Which?", CHOICES, takes_several=True),))
NO_WORDS = Questions((Question("Which?", CHOICES, takes_words=False),))
SECRET = Questions((Question("The password?", is_secret=True),))
PLAN = Plan(text="Do it.", mode="it asks")
FIRST = (Selection((0,)),)
each_kind = pytest.mark.parametrize("inquiry", [ONE, PLAN], ids=["question", "plan"])


@pytest.fixture
def log(tmp_path):
    writer = LogWriter(tmp_path / "log")
    writer.tell(ProjectsSeen((API,)))
    return writer


def choose(log, request, selections=FIRST):
    return log.answer(request, "allow", option="answer", selections=selections)[-1]


def state(log, request):
    approval = log.book.find(request.approval_id)
    return phase_of(approval), outcome_of(approval)


@each_kind
@pytest.mark.parametrize("effect", ["allow", "ask", "deny"])
def test_no_rule_or_smart_approval_touches_one(log, inquiry, effect):
    log.tell(SetPolicy(0, Policy(smart_approvals_tier_a=True)))
    log.tell(RulesSeen(tuple(new_rule(effect, t, None) for t in ("AskUserQuestion", "is"))))
    request = log.inquire(inquiry)
    assert state(log, request) == ("pending", None)
    assert (request.offers, request.asked_by) == (NO_OFFERS, ())
    assert request.options == (YES_OR_NO if inquiry is PLAN else (ANSWER,))


@pytest.mark.parametrize(
    ("inquiry", "selection"),
    [(ONE, Selection((1,))), (ONE, Selection(words="Redis")), (SEVERAL, Selection((1, 0)))],
)
def test_a_fitting_answer_counts_once_and_awaits_no_receipt(log, inquiry, selection):
    request = log.inquire(inquiry)
    assert choose(log, request, (selection,)).selections == (selection,)
    assert choose(log, request).cause == "already_settled"
    assert not awaits_receipt(log.book.find(request.approval_id))


@pytest.mark.parametrize(
    ("inquiry", "selections"),
    [
        (ONE, ()),
        (ONE, FIRST * 2),
        (ONE, (Selection(),)),
        (ONE, (Selection(words=" "),)),
        (ONE, (Selection((2,)),)),
        (ONE, (Selection((-1,)),)),
        (ONE, (Selection((0, 1)),)),
        (ONE, (Selection((0,), "and Redis"),)),
        (SEVERAL, (Selection((0, 0)),)),
        (NO_WORDS, (Selection(words="Redis"),)),
        (SECRET, ()),
        (SECRET, (Selection(words="hunter2"),)),
    ],
)
def test_any_other_is_refused_and_it_still_waits(log, inquiry, selections):
    request = log.inquire(inquiry)
    assert choose(log, request, selections).cause == "not_offered"
    assert state(log, request) == ("pending", None)


def test_an_answer_for_one_kind_decides_no_other(log):
    question, plan, approval = log.inquire(ONE), log.inquire(PLAN), log.ask("pnpm add zod")
    for decision in ("allow", "deny"):
        log.answer(question, decision)
        log.answer(question, decision, selections=FIRST)
    for request in (plan, approval):
        choose(log, request)
        log.answer(request, "allow", selections=FIRST)
    assert len(log.book.pending()) == 3


@pytest.mark.parametrize("decision", ["allow", "deny"])
def test_a_plan_is_decided_only_if_it_could_be_read(log, decision):
    assert isinstance(log.answer(log.inquire(PLAN), decision)[0], Decided)
    assert log.answer(log.inquire(Plan(text="x\n" * 20_000)), decision)[0].cause == "not_offered"


@each_kind
@pytest.mark.parametrize(("dialog", "phase"), [("open", "closed"), ("none", "settled")])
def test_silence_chooses_nothing_and_only_a_started_run_is_told(log, inquiry, dialog, phase):
    request = log.inquire(inquiry, dialog)
    log.wait(600)
    log.tell(Due(request.approval_id, log.now))
    assert state(log, request) == (phase, ("timed_out", "timeout"))
    assert choose(log, request).cause == "late"


@each_kind
def test_a_stop_denies_none(log, inquiry):
    request = log.inquire(inquiry)
    log.tell(Stop(0))
    assert state(log, request) == ("closed", ("canceled", "fault"))


def test_the_terminal_wins_a_race(log):
    request = log.inquire(ONE)
    log.tell(SeenInTerminal(request.approval_id, "allow", "PostToolUse"))
    assert choose(log, request).cause == "already_settled"
    assert state(log, request) == ("closed", ("allowed", "terminal"))
