"""What the pages say of an answer that did nothing. The test plays the bridge, and the clock."""

import os
import re
import sqlite3
from html import unescape

import httpx
import pytest
import trio

from actors.ports import Entropy
from actors.wakeup import Wakeup
from events.moments import Moment
from events.policy import Policy
from pagr.gateway.access.links import new_sign_in_path, new_step_up_path
from pagr.gateway.access.passwords import hash_password
from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request
from pagr.gateway.store.database import Store
from pagr.gateway.store.devices import Device
from pagr.gateway.web.app import build_app
from tests.samples import prompt

PASSWORD = "correct horse"
HASHED = hash_password(PASSWORD)
NOTHING = "Nothing was done"


class Site:
    def __init__(self):
        self.ms = 1000
        self.store, entropy = Store(sqlite3.connect(":memory:")), Entropy(os.urandom)
        self.store.owner.establish(entropy, Policy(high_risk_by_text=False))
        self.store.credentials.save_password_hash(HASHED)
        self.store.devices.save(Device("laptop", "laptop", "key", embedded=False))
        self.context = Context(self.store, self, entropy, 7247)
        self.context.online["laptop"] = Wakeup()
        app = build_app(self.context, Bridges(self.context), None)
        self.http = httpx.AsyncClient(
            transport=httpx.ASGITransport(app),
            base_url="http://127.0.0.1:7247",
            follow_redirects=True,
        )

    def now(self):
        return Moment(self.ms, self.ms, "boot")

    def add(self, number=1, tier="B"):
        request = Request("laptop", prompt(number, tier=tier), number, self.ms, self.ms + 600_000)
        self.store.approvals.save(request)
        return request

    async def open(self, via, after_ms=0):
        """The page that has the request's Allow and Deny."""
        self.via, self.request = via, self.add(tier="C" if via == "step_up" else "B")
        self.ms += after_ms
        if via == "step_up":
            self.path = new_step_up_path(self.context, self.request)
            self.action, first = f"{self.path}/answer", self.path
        else:
            self.path, self.action, first = "/", "/answer", new_sign_in_path(self.context)
        self.csrf = re.search(r'"csrf" value="(\w+)', (await self.http.get(first)).text)[1]
        if via == "step_up":
            await self.http.post(self.path, data={"csrf": self.csrf, "password": PASSWORD})

    async def answer(self, decision, meanwhile=None):
        async def play_bridge():
            await self.context.requests_changed.until(
                lambda: self.store.approvals.answer(self.request.id) is not None
            )
            meanwhile()
            self.context.requests_changed.notify()

        form = {"csrf": self.csrf, "approval": self.request.id, "decision": decision}
        async with trio.open_nursery() as nursery:
            if meanwhile:
                nursery.start_soon(play_bridge)
            self.response = await self.http.post(self.action, data=form)
        return said(self.response)

    def end(self, outcome, by):
        ended = self.request._replace(outcome=outcome, decided_by=by, delivery="confirmed")
        self.store.approvals.save(ended._replace(ends_ms=self.ms + 1))

    def refuse(self, cause):
        self.store.approvals.drop_answer(self.request.id)
        self.context.note_refusal(self.request.id, cause)


def said(response):
    """From the page's title on."""
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", response.text.partition("<h1>")[2])).split())


@pytest.fixture(params=["dashboard", "step_up"])
async def site(request):
    site = Site()
    await site.open(request.param)
    return site


@pytest.mark.parametrize("decision", ["allow", "deny"])
async def test_an_answer_to_what_has_ended(site, decision):
    site.end("allowed", "terminal")
    page = await site.answer(decision)
    assert page.startswith(NOTHING) and "Allowed in the terminal" in page


@pytest.mark.parametrize("again", ["allow", "deny"])
async def test_only_the_first_answer_counts_and_says_so(site, again):
    page = await site.answer("allow", lambda: site.end("allowed", site.via))
    assert NOTHING not in page and "Approved" in page
    page = await site.answer(again)
    assert page.startswith(NOTHING) and "Approved" in page
    assert NOTHING not in said(await site.http.get(site.path))


async def test_an_answer_after_one_that_is_still_on_its_way(site):
    site.context.online.clear()
    assert NOTHING not in await site.answer("deny")
    page = await site.answer("allow")
    assert page.startswith(NOTHING) and "already said to deny" in page
    assert site.store.approvals.answer(site.request.id).decision == "deny"


@pytest.mark.parametrize("is_refused_first", [False, True])
async def test_an_answer_that_loses_the_race(site, is_refused_first):
    def lose():
        if is_refused_first:
            site.refuse("already_settled")
        site.end("allowed", "terminal")

    page = await site.answer("deny", lose)
    assert page.startswith(NOTHING) and "Allowed in the terminal" in page


async def test_an_answer_that_counted_though_its_resend_was_refused(site):
    def count():
        site.refuse("already_settled")
        site.end("allowed", site.via)

    page = await site.answer("allow", count)
    assert NOTHING not in page and "Approved" in page


async def test_an_answer_that_its_machine_refuses_can_be_given_again(site):
    page = await site.answer("allow", lambda: site.refuse("needs_step_up"))
    assert page.startswith(NOTHING) and "takes only a step-up" in page
    page = await site.answer("deny", lambda: site.end("denied", site.via))
    assert NOTHING not in page and "Denied" in page


async def test_an_answer_that_turns_out_later_to_have_lost(site):
    site.context.online.clear()
    await site.answer("deny")
    site.end("allowed", "terminal")
    assert re.search(f"{NOTHING}.*Allowed in the terminal", said(await site.http.get(site.path)))


async def test_an_answer_whose_fate_is_unknown_is_not_called_nothing(site):
    site.context.online.clear()
    await site.answer("allow")
    site.end("canceled", None)
    page = said(await site.http.get(site.path))
    assert "Withdrawn" in page and NOTHING not in page


async def test_an_answer_after_the_deadline(site):
    site.ms += 600_001
    page = await site.answer("allow")
    assert page.startswith(NOTHING) and "Expired" in page


async def test_a_step_up_that_counts_just_before_its_link_expires():
    site = Site()
    await site.open("step_up", after_ms=599_000)

    def count_and_expire():
        site.end("allowed", "step_up")
        site.ms += 2000

    page = await site.answer("allow", count_and_expire)
    assert NOTHING not in page and "Approved" in page


async def test_confirming_twice_still_leads_to_the_request():
    site = Site()
    await site.open("step_up")
    again = await site.http.post(site.path, data={"csrf": site.csrf, "password": PASSWORD})
    assert said(again).startswith("Allow this?")


async def test_a_lapsed_confirmation_answers_nothing_and_a_stranger_learns_nothing():
    site = Site()
    await site.open("step_up")
    site.ms += 301_000
    assert (await site.answer("allow")).startswith(NOTHING)
    assert site.store.approvals.answer(site.request.id) is None
    site.end("allowed", "terminal")
    page = await site.answer("deny")
    assert "Allowed in the terminal" in page and "zod" not in page
    site.http.cookies.clear()
    site.csrf = re.search(r'"csrf" value="(\w+)', (await site.http.get("/sign-in")).text)[1]
    page = await site.answer("deny")
    assert page.startswith(NOTHING) and "terminal" not in page


async def test_the_place_is_kept_when_the_list_has_no_room_for_what_has_ended():
    site = Site()
    await site.open("dashboard")
    site.ms += 1
    following = [site.add(number) for number in range(2, 104)]
    await site.answer(
        "allow", lambda: (site.end("allowed", "dashboard"), setattr(site, "ms", 2000))
    )
    assert site.response.url.fragment == following[0].id
