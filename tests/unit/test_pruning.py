"""What the gateway forgets, and that nothing forgotten passes for new."""

import os
import sqlite3
from itertools import count

import pytest
import trio
from msgspec.structs import replace

from actors.ports import Entropy
from events.book import RECENT_APPROVALS
from events.moments import Moment, to_iso
from events.policy import Policy
from events.runs import RECENT_RUNS
from events.wire.reports import Resolution, Session, report
from pagr.gateway.bridges.reports import Reports
from pagr.gateway.channels.base import Heard, Traits
from pagr.gateway.chat.listener import Listener
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.buttons import button_token
from pagr.gateway.conversation.model import Inbound, Request
from pagr.gateway.store import pruning
from pagr.gateway.store.approvals import SentAnswer
from pagr.gateway.store.database import Store
from pagr.gateway.store.runs import RunOrder
from pagr.gateway.upkeep import prune
from tests.samples import PROJECT, prompt

DAY_MS = 86_400_000


class Gateway:
    def __init__(self):
        self.ms, self.numbers = 20_000 * DAY_MS, count(1)
        self.db = sqlite3.connect(":memory:", check_same_thread=False)
        self.store = Store(self.db)
        self.store.owner.establish(Entropy(os.urandom), Policy())
        self.store.channels.offer_link("chat", "{}", "code", 0)
        self.store.channels.link("chat", "me")
        self.context = Context(self.store, self, Entropy(os.urandom))
        self.listener = Listener(self.context, "chat", Traits(len, 4096, 1))

    def now(self):
        return Moment(self.ms, self.ms, "boot")

    def prune(self, after_days=0):
        self.ms += int(after_days * DAY_MS)
        trio.run(prune, self.context, clock=trio.testing.MockClock(autojump_threshold=0))

    def rows(self, table):
        return self.db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    def report(self, payload, device="laptop"):
        Reports(self.context, device).take(report(payload, "evt", device, to_iso(self.ms)))

    def ask(self, device="laptop"):
        asked, self.ms = prompt(next(self.numbers)), self.ms + 1
        request = Request(device, asked, 1, self.ms, self.ms + 600_000)
        self.store.approvals.save(request)
        self.store.outbox.add_prompt("chat", request.id, 0)
        self.store.outbox.mark_trying("chat", request.id)
        self.store.approvals.save_answer(SentAnswer(request.id, "key", "allow", "text", None, None))
        return Resolution(request.id, "allowed", "text", asked, "confirmed")

    def endings(self, how_many, device="laptop"):
        endings = []
        for _ in range(how_many):
            endings.append(self.ask(device))
            self.report(endings[-1], device)
        return endings

    def runs(self, how_many, status="completed", device="laptop"):
        now, ids = to_iso(self.ms), [f"ses_{next(self.numbers):032x}" for _ in range(how_many)]
        runs = [Session(id, PROJECT.project_id, "claude", status, now, now, turn=1) for id in ids]
        for run in runs:
            self.report(run, device)
            self.store.runs.note_message("chat", run.session_id, run.session_id)
        return runs

    def messages(self, how_many):
        for _ in range(how_many):
            self.store.channels.is_new_message("chat", str(next(self.numbers)))

    def is_moved_by(self, inbound):
        self.store.notes.clear("chat")
        self.listener.hear(Heard([inbound], None))
        return self.rows("notes") > 0


@pytest.fixture
def gateway():
    return Gateway()


def test_old_endings_go_with_their_answers_and_prompts(gateway):
    unresolved = gateway.ask()
    gateway.endings(1300)
    gateway.prune(after_days=89)
    assert gateway.rows("approvals") == 1301

    gateway.prune(after_days=2)

    assert [gateway.rows(table) for table in ("approvals", "answers", "prompts")] == [1001] * 3
    assert gateway.store.approvals.find(unresolved.approval_id)


def test_what_is_past_the_count_goes_but_not_while_it_is_young(gateway, monkeypatch):
    monkeypatch.setattr(pruning, "MOST_ROWS", 1100)
    gateway.endings(1200)
    gateway.runs(1200)
    gateway.prune(after_days=1.9)
    assert (gateway.rows("approvals"), gateway.rows("runs")) == (1200, 1200)

    gateway.prune(after_days=0.2)

    assert (gateway.rows("approvals"), gateway.rows("runs")) == (1100, 1100)


def test_what_a_bridge_repeats_changes_nothing_however_old(gateway):
    slow = gateway.ask()  # The first to be asked is the last to end.
    endings, runs = [*gateway.endings(1200), slow], gateway.runs(100)
    gateway.report(slow)
    gateway.endings(1100, "server")
    gateway.runs(100, device="server")
    gateway.prune(after_days=1000)
    before = list(gateway.db.iterdump())

    for device in ("laptop", "laptop paired again"):
        for repeated in (*runs[-RECENT_RUNS:], *endings[-RECENT_APPROVALS:]):
            gateway.report(repeated, device)
        gateway.prune()

    assert gateway.rows("approvals") < 2100 and gateway.rows("runs") == 128
    assert [row.replace(" paired again", "") for row in gateway.db.iterdump()] == before


def test_short_codes_go_on_counting(gateway):
    gateway.endings(1100)
    assert [gateway.store.approvals.next_code(gateway.ms) for _ in range(2)] == [2, 3]
    gateway.prune(after_days=100)
    assert gateway.store.approvals.next_code(gateway.ms) == 4


def test_a_run_goes_with_its_messages_unless_it_is_in_use(gateway):
    (working,), (gone, ordered, resumed, *_) = gateway.runs(1, "working"), gateway.runs(100)
    gateway.store.runs.add_order(RunOrder("key", "laptop", ordered.session_id, "tell", "", None, 0))
    gateway.ms += 100 * DAY_MS

    for batch in gateway.store.pruning.batches(gateway.ms, gateway.ms):
        if gateway.rows("run_messages_noticed") == gateway.rows(
            "run_messages"
        ):  # The runs are chosen.
            gateway.report(replace(resumed, status="working", turn=2))
        batch()

    for run in (working, ordered, resumed, gone):
        assert bool(gateway.store.runs.find(run.session_id)) == (run is not gone)
        assert bool(gateway.store.runs.subject_of("chat", run.session_id)) == (run is not gone)
    gateway.prune(after_days=91)
    assert gateway.rows("run_messages") == 0


def test_a_forgotten_message_or_button_does_not_count_again(gateway):
    ending, *_ = gateway.endings(1100)
    token = button_token(gateway.store.owner.key_for("buttons on chat"), ending.approval_id, "deny")
    said = [Inbound("text", "me", "away", gateway.ms), Inbound("tap", "me", "", 0, button=token)]
    assert all(map(gateway.is_moved_by, said))
    gateway.prune()
    gateway.ms += DAY_MS
    gateway.messages(1000)

    gateway.prune(after_days=100)

    assert gateway.rows("inbox") == 1000
    assert not gateway.is_moved_by(said[0])
    assert gateway.is_moved_by(said[1]) and gateway.rows("answers WHERE decision = 'deny'") == 0
    assert gateway.store.notes.next("chat", gateway.ms).text == wording.FORGOTTEN
    assert gateway.is_moved_by(Inbound("delayed", "me", "help", gateway.ms - DAY_MS))


def test_the_last_messages_are_remembered_however_old_and_whatever_the_clock_did(gateway):
    gateway.messages(1100)
    gateway.prune()
    gateway.store.channels.is_new_message("chat", "last")
    gateway.prune(after_days=-19_000)
    gateway.prune(after_days=20_000)
    assert not gateway.store.channels.is_new_message("chat", "last")


def test_each_batch_is_small(gateway):
    gateway.endings(1500)
    gateway.ms += 100 * DAY_MS
    left = []
    for batch in gateway.store.pruning.batches(gateway.ms, gateway.ms):
        batch()
        left.append(gateway.rows("approvals"))
    assert left == [1300, 1100, 1000]


def test_the_file_stops_growing(gateway):
    pages = []
    for _ in range(6):
        gateway.endings(600)
        gateway.runs(100)
        gateway.messages(600)
        gateway.prune(after_days=100)
        pages.append(gateway.db.execute("PRAGMA page_count").fetchone()[0])
    assert pages[-1] <= pages[2] * 1.02, pages
