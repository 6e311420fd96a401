"""The day in review: one written-out day, lived through by a ledger and a gateway together."""

import json
import signal
import sqlite3
import sys
from contextlib import closing
from datetime import datetime
from html import unescape
from pathlib import Path
from typing import NamedTuple

import pytest
import trio
from msgspec.structs import replace

from actors.transport.uplink.unsent import _describe
from events import messages
from events.inquiries import Choice, Plan, Question, Questions, Selection
from events.policy import Policy
from events.standing import new_rule
from events.wire.reports import ListedRule, RuleList
from pagr.audit.abridging import abridged
from pagr.audit.chain import segments
from pagr.audit.figures import Entry, figures_of
from pagr.cli import app
from pagr.gateway.store.database import Store
from pagr.gateway.store.migrations import MIGRATIONS
from pagr.gateway.web.pages.stats import gather
from pagr.gateway.web.rendering import render
from pagr.state.home import Home
from tests.unit.chat_bench import Bench
from tools.golden_log import API, SITE, START, LogWriter

GOLDEN = sorted(Path(__file__).parents[2].glob("golden/**/log"))
POLICY = Policy(smart_approvals_tier_a=True, approval_timeout_seconds=120)
PYTEST = "uv run pytest -x"
RISKY = "echo " + "word " * 150 + "'<b>\x1b[2J' && git push --force origin main"
QUESTION = Questions((Question("Which database?", (Choice("Postgres"), Choice("SQLite"))),))

pytestmark = pytest.mark.usefixtures("new_york")


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(monkeypatch, capfd):
    def run(*args):
        monkeypatch.setattr(sys, "argv", ["pagr", *map(str, args)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            app.run()
        return Ran(ended.value.code, *capfd.readouterr())

    monkeypatch.setattr(signal, "signal", lambda *_: None)  # SIGPIPE must not end the tests.
    return run


class World(Bench):
    """The gateway hears of each request what a bridge would tell it, when it happens."""

    def __init__(self, nursery):
        self.home = Home.locate()
        self.home.create()
        self.log = LogWriter(self.home.event_log)
        super().__init__(nursery)
        self.store.devices.replace_projects("laptop", [API, SITE])
        self.log.start(POLICY)
        self.log.tell(messages.ProjectsSeen((API, SITE)))

    @property
    def ms(self):
        return START.wall_ms + round(trio.current_time() * 1000)

    async def wait(self, seconds):
        await trio.sleep(seconds)
        self.log.wait(seconds)

    def relay(self, request):
        self.report(_describe(self.log.book.find(request.approval_id), self.log.book))
        return request

    def asks(self, command, project=API):
        return self.relay(self.log.ask(command, project, with_rules=True))

    async def after(self, seconds, request, how, **more):
        await self.wait(seconds)
        if how == "timeout":
            self.log.tell(messages.Due(request.approval_id, self.log.now))
        elif how == "terminal":
            self.log.tell(messages.SeenInTerminal(request.approval_id, "allow", "PostToolUse"))
        else:
            self.log.answer(request, how, **more)
        self.log.deliver(request)
        self.relay(request)

    def save(self):
        with closing(sqlite3.connect(self.home.database)) as file:
            self.store.connections.writer.backup(file)

    def page(self, period="7d"):
        values = gather(self.context, period)()
        around = {"csrf": "", "path": "/stats", "signed_in": True, "waiting": 0}
        nothing = dict.fromkeys(("notice", "error", "moved_to"))
        return values, render("stats.html", **around, **nothing, **values)


@pytest.fixture
async def world(nursery):
    return World(nursery)


@pytest.fixture
async def day(world):
    """It begins on Monday at 08:00. A text goes after 10 s, and a request expires after 120 s."""
    w = world
    w.log.tell(messages.RulesSeen((new_rule("allow", "make dev", None),)))
    w.asks("git status")  # Smart approvals: no wait, and Tier A would not have been texted.
    w.asks("make dev")  # A rule: no wait, and a text saved.
    for seconds in (20, 30, 40):  # #1 to #3, each texted.
        await w.after(seconds, w.asks(PYTEST), "allow")
    await w.after(2, w.asks("pnpm add zod"), "terminal")  # #4, before its text.
    await w.after(15, w.asks(RISKY, SITE), "deny", message="not on main")  # #5
    await w.wait(20 * 3600)  # Tuesday at 04:01:47, which is still that day in UTC too.
    first = w.asks("docker compose up")  # #6 and #7 overlap by 90 s, and both time out.
    await w.wait(30)
    second = w.asks("npm publish", SITE)
    await w.after(90, first, "timeout")
    await w.after(30, second, "timeout")
    question = w.relay(w.log.inquire(QUESTION))  # #8
    await w.after(25, question, "allow", option="answer", selections=(Selection((1,)),))
    plan = w.relay(w.log.inquire(Plan("# Refunds\nAdd a table.\nTest it.")))  # #9, before its text.
    await w.after(5, plan, "deny", by="dashboard")
    w.asks("rm -rf build")  # #10 is still open, and not yet texted.
    w.save()
    return w


async def test_the_figures_are_those_worked_out_by_hand(autojump_clock, day, cli):
    (stats,) = cli("stats", "--json").rows
    rules = stats.pop("rulesToConsider")
    assert stats == {
        "checkedFrom": None,
        "since": None,
        "until": None,
        "requests": 12,
        "approvals": 10,
        "questions": 1,
        "plans": 1,
        "outcomes": {"allowed": 7, "denied": 2, "timed_out": 2, "canceled": 0, "pending": 1},
        "allowedBy": {"you": 5, "rule": 1, "smart": 1},
        "deniedBy": {"you": 2, "rule": 0, "fault": 0},
        "texts": {
            "sent": 7,
            "saved": 1,
            "putToYou": 10,
            "texted": 7,
            "terminalFirst": 1,
            "notTexted": 2,
            "unknown": 0,
        },
        "waiting": {
            "waits": 9,
            "totalMs": (20 + 30 + 40 + 2 + 15 + 120 + 120 + 25 + 5) * 1000,
            "longestMs": 120_000,
            "timedOutMs": 240_000,
            "elapsedMs": (377 - 90) * 1000,
            "unknown": 0,
        },
        "days": [
            {
                "day": "2026-08-24",
                "requests": 7,
                "answered": 5,
                "automatic": 2,
                "timedOut": 0,
                "waitedMs": 107_000,
            },
            {
                "day": "2026-08-25",
                "requests": 5,
                "answered": 2,
                "automatic": 0,
                "timedOut": 2,
                "waitedMs": 270_000,
            },
        ],
    }
    assert len(day.holding("Wants to run") + day.holding("Which database?")) == 7
    assert rules == cli("rules", "suggest", "--json").rows[0]
    assert ("uv run pytest", 3) in [(rule["pattern"], rule["saved"]) for rule in rules]


async def test_the_page_says_what_the_command_says(autojump_clock, day, cli):
    values, html = day.page()
    printed = [" ".join(line.split()) for line in cli("stats").out.splitlines()]
    lines = [line for group in values["groups"].values() for line in group]
    assert len(lines) == 9 and len(values["days"]) == 2
    for line in lines:
        assert " ".join(line).strip() in printed and line.detail in unescape(html)
    for date, words in values["days"]:
        assert f"{date:%a} {date} {words}" in printed and words in html
    (rule,) = values["rules"]
    assert rule.allowed == 3 and rule.command in unescape(html)
    assert any(line.startswith("pagr rules add allow 'uv run pytest'") for line in printed)
    assert "style=" not in html and html.count("<rect") == 5
    assert [day.page(period)[0]["requests"] for period in ("today", "yesterday", "?")] == [
        5,
        12,
        12,
    ]


async def test_a_rule_that_was_denied_or_exists_is_not_to_consider(autojump_clock, day, cli):
    rule = ListedRule("0123456789", "allow", "uv run pytest")
    day.store.rules.replace("laptop", RuleList((rule,), 1))
    assert day.page()[0]["rules"] == []
    day.store.rules.replace("laptop", RuleList((replace(rule, project_id=SITE.project_id),), 1))
    assert len(day.page()[0]["rules"]) == 1
    await day.after(1, day.asks(f"{PYTEST} && rm a"), "deny")
    assert day.page()[0]["rules"] == []
    (monday,) = cli("stats", "--json", "--until", "2026-08-25").rows  # The denial came later.
    assert "uv run pytest" not in [rule["pattern"] for rule in monday["rulesToConsider"]]


async def test_a_period_and_a_project(autojump_clock, day, cli, monkeypatch):
    monkeypatch.setattr("time.time_ns", lambda: (START.wall_ms + 44 * 3_600_000) * 10**6)
    (stats,) = cli("stats", "--json", "--since", "yesterday").rows
    assert (stats["since"], stats["requests"]) == ("2026-08-25T04:00:00.000Z", 5)
    assert stats["rulesToConsider"] == []
    assert [row["number"] for row in cli("history", "--json", "--project", "SITE").rows] == [5, 7]
    assert "No request matches." in cli("history", "--since", "today").out
    assert "checkout-api, site" in cli("stats", "--project", "sight").out


def test_history_gives_no_time_for_an_answer_that_was_seen_later(scratch_home, cli):
    log = LogWriter(scratch_home / ".pagr/log")
    log.start(POLICY)
    log.tell(messages.ProjectsSeen((API,)))
    request = log.ask(PYTEST)
    log.tell(messages.HandBack(request.approval_id))
    log.wait(16)
    log.tell(messages.SeenInTerminal(request.approval_id, "allow", "PostToolUse"))

    assert f"│ {PYTEST}\n          allowed in the terminal" in cli("history").out


async def test_history_reads_as_a_day(autojump_clock, day, cli):
    told = cli("history").out
    for words in [
        "Monday 2026-08-24\n08:00:00  checkout-api · claude · Tier A",
        "08:00:20  #2 · checkout-api · claude · Tier B",
        f"│ {PYTEST}\n          after 30.0 s, allowed by text on telegram\n",
        "characters left out …] ",
        "git push --force origin main\n          after 15.0 s, denied by text on telegram: not on",
        "Tuesday 2026-08-25\n04:01:47  #6",
        "after 2 min 0 s, timed out",
        "answer 1: SQLite",
        "│ plan: # Refunds [and 2 more lines]\n          after 5.0 s, sent back in the dashboard",
        "no answer is recorded",
    ]:
        assert words in told
    assert "\x1b" not in told


async def test_the_summary_counts_timeouts_as_stats_does(autojump_clock, day, cli):
    (summary,) = cli("replay", "--summary", "--json").rows
    assert summary["waiting"] == cli("stats", "--json").rows[0]["waiting"]
    everything = summary["timeToAnswer"]["all"]
    assert (everything["answers"], everything["waits"], everything["maxMs"]) == (7, 9, 120_000)
    assert "Longest wait: 2 min 0 s" in cli("replay", "--summary").out


async def test_texts_are_never_guessed(autojump_clock, day, cli):
    day.store.channels.remove("chat")
    day.save()
    assert cli("stats", "--json").rows[0]["texts"]["sent"] == 7
    day.log.ask("pnpm add unheard-of")
    assert "at least 7" in cli("stats").out
    day.home.database.write_bytes(b"not a database" * 100)
    ran = cli("stats", "--json")
    assert (ran.code, ran.rows[0]["texts"]["sent"]) == (0, None) and "left out" in ran.err


async def test_with_no_channel_nothing_was_sent(autojump_clock, world, cli):
    world.store.channels.remove("chat")
    await world.after(120, world.asks(PYTEST), "timeout")
    world.save()
    texts = cli("stats", "--json").rows[0]["texts"]
    assert (texts["sent"], texts["notTexted"]) == (0, 1)


async def test_a_send_that_was_never_confirmed_may_have_arrived(autojump_clock, world, cli):
    world.seconds_to_send = 3600
    await world.after(15, world.asks(PYTEST), "terminal")
    world.save()
    texts = cli("stats", "--json").rows[0]["texts"]
    assert (texts["sent"], texts["terminalFirst"], texts["unknown"]) == (None, 0, 1)


async def test_texts_from_before_the_upgrade_are_counted(autojump_clock, day):
    db, step = day.store.connections.writer, next(s for s in MIGRATIONS if "TABLE steps" in s)
    undo = "DROP TABLE steps; DROP TABLE exchanges; DROP INDEX approvals_by_project;"
    db.executescript(undo + step)
    assert sum(texts for _, texts in Store(db).review.ending_after(0)) == 7


async def test_the_page_does_not_guess_a_wait_that_the_gateway_missed(autojump_clock, world):
    request = world.log.ask(PYTEST)
    await world.after(50, request, "terminal")
    (total,) = world.page()[0]["groups"]["Waiting on you"]
    assert total.detail == "over 0 requests, without 1 wait of unknown length"


async def test_a_wait_ends_at_its_deadline_however_late_that_is_recorded(
    autojump_clock, world, cli
):
    await world.after(9 * 3600, world.asks(PYTEST), "timeout")
    assert cli("stats", "--json").rows[0]["waiting"]["totalMs"] == 120_000


@pytest.mark.parametrize(
    ("spans", "elapsed"),
    [([(0, 10), (2, 3), (9, 6)], 15), ([(0, 5), (5, 5), (20, 1)], 11), ([(90, 5), (0, 7)], 12)],
)
def test_overlaps_count_once(spans, elapsed):
    entries = [
        Entry("approval", "site", at, at + 99, "allowed", "text", False, lasted, True)
        for at, lasted in spans
    ]
    assert figures_of(entries).waiting.elapsed_ms == elapsed


async def test_a_number_finds_its_newest_request(autojump_clock, day, cli):
    for typed in ("6", "#6"):
        assert cli("replay", typed, "--json").rows[0]["preview"] == "docker compose up"
    earlier = cli("replay", "6", "--json").rows[0]["approvalId"]
    await day.wait(7200)
    day.store.connections.execute("UPDATE gateway SET last_code = 5")
    day.asks("pnpm add again")
    day.save()
    ran = cli("replay", "#6")
    assert "pnpm add again" in ran.out and "docker" not in ran.out
    assert f"1 earlier request had that number, last {earlier[:12]} at 2026-08-25 04:01" in ran.err
    assert "has no request #77" in cli("replay", "#77").err

    day.store.connections.execute("UPDATE gateway SET last_code = 76")
    day.ask()  # It is in no log of this machine's.
    day.save()
    ran = cli("replay", "#77")
    assert ran.code == 5 and "came from laptop" in ran.err


async def test_digits_can_still_start_an_id(autojump_clock, day, cli):
    ids = [row["approvalId"] for row in cli("history", "--json").rows]
    wanted = next(one for one in ids if one[4:7].isdigit())
    ran = cli("replay", wanted[4:7], "--json")
    assert (ran.rows[0]["approvalId"], ran.err) == (wanted, "")
    assert f"give apr_{wanted[4]}" in cli("replay", wanted[4]).err


async def test_a_paired_machine_says_where_numbers_are(autojump_clock, day, cli):
    day.home.config.write_text(json.dumps({"apiUrl": "https://pagr.example.com"}))
    ran = cli("replay", "#6")
    assert ran.code == 5 and "Only the gateway at https://pagr.example.com" in ran.err


def waits_by_separate_code(folder):
    """For requests whose own records are there: from asking to the first ending, or deadline."""
    endings = ("decided", "expired", "abandoned", "answered_in_terminal", "handed_back")
    asked, waits = {}, []
    for segment in sorted(folder.glob("*.jsonl")):
        for record in map(json.loads, segment.read_text().splitlines()):
            event = record["event"]
            if event["type"] == "approval.requested":
                asked[event["approvalId"]] = event, record["batch"]
            elif event["type"].removeprefix("approval.") in endings:
                request, batch = asked[event["approvalId"]]
                at = round(datetime.fromisoformat(record["at"]).timestamp() * 1000)
                if batch != record["batch"]:
                    waits.append(min(at, request["deadline"]["wallMs"]) - request["askedMs"])
    return len(asked), waits


@pytest.mark.parametrize("folder", GOLDEN, ids=lambda folder: "/".join(folder.parts[-3:-1]))
def test_golden_logs_agree_with_separate_code(cli, folder):
    requests, waits = waits_by_separate_code(folder)
    (stats,) = cli("stats", "--json", "--log", folder).rows
    got = [stats["waiting"][key] for key in ("waits", "totalMs", "longestMs")]
    assert [stats["requests"], *got] == [requests, len(waits), sum(waits), max(waits)]
    assert stats["texts"]["sent"] is None
    assert cli("history", "--log", folder).out.count("│") == requests


def test_an_empty_home_stays_empty(cli, scratch_home):
    for command in ("history", "stats"):
        assert cli(command) == (0, "The log holds no request.\n", "")
    assert cli("history", "--json").out == "" and cli("stats", "--json").rows[0]["requests"] == 0
    assert list(scratch_home.iterdir()) == []


def test_a_damaged_log_is_told_up_to_the_damage(cli, golden):
    third = segments(golden)[2]
    third.write_bytes(third.read_bytes().replace(b"checkout", b"chuckout"))
    history, stats = (cli(command, "--json", "--log", golden) for command in ("history", "stats"))
    assert 0 < len(history.rows) == stats.rows[0]["requests"] < 11
    assert stats.rows[0]["rulesToConsider"] is None
    for ran in (history, stats):
        assert ran.code == 1 and "from record 34 on" in ran.err and "hint: " in ran.err


async def test_tail_is_the_stored_lines_in_a_pipe_and_keeps_a_commands_end_in_words(
    autojump_clock, day, cli
):
    stored = b"".join(path.read_bytes() for path in segments(day.home.event_log)).decode()
    assert (
        cli("log", "tail", "-n", 999).out == cli("log", "tail", "-n", 999, "--json").out == stored
    )
    words = cli("log", "tail", "-n", 999, "--words").out
    assert "git push --force origin main\n" in words and "#" not in words and "\x1b" not in words


def test_abridging_keeps_both_ends_and_what_is_marked():
    text = "a" * 500 + "rm -rf ~" + "z" * 500
    cut = " [… 400 characters left out …] "
    assert abridged(text, ((500, 508), (-9, -1))) == f"{'a' * 100}{cut}rm -rf ~{cut}{'z' * 100}"
    assert abridged("a" * 240) == "a" * 240 and abridged("") == ""
