"""Forged logs in which the person's rules are misused, each with a valid chain."""

import pytest
from msgspec.structs import replace

from events.messages import RulesSeen, SetPolicy
from events.policy import Policy
from events.standing import TEMPORARY_SECONDS, Offers, new_rule
from events.stored import Decided, RulesChanged
from pagr.audit.chain import segments
from pagr.audit.marker import Pruned, write_marker
from pagr.audit.summary import Summary
from tests.unit.audit.reading import replayed
from tools.golden_log import API, SITE, START

B, C, SESSION = "make dev", "git push --force origin main", "ses_" + "b" * 32
ALLOW, ASK, DENY = (new_rule(effect, B, None) for effect in ("allow", "ask", "deny"))
UNTIL = START.after(TEMPORARY_SECONDS)
OFFERED = new_rule("allow", B, API.project_id, until=UNTIL)


def faults(log):
    audit, _ = replayed(log.folder)
    assert audit.damage is None
    return " | ".join(violation.fault for violation in audit.violations)


def forge(log, event):
    log.write(event)
    log.book.apply(event)


def by_rule(request, *rules):
    return Decided(request.approval_id, "allow", "rule", rules=rules)


def prune(log):
    through = log.head
    log.roll()
    write_marker(log.folder, Pruned(through, "2026-08-24T12:00:00.000Z"))
    for segment in segments(log.folder)[:-1]:
        segment.unlink()


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize(
    ("command", "rule", "words"),
    [
        (C, ALLOW, "a rule allowed a Tier C request"),
        (B, None, "none is named"),
        (B, DENY, "says deny, not allow"),
        (B, replace(ALLOW, project_id=SITE.project_id), "is for another project"),
        (B, replace(ALLOW, session_id="ses_other"), "is for another session"),
        (B, replace(ALLOW, until=START), "had ended"),
        (B, replace(ALLOW, until=replace(UNTIL, uptime_ms=START.uptime_ms)), "had ended"),
        (B, replace(ALLOW, until=replace(UNTIL, boot="earlier")), "had ended"),
    ],
)
def test_a_rule_that_could_not_allow_it(log, command, rule, words, pruned):
    rules = (rule,) if rule else ()
    forge(log, RulesChanged(rules))
    forge(log, by_rule(log.ask(command), *rules))
    if pruned:
        prune(log)
    assert words in faults(log)


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize("now", [(ALLOW,), (), (replace(ALLOW, pattern="make other"),)])
def test_a_rule_must_be_in_force(log, now, pruned):
    log.tell(RulesSeen((ALLOW,)))
    log.tell(RulesSeen(now))
    if pruned:
        prune(log)
    log.write(by_rule(log.ask(B), ALLOW))
    assert faults(log) == ("" if ALLOW in now else f"the rule {ALLOW.id} was not in force")


@pytest.mark.parametrize("pruned", [False, True])
def test_an_automatic_allow_while_the_file_is_unreadable(log, pruned):
    log.tell(SetPolicy(0, Policy(smart_approvals_tier_a=True)))
    log.tell(RulesSeen((ALLOW,)))
    log.tell(RulesSeen((), unreadable=True))
    if pruned:
        prune(log)
    log.write(by_rule(log.ask(B), ALLOW))
    log.write(Decided(log.ask("ls").approval_id, "allow", "smart"))
    assert faults(log).count("while the rules file could not be read") == 2


def test_an_automatic_allow_against_an_ask_rule(log):
    log.tell(SetPolicy(0, Policy(smart_approvals_tier_a=True)))
    log.tell(RulesSeen((ALLOW, ASK, new_rule("ask", "ls", None))))
    log.write(by_rule(log.ask(B, with_rules=True), ALLOW))
    log.write(Decided(log.ask("ls", with_rules=True).approval_id, "allow", "smart"))
    assert faults(log).count("although a rule said to ask") == 2


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize(
    ("option", "rule", "words"),
    [
        ("always", OFFERED, ""),
        ("always", replace(OFFERED, pattern="make"), "did not offer"),
        ("always", replace(OFFERED, project_id=None), "did not offer"),
        ("always", replace(OFFERED, effect="deny"), "did not offer"),
        ("sess", OFFERED, "did not offer"),
        (None, OFFERED, "did not offer"),
        ("sess", replace(OFFERED, session_id=SESSION, until=UNTIL.after(3600)), "12 hours"),
    ],
)
def test_an_answer_adds_only_what_was_offered(log, option, rule, words, pruned):
    asked = log.ask(B, with_rules=True)
    answer = Decided(asked.approval_id, "allow", "text", asked.binding)
    forge(log, replace(answer, option=option, rules=(rule,)))
    forge(log, RulesChanged((rule,)))
    if pruned:
        prune(log)
    assert words in faults(log) if words else not faults(log)


def test_an_answer_may_name_a_rule_that_the_file_has_gained_meanwhile(log):
    asked = log.ask(B, with_rules=True)
    log.tell(RulesSeen((replace(OFFERED, until=None, pattern="make [masked]"),)))
    log.answer(asked, "allow", option="always")
    assert not faults(log)


def test_a_temporary_rule_from_nowhere_and_an_offer_on_tier_c(log):
    log.write(RulesChanged((OFFERED,)))
    log.write(replace(log.ask(C), approval_id="apr_other", offers=Offers(("git push",))))
    assert "added by no answer" in faults(log) and "offered an allow rule" in faults(log)


@pytest.mark.parametrize(
    "change", [{"rules": ()}, {"rules": (DENY, ALLOW)}, {"rules_unreadable": True}]
)
def test_a_snapshot_that_changes_the_rules(log, change):
    log.tell(RulesSeen((DENY,)))
    log.roll(replace(log.book.snapshot(0), **change))
    assert faults(log) == "the snapshot changes the rules"


def test_the_summary_counts_a_rules_decision_for_it_and_not_as_a_prompt(log):
    log.tell(RulesSeen((ALLOW,)))
    log.ask(B, with_rules=True)
    summary = Summary()
    summary.add(*replayed(log.folder)[1])
    assert (summary.busiest_standing_rules(), summary.noisiest_rules()) == ([(ALLOW, 1)], [])
