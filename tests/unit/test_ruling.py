"""What the ledger makes of the person's rules, whatever the classifier claims."""

import pytest
from msgspec.structs import replace

from events.book import Book
from events.messages import DropRules, Respond, RulesSeen
from events.standing import TEMPORARY_SECONDS, Offers, Ruling, new_rule
from tests.samples import PROJECT, SESSION, rated
from tests.unit.test_decide import START, Ledger

ALLOW, ASK, DENY = (new_rule(effect, "pnpm add", None) for effect in ("allow", "ask", "deny"))
OFFERS = Offers(("pnpm add zod",), ("pnpm add zod",))


@pytest.fixture
def ledger():
    ledger = Ledger(smart_approvals_tier_a=True)
    ledger.take(RulesSeen((ALLOW, ASK, DENY)))
    return ledger


def ask(ledger, tier="B", rule=None, **asker):
    ruling = rule and Ruling(rule.effect, (rule.id,))
    return ledger.take(replace(rated(tier, **asker), ruling=ruling, offers=OFFERS))[0]


def choose(ledger, request, option, decision="allow"):
    return ledger.take(Respond(0, "cmd", request.binding, decision, "text", option=option))


@pytest.mark.parametrize(
    ("tier", "rule", "outcome"),
    [
        ("B", ALLOW, ("allowed", "rule")),
        ("C", ALLOW, None),
        ("A", ASK, None),
        ("A", DENY, ("denied", "rule")),
        ("C", DENY, ("denied", "rule")),
        ("B", new_rule("allow", "not in the log", None), None),
        ("B", replace(DENY, effect="allow"), None),
        ("A", new_rule("deny", "just removed", None), None),
    ],
)
def test_a_ruling_counts_only_if_the_log_backs_it_and_never_allows_tier_c(
    ledger, tier, rule, outcome
):
    assert ledger.outcome(ask(ledger, tier, rule)) == outcome


@pytest.mark.parametrize("doubt", ["smart_allowed", "is_certain"])
def test_no_rule_allows_what_may_not_be_allowed_unasked(ledger, doubt):
    request = ask(ledger, "B", ALLOW, **{doubt: False})
    assert ledger.outcome(request) is None
    assert [option.id for option in request.options] == ["allow", "deny", "never"]


def test_an_ask_rule_keeps_a_request_that_would_be_handed_back(ledger):
    request = ask(ledger, "A", ASK, dialog="held")
    assert (ledger.outcome(request), request.asked_by) == (None, (ASK,))


def test_while_the_file_cannot_be_read_nothing_is_allowed_and_denies_hold(ledger):
    ledger.take(RulesSeen((), unreadable=True))
    outcomes = [ledger.outcome(ask(ledger, *how)) for how in (("A",), ("B", ALLOW), ("B", DENY))]
    assert outcomes == [None, None, ("denied", "rule")]
    ledger.take(RulesSeen(()))
    assert ledger.outcome(ask(ledger, "A")) == ("allowed", "smart")


@pytest.mark.parametrize("option", ["always", "sess"])
@pytest.mark.parametrize(("tier", "rule"), [("C", None), ("B", ASK)])
def test_an_offer_that_the_request_did_not_carry_is_refused(ledger, tier, rule, option):
    assert choose(ledger, ask(ledger, tier, rule), option)[-1].cause == "not_offered"
    assert not ledger.book.temporary_rules


def test_a_sessions_rule_holds_for_that_session_and_for_twelve_hours(ledger):
    [rule] = choose(ledger, ask(ledger), "sess")[0].rules
    assert (rule.project_id, rule.session_id) == (PROJECT.project_id, SESSION)
    assert ledger.outcome(ask(ledger, "B", rule)) == ("allowed", "rule")
    assert ledger.outcome(ask(ledger, "B", rule, session_id="ses_" + "c" * 32)) is None
    ledger.now = START.after(TEMPORARY_SECONDS)
    assert ledger.outcome(ask(ledger, "B", rule)) is None


def test_always_counts_at_once_and_lasts_once_the_file_has_it(ledger):
    [rule] = choose(ledger, ask(ledger), "always")[0].rules
    ledger.take(RulesSeen(()))
    assert ledger.outcome(ask(ledger, "B", rule)) == ("allowed", "rule")
    ledger.take(RulesSeen((replace(rule, until=None),)))
    assert ledger.take(DropRules(0, (rule.id,))) == []
    ledger.now = START.after(TEMPORARY_SECONDS)
    assert ledger.outcome(ask(ledger, "B", rule)) == ("allowed", "rule")


def test_a_snapshot_keeps_the_rules_and_their_uses(ledger):
    choose(ledger, ask(ledger), "never", "deny")
    ask(ledger, "B", ALLOW)
    restored = Book()
    restored.apply(ledger.book.snapshot(0))
    assert restored.rules == ledger.book.rules
    assert [rule.effect for rule in restored.temporary_rules.values()] == ["deny"]
    assert restored.rule_uses == {ALLOW.id: 1}
