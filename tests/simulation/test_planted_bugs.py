"""Each bug is an edit to shipped source, and the named check has to catch it."""

import inspect
import textwrap
from contextlib import suppress

import pytest

from actors.expiry import Expiry
from actors.ledger.actor import Ledger
from actors.ledger.journal import Journal
from actors.transport import desk, guard
from actors.transport.desk import Desk
from events import book, decide
from events.lifecycle import IllegalMove
from events.moments import Moment
from pagr.agents.claude.race import Race
from pagr.gateway.conversation import binding
from pagr.gateway.reports import Reports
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
            desk.answer_for,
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
        (Race.saw, "self._desk.seen_in_terminal(self.waiter, answer, sign)", "pass"),
    ),
    "a late yes landing on the next request": (
        "meant_for_this_request",
        (binding._could_be_meant, "return ended_ms > inbound.service_ms - LINGER_MS", "return 0"),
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
        (Desk._take_back, "asker.input_hash,", "request.input_hash,"),
    ),
    "a removed project's requests left pending": (
        "registered_projects_only",
        (decide._reconcile_projects, '_abandon(orphans, "project_removed")', "()"),
    ),
    "a prompt texted again on reconnecting": (
        "phone_tells_the_truth",
        (Reports._requested, "self._store.approvals.find(prompt.approval_id)", "False"),
        (Outbox.add_prompt, "OR IGNORE", "OR REPLACE"),
    ),
    "a prompt that stays alive": (
        "phone_tells_the_truth",
        (Outbox.next_edit, "edit_ms NOT NULL", "false"),
    ),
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
    found = (v.check for seed in range(MOST_SEEDS) for v in simulate(seed, False).violations)
    assert check in found
