from itertools import count

import pytest
from msgspec.structs import replace

from events.book import RECENT_APPROVALS, Book
from events.decide import MAX_OPEN_APPROVALS, decide, resume
from events.lifecycle import IllegalMove, outcome_of
from events.messages import AnswerTaken, Due, ProjectsSeen, Respond, SeenInTerminal, SetPolicy, Stop
from events.moments import Moment
from events.options import DENY, YES_OR_NO, Option
from events.policy import Policy
from events.stored import Decided, tag_of
from tests.samples import PROJECT, rated

START = Moment(1_000_000, 5_000, "boot-1")


class Ledger:
    def __init__(self, **policy):
        self.book, self.now, self.ids = Book(), START, count()
        self.take(ProjectsSeen((PROJECT,)))
        self.take(SetPolicy(0, Policy(**policy)))

    def take(self, message):
        events = decide(self.book, message, self.now, lambda prefix: f"{prefix}_{next(self.ids)}")
        for event in events:
            self.book.apply(event)
        return events

    def ask(self, *args, **asker):
        return self.take(rated(*args, **asker))[0]

    def respond(self, request, decision="allow", by="text"):
        return self.take(Respond(0, "cmd", request.binding, decision, by))

    def outcome(self, request):
        return outcome_of(self.book.find(request.approval_id))


@pytest.mark.parametrize(
    "now",
    [
        replace(START, wall_ms=START.wall_ms + 600_000),
        replace(START, uptime_ms=START.uptime_ms + 600_000),
        replace(START, boot="boot-2"),
    ],
    ids=["wall clock", "uptime", "reboot"],
)
def test_a_decision_is_late_by_whichever_clock_ran_out(now):
    ledger = Ledger()
    request = ledger.ask()
    ledger.now = now
    assert ledger.respond(request)[-1].cause == "late"
    assert ledger.outcome(request) == ("timed_out", "timeout")


def test_the_last_millisecond_still_counts():
    ledger = Ledger()
    request = ledger.ask()
    ledger.now = START.after(599.999)
    ledger.respond(request)
    assert ledger.take(Due(request.approval_id, START.after(600))) == []
    assert ledger.outcome(request) == ("allowed", "text")


@pytest.mark.parametrize("tier", "ABC")
@pytest.mark.parametrize("smart", [True, False])
def test_smart_approvals_allow_tier_a_and_nothing_else(tier, smart):
    ledger = Ledger(smart_approvals_tier_a=smart)
    expected = ("allowed", "smart") if smart and tier == "A" else None
    assert ledger.outcome(ledger.ask(tier)) == expected


@pytest.mark.parametrize(
    ("tier", "decision", "by", "stands"),
    [
        ("C", "allow", "text", False),
        ("C", "allow", "dashboard", False),
        ("C", "allow", "step_up", True),
        ("C", "deny", "text", True),
        ("B", "allow", "text", True),
    ],
)
def test_with_high_risk_by_text_off(tier, decision, by, stands):
    ledger = Ledger(high_risk_by_text=False)
    (event,) = ledger.respond(ledger.ask(tier), decision, by)
    assert isinstance(event, Decided) == stands


def test_a_terminal_answer_is_never_answered_again():
    ledger = Ledger()
    request = ledger.ask()
    ledger.take(SeenInTerminal(request.approval_id, "deny", "sign"))
    assert ledger.respond(request)[0].cause == "already_settled"
    assert ledger.outcome(request) == ("denied", "terminal")


def test_a_deny_that_lost_the_race_is_not_reported_as_denied():
    ledger = Ledger()
    request = ledger.ask()
    ledger.respond(request, "deny")
    ledger.take(AnswerTaken(request.approval_id))
    ledger.take(SeenInTerminal(request.approval_id, "allow", "sign"))
    assert ledger.outcome(request) == ("allowed", "terminal")


@pytest.mark.parametrize("change", [Stop(0), ProjectsSeen(())])
def test_a_request_overtaken_by_a_fault_gets_no_smart_approval(change):
    ledger = Ledger(smart_approvals_tier_a=True)
    ledger.take(change)
    assert ledger.outcome(ledger.ask("A")) == ("denied", "fault")


def test_requests_past_the_cap_are_denied_and_the_book_stays_bounded():
    ledger = Ledger()
    requests = [ledger.ask() for _ in range(MAX_OPEN_APPROVALS + 1)]
    assert [ledger.outcome(request) for request in requests[-2:]] == [None, ("denied", "fault")]
    for request in requests:
        ledger.take(SeenInTerminal(request.approval_id, "deny", "sign"))
    assert (len(ledger.book.open), len(ledger.book.recent)) == (0, RECENT_APPROVALS)


@pytest.mark.parametrize(
    ("seconds", "torn", "tags"),
    [
        (10, None, []),
        (600, None, ["approval.expired"]),
        (10, "file", ["log.recovered", "approval.abandoned"]),
    ],
)
def test_a_restart_keeps_the_original_deadline(seconds, torn, tags):
    ledger = Ledger()
    ledger.ask()
    events = resume(ledger.book, START.after(seconds), "1", Policy(), torn)
    assert list(map(tag_of, events)) == ["bridge.started", *tags]


def test_the_book_refuses_a_second_decision():
    ledger = Ledger()
    (decided,) = ledger.respond(ledger.ask())
    with pytest.raises(IllegalMove):
        ledger.book.apply(decided)


LATER = Option("later", "allow", "After lunch")


@pytest.mark.parametrize(
    ("options", "decision", "option", "refusal"),
    [
        (YES_OR_NO, "allow", None, None),
        (YES_OR_NO, "allow", "later", "not_offered"),
        (YES_OR_NO, "allow", "deny", "not_offered"),
        ((LATER, DENY), "allow", "later", None),
        ((LATER, DENY), "allow", None, "not_offered"),
        ((LATER, DENY), "deny", "later", "not_offered"),
        ((LATER,), "deny", None, "not_offered"),
    ],
)
def test_only_a_recorded_option_is_taken(options, decision, option, refusal):
    ledger = Ledger()
    request = ledger.ask(options=options)
    (event,) = ledger.take(Respond(0, "cmd", request.binding, decision, "text", option=option))
    assert request.options == options and getattr(event, "cause", None) == refusal
    assert (ledger.outcome(request) is None) == bool(refusal)
    assert refusal or event.option == option


def test_any_option_that_allows_is_held_to_the_rules_of_an_allow():
    ledger = Ledger(smart_approvals_tier_a=True, high_risk_by_text=False)
    assert ledger.outcome(ledger.ask("A", options=(LATER, DENY))) is None
    request = ledger.ask("C", "request-2", options=(LATER, DENY))
    (event,) = ledger.take(Respond(0, "cmd", request.binding, "allow", "text", option="later"))
    assert event.cause == "needs_step_up"
