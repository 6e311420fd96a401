"""History, a request's page, Runs and Undo. The test plays the bridge, and the clock."""

import re
from html import unescape
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from events.base import Receipt
from events.inquiries import Question, Questions
from events.moments import from_iso, to_iso
from events.wire.reports import Ack, Resolution, Session, report
from pagr.gateway.answering import send_answer
from pagr.gateway.bridges import run_orders
from pagr.gateway.bridges.reports import Reports
from pagr.gateway.conversation.model import Request
from pagr.gateway.store.exchanges import MOST_ENTRIES
from pagr.gateway.store.runs import StoredRun
from pagr.gateway.web.browsers import browser_name
from pagr.gateway.web.excerpts import excerpt
from pagr.gateway.web.history_filters import read_zone
from pagr.gateway.web.panels import VisitDesk
from tests.samples import PROJECT, SESSION, prompt
from tests.unit.test_late_answers import Site, said

START_MS = from_iso(prompt().requested_at)
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) Version/18.1 Mobile Safari/604.1"
SECRET = "ghp_" + "a1B2" * 9


class Gateway(Site):
    async def begin(self, via="dashboard"):
        self.ms = START_MS
        await self.open(via)
        if via == "dashboard":
            self.store.approvals.forget(self.request.id)
        self.store.devices.save_project("laptop", PROJECT)
        self.reports = Reports(self.context, "laptop")
        return self

    def hear(self, payload):
        self.reports.take(report(payload, "event-id", "laptop", to_iso(self.ms)))

    def ask(self):
        self.hear(prompt())
        self.request = self.store.approvals.find(prompt().approval_id)

    def resolve(self, outcome, by, **more):
        self.hear(Resolution(self.request.id, outcome, by, self.request.prompt, **more))

    def past(self, number, preview="ls", outcome="allowed", at_ms=START_MS, **changes):
        asked = replace(prompt(number, preview), **changes)
        self.store.approvals.save(Request("laptop", asked, None, at_ms, at_ms, outcome, "text"))

    async def read(self, path):
        return said(await self.http.get(path))

    async def listed(self, address="/history", **query):
        self.page = await self.http.get(address, params=query or None)
        return [int(id_, 16) for id_ in re.findall(r'<article id="apr_(\w+)', self.page.text)]

    def link(self, rel):
        found = re.search(f'rel="{rel}" href="([^"]+)', self.page.text)
        return found and unescape(found[1])

    async def story(self):
        return await self.read(f"/requests/{self.request.id}")


@pytest.fixture
async def site():
    return await Gateway().begin()


def in_order(page, *parts):
    return re.search(".*".join(map(re.escape, parts)), page)


async def test_filters_combine(site):
    site.past(1, outcome="denied", tier="C")
    site.past(2, outcome="denied")
    site.past(3, tier="C", project_name="shop & <b>")
    site.past(4, outcome=None)
    site.past(5, inquiry=Questions((Question('Use "Größe"?'),)))
    site.add(6)
    assert await site.listed() == [5, 4, 3, 2, 1]
    assert await site.listed(tier="C", outcome="denied") == [1]
    assert await site.listed(tier="B") == [4, 2]
    assert await site.listed(outcome="timed_out") == [4]
    assert await site.listed(tier="questions") == await site.listed(q='"GRÖSSE"') == [5]
    assert await site.listed(project="shop & <b>") == [3]
    assert "<b>" not in site.page.text
    assert await site.listed(tier="A") == [] and "No request" in site.page.text


@pytest.mark.parametrize("words", ["%", "_", "'", '"', "\\", "<i>", "ÉTÉ", "' OR 1 --"])
async def test_a_search_is_literal(site, words):
    site.past(1, f"echo {words.lower()}")
    site.past(2, "echo plain")
    assert await site.listed(q=words) == [1]
    assert "<i>" not in site.page.text
    assert await site.listed(q="approvalId") == await site.listed(q="\0") == []


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"tier": "D"}, "no such tier"),
        ({"outcome": "maybe"}, "no such outcome"),
        ({"day": "2026-02-30"}, "no such day"),
        ({"day": "9999-12-31"}, "no such day"),
        ({"q": "x" * 201}, "too long"),
        ({"project": "x" * 2000}, "so long a name"),
        ({"before": "a", "after": "b"}, "not both"),
    ],
)
async def test_a_bad_filter_is_named(site, query, words):
    site.past(1)
    assert await site.listed(**query) == []
    assert site.page.status_code == 400 and words in said(site.page)


async def test_paging_goes_both_ways_and_keeps_the_filters(site):
    for number in range(1, 241):
        site.past(number, "a & b", "denied" if number % 2 else "allowed")
    pages = [await site.listed(outcome="denied", q="a & b")]
    assert site.link("prev") is None
    while site.link("next"):
        pages.append(await site.listed(site.link("next")))
    assert [number for page in pages for number in page] == list(range(239, 0, -2))
    assert [await site.listed(site.link("prev")) for _ in range(2)] == [pages[1], pages[0]]
    assert site.link("prev") is None and site.link("next")
    assert await site.listed(before=prompt(3).approval_id) == [2, 1]
    assert (await site.listed(before="pruned"))[0] == 240


async def test_a_day_is_the_browsers_own(site):
    site.past(1, at_ms=START_MS - 3_600_000)
    site.past(2)
    assert await site.listed(day="today") == [2] and "2026-01-01, UTC time" in said(site.page)
    assert await site.listed(day="yesterday") == await site.listed(day="2025-12-31") == [1]
    site.http.cookies.set("pagr-zone", "America/New_York")
    assert await site.listed(day="today") == [2, 1]
    assert "2025-12-31, America/New_York time" in said(site.page)
    assert await site.listed(day="0001-01-01") == []
    assert {str(read_zone(name)) for name in ("../x", "America", "Mars/Base", "")} == {"UTC"}


def test_an_excerpt_keeps_the_marks_the_match_and_the_end():
    text = "ß" * 400 + " rm -rf x " + "b" * 400 + " Needle " + "c" * 400 + " git push" + "\n" * 5
    pieces = list(excerpt(text, [(401, 409), (-5, -1), (9000, 9001)], "needle"))
    shown = "".join(piece.text for piece in pieces)
    assert [piece.text for piece in pieces if piece.is_marked] == ["rm -rf x"]
    assert "Needle" in shown and shown.rstrip().endswith("git push")
    assert 0 < sum(piece.left_out for piece in pieces) == len(text) - len(shown)


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        (IPHONE, "iPhone Safari"),
        ("Mozilla/5.0 (Linux; Android 10; K) Chrome/131.0 Mobile Safari/537.36", "Android Chrome"),
        ("Mozilla/5.0 (Windows NT 10.0) Chrome/131.0 Safari/537.36 Edg/131.0", "Windows Edge"),
        ("<script>", ""),
    ],
)
def test_a_browser_is_named(agent, name):
    assert browser_name(agent) == name


async def test_an_allow_by_text_has_its_whole_timeline(site):
    site.ask()
    site.ms += 10_000
    site.store.outbox.mark_sent("telegram", site.request, "1", site.ms, site.ms)
    site.ms += 60_000
    send_answer(site.context, site.request, "allow", "text", "telegram", None)
    site.resolve("allowed", "text", delivery="waiting")
    site.ms += 1000
    site.resolve("allowed", "text", delivery="confirmed")
    assert "does not know whether it ran" in await site.story()
    for _ in range(2):  # A repeat changes no time.
        site.ms += 4000
        site.resolve("allowed", "text", delivery="confirmed", receipt=Receipt("failed", 7))
    page = await site.story()
    assert in_order(page, "a sample", "Asked on laptop", "Answered by You, on Telegram")
    assert in_order(
        page,
        *("Sent to you on Telegram", "after 10 s", "You chose Allow on Telegram", "1 min 10 s"),
        *("Delivered to the agent", "1 min 11 s", "failed with exit code 7", "1 min 15 s"),
    )


async def test_a_deny_names_its_browser_and_its_reason(site):
    site.ask()
    del site.context.online["laptop"]
    form = {"csrf": site.csrf, "approval": site.request.id, "decision": "deny"}
    form["message"] = f"<i>not {SECRET}"
    await site.http.post("/answer", data=form, headers={"User-Agent": IPHONE})
    site.resolve("denied", "dashboard", delivery="confirmed")
    page = await site.story()
    assert "Answered by You, in the dashboard, on iPhone Safari Your reason <i>not" in page
    assert SECRET not in page and "Receipt" not in page


async def test_a_notifications_button_is_named(site):
    site.ask()
    del site.context.online["laptop"]
    headers = {"user-agent": IPHONE}
    visit = SimpleNamespace(browser="", csrf="", site=SimpleNamespace(origin=""))
    visit.request = SimpleNamespace(headers=headers)
    await VisitDesk(site.context, None, "push", visit).answer(site.request, "allow")
    site.resolve("allowed", "dashboard", delivery="confirmed")
    assert "Answered by You, with a notification’s button, on iPhone Safari" in await site.story()


@pytest.mark.parametrize(
    ("outcome", "by", "words"),
    [("allowed", "terminal", "Someone at the terminal"), ("timed_out", "timeout", "Nobody")],
)
async def test_an_answer_that_lost_is_not_credited(site, outcome, by, words):
    site.ask()
    send_answer(site.context, site.request, "deny", "text", "sms", "my reason")
    site.resolve(outcome, by)
    page = await site.story()
    assert f"Answered by {words}" in page and "This did not count" in page
    assert "my reason" not in page


async def test_an_older_row_says_only_what_is_known(site):
    site.request = site.add()
    site.end("allowed", "dashboard")
    page = await site.story()
    assert "Answered by You, in the dashboard Receipt" in page
    assert "Delivered to the agent What happened" in page  # With no time.


async def test_a_browser_that_is_only_stepped_up_gets_no_story():
    site = await Gateway().begin("step_up")
    site.end("allowed", "step_up")
    page = await site.read(site.path)
    assert "Approved" in page and "laptop" not in page and "Timeline" not in page
    assert (await site.http.get(f"/requests/{site.request.id}")).url.path == "/sign-in"


def session(status, turn, result=None, task="mend it"):
    at = to_iso(START_MS)
    run = Session(SESSION, PROJECT.project_id, "codex", status, at, at, task_summary=task)
    return replace(run, turn=turn, result=result)


def tell(site, words, channel=None, status="completed"):
    run = site.store.runs.find(SESSION)
    run_orders.order(site.context, run, "tell", words, channel)
    given = site.store.runs.orders()[-1]
    if status:
        run_orders.acknowledged(site.context, given, Ack("cmd", status))
    return given


async def test_a_run_keeps_its_exchange_in_order(site):
    site.store.runs.save(StoredRun("laptop", None, session("completed", 1, "Older."), 1))
    assert in_order(await site.read("/runs"), "on laptop", "mend it", "Older.")
    tell(site, f"use {SECRET} <i>now", "telegram")
    site.hear(session("working", 2))
    for _ in range(2):
        site.hear(session("completed", 2, "line\n" * 300 + "Shall I push?"))
    tell(site, "no room", status="failed")
    lost = tell(site, "are you there", status=None)
    assert "On its way" in await site.read("/runs")
    run_orders.lapse(site.context, lost)

    page = await site.read(f"/runs/{SESSION}")
    assert in_order(
        page,
        *("as its machine reports it mend it", "Older.", "You, on Telegram", "<i>now"),
        *("Shall I push?", "in the dashboard", "Not taken no room", "Never confirmed are you"),
    )
    assert page.count("Shall I push?") == 1
    assert SECRET not in "".join(site.store.connections.writer.iterdump())
    assert "See 2 earlier messages" in await site.read("/runs")
    assert (await site.http.get("/runs/none")).status_code == 404


async def test_an_exchange_is_bounded_and_pruned_with_its_run(site):
    site.hear(session("completed", 1, "Done."))
    for number in range(MOST_ENTRIES):
        tell(site, f"again {number}")
    assert "No longer kept: 2 earlier messages" in await site.read(f"/runs/{SESSION}")
    for number in range(100):
        newer = replace(session("completed", 1), session_id=f"ses_{number:032x}")
        site.store.runs.save(StoredRun("laptop", None, newer))
    later_ms = site.ms + 100 * 86_400_000
    for batch in site.store.pruning.batches(later_ms, later_ms):
        batch()
    assert site.store.connections.execute("SELECT * FROM exchanges").fetchall() == []


async def test_a_run_links_to_what_it_waits_on(site):
    site.hear(session("waiting_for_approval", 1))
    site.ask()
    link = f'href="/requests/{site.request.id}"'
    assert link in (await site.http.get("/runs")).text
    site.resolve("denied", "text")
    assert link not in (await site.http.get("/runs")).text


async def post_about_project(site, verb):
    form = {"csrf": site.csrf, "device": "laptop", "project": PROJECT.project_id}
    return said(await site.http.post(f"/projects/{verb}", data=form))


async def test_an_undone_removal_asks_afresh_and_revives_no_allow(site):
    site.ask()
    del site.context.online["laptop"]
    send_answer(site.context, site.request, "allow", "dashboard", None, None)
    assert "Undo" in await post_about_project(site, "remove")
    page = await post_about_project(site, "keep")
    assert "called off" in page and "Being removed" not in page
    assert site.store.devices.removals("laptop") == {}
    assert in_order(await site.story(), "that was then undone", "has not said that this counted")
    assert site.store.approvals.unacked_answers("laptop") == []
    site.ask()
    assert site.request.is_pending(site.ms) and site.store.approvals.answer(site.request.id) is None


async def test_an_undo_can_be_too_late(site):
    site.reports.remove_project(PROJECT.project_id)
    assert "Undo" not in await site.read("/projects")
    assert "Too late: its machine is back" in await post_about_project(site, "keep")
    assert site.store.devices.removals("laptop")
    site.store.devices.remove_project("laptop", PROJECT.project_id)
    assert "no longer has that project" in await post_about_project(site, "keep")
