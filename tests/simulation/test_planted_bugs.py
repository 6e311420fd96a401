"""Each bug is an edit to shipped source, and the named check has to catch it."""

import inspect
import textwrap
from contextlib import suppress

import pytest

from actors.expiry import Expiry
from actors.ledger.actor import Ledger
from actors.ledger.journal import Journal
from actors.transport.runs.orders import RunOrders
from actors.transport.standing import StandingRules
from actors.transport.uplink import guard, heads
from actors.transport.uplink.unsent import UnsentReports
from actors.transport.waiting import answers
from actors.transport.waiting.waiters import Waiters
from events import book, containment, decide, lifecycle, ruling
from events.lifecycle import IllegalMove
from events.moments import Moment
from events.standing import StandingRule
from pagr.agents.claude.race import Race
from pagr.agents.codex.wait import Wait
from pagr.gateway.bridges import continuations, orders
from pagr.gateway.bridges.reports import Reports
from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.chat.sender import Sender
from pagr.gateway.conversation import about_questions, binding, run_dialogue, selecting
from pagr.gateway.store.outbox import Outbox
from tools.sim.scenario import simulate

MOST_SEEDS = 3000

BUGS = {
    "a skipped sync": (
        "durable_before_told",
        (Journal.append, "await self._disk.sync(self._name)", "pass"),
    ),
    "deciding against unstaged state": (
        "single_use",
        (Ledger._commit, "self._stage(events)", "pass"),
        (Ledger._commit, "if batch:", "if self._stage(batch) or batch:"),
    ),
    "allow on expiry": (
        "meant_for_this_request",
        (
            answers.answer_for,
            'fault_answer("nobody answered before the request timed out")',
            'Answer("allow")',
        ),
    ),
    "an ignored hash": (
        "meant_for_this_request",
        (decide._refusal, "echo.preview_hash != request.preview_hash", "False"),
    ),
    "an answer after the terminal's": (
        "terminal_answer_stands",
        (Race.saw, "self._waiters.seen_in_terminal(self.waiter, answer, sign)", "pass"),
    ),
    "a late yes landing on the next request": (
        "meant_for_this_request",
        (binding.could_be_meant, "return ended_ms > inbound.service_ms - LINGER_MS", "return 0"),
    ),
    "a short write taken for whole": (
        "chain_intact",
        (Journal.append, "data) :]", "data) : 0]"),
    ),
    "trusting what a failed sync left readable": (
        "chain_intact",
        (Journal.recover, "self._disk.rewrite(self._name, last_batch)", "pass"),
    ),
    "smart approval of Tier B": (
        "policy_holds",
        (decide._open, '== "A" and book.policy', '!= "C" and book.policy'),
    ),
    "Tier C by text while that is off": (
        "policy_holds",
        (decide._refusal, "not policy.high_risk_by_text", "False"),
    ),
    "a deadline that only the timer checks": (
        "decided_in_time",
        (decide._refusal, " or _overdue(approval, now)", ""),
    ),
    "a deadline by the wall clock alone": (
        "answered_by_deadline",
        (Moment.seconds_until, "deadline.uptime_ms - self.uptime_ms", "10**9"),
    ),
    "timers forgotten on restart": (
        "answered_by_deadline",
        (Expiry._note, "if approval.ending is None:", "if False:"),
    ),
    "an unchecked signature": (
        "meant_for_this_request",
        (guard.authenticate, "not pairing.vouches_for(canonical_json(body), claim)", "False"),
    ),
    "a returning hook known by its nonce alone": (
        "single_use",
        (Waiters._take_back, "asker.input_hash,", "request.input_hash,"),
    ),
    "a removed project's requests left pending": (
        "registered_projects_only",
        (decide._reconcile_projects, '_abandon(orphans, "project_removed")', "()"),
    ),
    "a prompt texted again on reconnecting": (
        "phone_tells_the_truth",
        (Reports._requested, "elif known:", "elif False:"),
        (Outbox.add_prompt, "OR IGNORE", "OR REPLACE"),
    ),
    "a down that leaves a dead bridge's requests open": (
        "down_is_final",
        (Ledger.open, "if closing or was_stopped:", "if False:"),
    ),
    "a removal that withdraws nothing": (
        "removal_is_final",
        (Reports.remove_project, "request.prompt.project_id == project_id", "False"),
    ),
    "a prompt that stays alive": (
        "phone_tells_the_truth",
        (Outbox.soonest_edit, "edit_ms NOT NULL", "false"),
    ),
    "a sender that spins": (
        "no_crash",
        (Sender._rest_until, "await changed.wait()\n        return", "return await trio.sleep(0)"),
    ),
    "a rule that allows Tier C": (
        "rules_hold",
        (ruling.rules_behind, ' and rated.verdict.tier != "C"', ""),
    ),
    "an offer that the request did not carry": (
        "offered_rules_only",
        (decide._refusal, "chosen is None or chosen", "chosen and chosen"),
    ),
    "allowing while the rules cannot be read": (
        "rules_hold",
        (ruling.may_allow_unasked, " and not book.rules_unreadable", ""),
    ),
    "a rule that outlives its session": (
        "rules_hold",
        (StandingRules.end_session, "rule.session_id == session_id", "False"),
    ),
    "a yes for a question that approves a request": (
        "kinds_never_cross",
        (binding.bind, "if could_be_meant(", "if not item.request.questions and could_be_meant("),
    ),
    "a yes for a request that answers a question": (
        "kinds_never_cross",
        (about_questions._has_another_meaning, 'reply.intent in ("allow", "deny")', "False"),
    ),
    "a second tap that answers the next question": (
        "answered_as_chosen",
        (selecting.pressed, " and place == len(item.earlier)", ""),
    ),
    "silence that closes a question's dialog": (
        "silence_chooses_nothing",
        (lifecycle.is_left_to_terminal, "request.inquiry is not None", "False"),
    ),
    "words sent without consent": (
        "words_need_consent",
        (UnsentReports._as_consented, "self._sends_inquiries and ", ""),
    ),
    "an order that a restarted bridge obeys again": (
        "orders_act_once",
        (RunOrders.has_obeyed, "_mark_of(order) in run.orders", "False"),
        (RunOrders._require_recorded, "not self.has_obeyed(order)", "False"),
    ),
    "an agent told before its order is on disk": (
        "orders_act_once",
        (
            RunOrders._instruct,
            "await self._turns.record(",
            "turn.unsent.append(asked.instruction); turn.instructed.notify(); return joins; (",
        ),
    ),
    "a killed bridge's run left at work": (
        "runs_end_on_record",
        (decide.resume, "book.active_runs()", "()"),
    ),
    "a stop that stops nothing": (
        "runs_stop_when_told",
        (RunOrders._stop, 'turn.stop("You stopped it.")', "pass"),
    ),
    "an answer after Codex's terminal gave one": (
        "terminal_answer_stands",
        (Wait.resolve, "self.resolved = True", "self.resolved = self._silent"),
    ),
    "Pagr credited with a race that Codex's terminal won": (
        "codex_is_followed",
        (Wait._follow, "self._outcome.answer != believed", "believed is None"),
    ),
    "a Codex request that expires unanswered": (
        "codex_is_followed",
        (Wait._send, "waiter.told is None", 'not waiter.told or "Nobody" in waiter.told.message'),
    ),
    "a revoked machine that keeps what waits": (
        "revocation_is_final",
        (Waiters.set_disowned, "if is_disowned else", "if False else"),
    ),
    "a revoked machine that takes new requests": (
        "revocation_is_final",
        (Waiters.ask, "elif self.is_disowned:", "elif False:"),
        (Waiters.update, "if self.is_disowned and", "if False and"),
    ),
    "a revocation that leaves the link open": (
        "revocation_is_final",
        (Bridges.revoke, "self._sessions.get(device_id)", "None"),
        (Reports.withdraw_all, "lambda _: True", "lambda _: False"),
    ),
    "a rule that holds in another project": (
        "projects_stay_apart",
        (StandingRule.holds_for, "self.project_id in (None, project_id) and ", ""),
    ),
    "a request placed in the project around its own": (
        "projects_stay_apart",
        (containment.deepest_root, "return max(", "return min("),
    ),
    "a yes that names one project and lands in another": (
        "meant_for_this_request",
        (binding.read_by_project, "== name.casefold()", "!= name.casefold()"),
    ),
    "a run started in another project": (
        "runs_stay_in_their_project",
        (run_dialogue.resolve, "return by_name or", "return list(targets[:1]) or"),
    ),
    "a newer setting sent to an older bridge": (
        "older_bridge_understands",
        (orders._policy_for, "if RULES not in features:", "if False:"),
    ),
    "a newer command sent to an older bridge": (
        "older_bridge_understands",
        (continuations.due, "if INQUIRIES not in understood:", "if False:"),
    ),
    "a log that grew unseen taken for another": (
        "no_false_alarm",
        (heads._leads, "if seq <= head.seq:", "if seq < head.seq:"),
    ),
}
# The areas and faults that bring out a bug in tens of seeds, where the usual mix takes hundreds.
FOCUS = {
    "deciding against unstaged state": ("stray command", "slow sync"),
    "a deadline that only the timer checks": ("laptop sleep", "stray command", "slow sync"),
    "a deadline by the wall clock alone": ("clock step",),
    "Tier C by text while that is off": ("stray command",),
    "a late yes landing on the next request": ("terminal answer", "delay text"),
    "timers forgotten on restart": ("kill bridge",),
    "an unchecked signature": ("stray command",),
    "an ignored hash": ("stray command",),
    "a removed project's requests left pending": ("remove project",),
    "a returning hook known by its nonce alone": ("impostor hook", "kill bridge"),
    "a down that leaves a dead bridge's requests open": ("down after a kill", "delay text"),
    "a removal that withdraws nothing": ("remove project in the dashboard",),
    "a rule that allows Tier C": ("bad ruling",),
    "an offer that the request did not carry": ("stray command",),
    "allowing while the rules cannot be read": ("break rules",),
    "a rule that outlives its session": ("duplicate text",),
    "a yes for a question that approves a request": ("question or plan",),
    "a yes for a request that answers a question": ("question or plan",),
    "a second tap that answers the next question": ("question or plan",),
    "silence that closes a question's dialog": ("question or plan",),
    "words sent without consent": ("question or plan",),
    "an order that a restarted bridge obeys again": ("started runs", "kill bridge", "drop frame"),
    "an agent told before its order is on disk": ("started runs", "slow sync"),
    "a killed bridge's run left at work": ("started runs", "kill bridge"),
    "a stop that stops nothing": ("started runs", "duplicate text"),
    "an answer after Codex's terminal gave one": ("codex", "terminal answer"),
    "Pagr credited with a race that Codex's terminal won": ("codex", "terminal answer"),
    "a Codex request that expires unanswered": ("codex", "drop text"),
    "a revoked machine that keeps what waits": ("revocation",),
    "a revoked machine that takes new requests": ("revocation",),
    "a revocation that leaves the link open": ("revocation",),
    "a rule that holds in another project": ("several projects",),
    "a request placed in the project around its own": ("several projects",),
    "a yes that names one project and lands in another": ("several projects", "duplicate text"),
    "a run started in another project": ("started runs", "several projects"),
    "a newer setting sent to an older bridge": ("older bridge",),
    "a newer command sent to an older bridge": ("older bridge", "started runs"),
}


def plant(monkeypatch, edits):
    sources = {}
    for function, old, new in edits:
        source = sources.get(function) or textwrap.dedent(inspect.getsource(function))
        assert source.count(old) == 1, f"{function.__qualname__} has changed"
        sources[function] = source.replace(old, new)
    for function, source in sources.items():
        made = {}
        exec(source, function.__globals__, made)
        monkeypatch.setattr(function, "__code__", made[function.__name__].__code__)


def disarm_the_state_machine(monkeypatch):
    """It would stop the bridge at a second ending, before the checks had anything to find."""
    strict = book.advance

    def lenient(approval, event):
        with suppress(IllegalMove):
            return strict(approval, event)
        return approval

    monkeypatch.setattr(book, "advance", lenient)


@pytest.mark.parametrize("bug", BUGS)
def test_the_harness_catches(bug, monkeypatch):
    check, *edits = BUGS[bug]
    plant(monkeypatch, edits)
    disarm_the_state_machine(monkeypatch)
    runs = (simulate(seed, False, FOCUS.get(bug, ())) for seed in range(MOST_SEEDS))
    found = (violation.check for run in runs for violation in run.violations)
    assert check in found
