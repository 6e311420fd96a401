"""Forged logs in which a question or a plan is wrongly answered, each with a valid chain."""

import pytest
from msgspec.structs import replace

from events.inquiries import Selection
from events.stored import Decided, SessionContinued
from pagr.cli.replay_story import print_story
from tests.unit.audit.reading import replayed
from tests.unit.audit.test_rule_legality import faults
from tests.unit.test_inquiries import FIRST, NO_WORDS, ONE, PLAN, SECRET, SEVERAL
from tools.golden_log import SITE


def answer(request, selections=()):
    echo, option = request.binding, request.options[0].id
    return Decided(request.approval_id, "allow", "text", echo, option=option, selections=selections)


@pytest.mark.parametrize("by", ["rule", "smart"])
@pytest.mark.parametrize("inquiry", [ONE, PLAN])
def test_only_a_person_answers(log, inquiry, by):
    log.write(replace(answer(log.inquire(inquiry)), by=by))
    assert "a rule or smart approvals answered a question or a plan" in faults(log)


@pytest.mark.parametrize(
    ("inquiry", "selections", "fault"),
    [
        (ONE, (), "one answer for each question"),
        (ONE, FIRST * 2, "one answer for each question"),
        (ONE, (Selection(words=" "),), "question 1 is empty"),
        (ONE, (Selection((7,)),), "is not among its choices"),
        (ONE, (Selection((-1,)),), "is not among its choices"),
        (ONE, (Selection((0, 1)),), "is several choices"),
        (ONE, (Selection((0,), "x"),), "both a choice and words"),
        (SEVERAL, (Selection((0, 0)),), "repeats a choice"),
        (NO_WORDS, (Selection(words="x"),), "which it does not take"),
        (SECRET, (), "although it was withheld"),
        (PLAN, FIRST, "although it is no question"),
        (None, FIRST, "although it is no question"),
    ],
)
def test_selections_fit_and_the_story_is_told_even_if_not(log, capsys, inquiry, selections, fault):
    log.write(answer(log.inquire(inquiry) if inquiry else log.ask("make dev"), selections))
    print_story(replayed(log.folder)[1][0], None, None)
    assert fault in faults(log) and fault in capsys.readouterr().out


def test_a_session_is_continued_only_in_a_registered_project(log):
    log.write(SessionContinued("ses_1", "codex", SITE.project_id, "go on"))
    assert "unregistered project" in faults(log)
