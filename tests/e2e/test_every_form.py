"""Every form in the dashboard, under an impatient thumb on a slow link: one effect, nothing lost.

Each is tapped twice. Its request is then sent a third time, as a retry after a lost reply would be.
"""

import re
import subprocess
from contextlib import closing

import httpx
import pytest
from playwright.sync_api import TimeoutError as TimedOut
from playwright.sync_api import expect

from actors.ports import Entropy
from events.standing import WrittenRule
from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.context import Context
from pagr.gateway.store.opening import open_store
from pagr.gateway.web.app import build_app
from pagr.state.home import Home
from pagr.state.rule_file import RuleFile
from pagr.system.clock import SystemClock
from tests.e2e.test_push_taps import SUBSCRIBE
from tests.e2e.test_stray_taps import button, card, scroll_to, slow_down, tap_twice, when_ready
from tests.integration.test_dashboard_inquiries import DATABASE, NAME, ask, given, propose
from tests.integration.test_dashboard_rules import add
from tools.drivers.browser import add_authenticator, chromium, new_page
from tools.drivers.phones.push import PushPhone
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR, wait_until
from tools.drivers.served_gateway import new_machine
from tools.fakes import fake_claude

PASSWORD = "correct horse"
JAPANESE = "say " + "日本語" * 2500
NOT_FORMS = {"/passkeys/create", "/passkeys/get", "/channels/push/press"}
NOTE_BUSY = """addEventListener("submit", () => setTimeout(() => {
  localStorage.busy = Boolean(document.querySelector("form.sending[aria-busy]"));
}))"""


class Thumb:
    def __init__(self, page, link):
        self.page, self.posted, self._last = page, set(), None
        self.origin = link.partition("/sign-in")[0]
        page.set_viewport_size({"width": 360, "height": 740})
        page.add_init_script(NOTE_BUSY)
        page.goto(link)
        slow_down(page, 300)

    def open(self, path):
        self.page.goto(self.origin + path)

    def sees(self, words):
        expect(self.page.get_by_text(words).filter(visible=True).first).to_be_visible()

    def taps(self, target):
        """Returns once the gateway has answered."""
        self.page.wait_for_selector("body.scripted")
        expect(target).to_be_visible()
        self.page.evaluate("() => delete localStorage.busy")
        cookies = {each["name"]: each["value"] for each in self.page.context.cookies(self.origin)}
        with self.page.expect_response(lambda it: "pagr-form" in it.request.headers) as first:
            # A button that a live update has just moved ignores taps, so a person taps again.
            assert any(self._is_taken(target) for _ in range(3))
        request = first.value.request
        self.posted.add(httpx.URL(request.url).path)
        return request, cookies

    def _is_taken(self, target):
        scroll_to(self.page, target, 300)
        tap_twice(self.page, when_ready(target), 0.25)
        try:
            self.page.wait_for_function("() => 'busy' in localStorage", timeout=5000)
        except TimedOut:
            return False
        return True

    def submits(self, target, then):
        request, cookies = self.taps(target)
        expect(self.page.locator(".sending")).to_have_count(0)
        self.sees(then)
        with httpx.Client(cookies=cookies, headers=request.headers, trust_env=False) as retry:
            again = retry.post(request.url, content=request.post_data).json()
        assert "error" not in again and "result=" not in again["go"], again
        assert self.page.evaluate("() => localStorage.busy") == "true"

    def is_refused(self, target, words, typed):
        """`typed` has the value for each field."""
        for field, value in typed:
            field.fill(value)
        address = self.page.url
        self.taps(target)
        expect(self.page.locator(".refusal")).to_contain_text(words)
        expect(self.page.locator(".refusal")).to_be_in_viewport()
        assert self.page.url == address
        for field, value in typed:
            expect(field).to_have_value(value)

    def removes(self, within, label, then):
        within.get_by_text(f"{label}…").click()
        self.submits(button(within, label), then)

    def row(self, words):
        return self.page.locator("li", has_text=words)


@pytest.fixture
def pagr(scratch, network, stand_in_claude):
    with RunningPagr(scratch) as running:
        yield running


def post_routes(folder):
    home = Home(folder)
    home.create()
    with closing(open_store(home)) as store:
        context = Context(store, SystemClock(), Entropy(bytes))
        routes = build_app(context, Bridges(context), None).routes
    posts = [route for route in routes if "POST" in (getattr(route, "methods", None) or ())]
    return [route for route in posts if not route.path.startswith("/v1/")]


def answers(pagr, thumb):
    page = thumb.page
    pagr.set("send-questions", "on")
    hook = pagr.agent.ask("pnpm add zod")
    page.get_by_text("Deny with a reason").click()
    reason = page.get_by_label("Reason")
    thumb.is_refused(button(page, "Allow"), "only with Deny", [(reason, "use npm")])
    thumb.submits(button(page, "Deny"), "Denied")
    assert hook.decision()["message"].endswith("use npm")

    hook = ask(pagr, DATABASE, NAME)
    asked = card(page, "Which database?")
    words = asked.locator("textarea").last
    thumb.is_refused(button(asked, "Send"), "not answered question 1", [(words, "credits")])
    asked.get_by_text("Postgres").click()
    thumb.submits(button(asked, "Send"), "Which database?")
    assert given(hook) == ["Postgres", "credits"]

    hook = propose(pagr)
    note = page.get_by_label("What should change")
    thumb.is_refused(button(page, "Send back"), "over 500 characters", [(note, "x" * 501)])
    note.fill("Test it first")
    thumb.submits(button(page, "Send back"), "Plan: Add refunds")
    assert hook.decision()["message"].endswith("Test it first")
    assert len(pagr.events("approval.decided")) == 3 and pagr.events("decision.refused") == []


def runs(pagr, thumb):
    page, told = thumb.page, lambda: fake_claude.notes(pagr.scratch, "told")
    thumb.open("/runs")
    task = page.get_by_label("Instruction")
    thumb.is_refused(button(page, "Start"), "too long", [(task, JAPANESE + "日" * 600)])
    thumb.is_refused(button(page, "Start"), "far too long", [(task, JAPANESE * 2)])
    task.fill(JAPANESE)
    thumb.submits(button(page, "Start"), "Finished")
    expect(task).to_have_value("")

    follow_up = page.get_by_label("Follow up")
    thumb.is_refused(button(page, "Send"), "empty", [(follow_up, "  ")])
    task.fill("say later")
    follow_up.fill("hold")
    thumb.submits(button(page, "Send"), "Stop")
    expect(follow_up).to_have_value("")
    expect(task).to_have_value("say later")
    wait_until(lambda: len(told()) == 2, "the agent to be told")
    thumb.submits(button(page, "Stop"), "stopped")
    assert told() == [JAPANESE, "hold"]


def machines(pagr, thumb, folder):
    page, laptop = thumb.page, new_machine(folder)
    thumb.open("/devices")
    code = page.get_by_label("Pairing code")
    thumb.is_refused(button(page, "Pair"), "code", [(code, "AAAA-2222")])
    command = [PAGR, "connect", thumb.origin, "--name", "laptop", "--no-open", "--no-daemon"]
    with subprocess.Popen(command, env=laptop.scratch.env, stdout=subprocess.PIPE, text=True) as it:
        try:
            codes = (re.fullmatch(r"  (\w{4}-\w{4})\n", line) for line in it.stdout)
            code.fill(next(filter(None, codes))[1])
            thumb.submits(button(page, "Pair"), "Paired.")
            assert it.wait(30) == 0
        finally:
            it.kill()
    expect(thumb.row("laptop")).to_have_count(1)
    thumb.removes(thumb.row("laptop"), "Revoke", "Revoked.")

    add(pagr, WrittenRule("allow", "uv run pytest"), WrittenRule("deny", "npm publish"))
    wait_until(lambda: thumb.open("/rules") or thumb.row("npm publish").count(), "the rules")
    thumb.removes(thumb.row("npm publish"), "Remove", "The rule is removed.")
    assert [rule.pattern for rule in RuleFile(pagr.home).load()] == ["uv run pytest"]


def channels(thumb, telegram, phone):
    page = thumb.page

    def subscribe(key):
        phone.subscribe(key)
        return {"endpoint": phone.subscription.endpoint, "keys": phone.subscription.keys}

    page.context.grant_permissions(["notifications"])
    page.expose_function("subscribeAtFake", subscribe)
    page.add_init_script(SUBSCRIBE)
    thumb.open("/channels")
    before = len(telegram.sent)
    thumb.submits(button(page, "Test"), "A test message is on its way.")
    assert len(telegram.sent) == before + 1
    thumb.removes(thumb.row("Telegram"), "Remove", "The channel is removed")

    thumb.submits(button(page, "Turn on notifications"), "They are on for this device.")
    phone.wait_for("Notifications are on")
    thumb.removes(thumb.row("This one"), "Remove", "No channel is linked")
    assert len(phone.received()) == 1


def settings(pagr, thumb):
    page, now = thumb.page, lambda: pagr.scratch.json_lines("settings")[0]
    thumb.open("/settings")
    timeout, delay, address = map(thumb.row, ("Approval timeout", "Text delay", "Public address"))
    typed = [(address.get_by_role("textbox"), "https://pagr.example.com/path")]
    thumb.is_refused(button(address, "Save"), "with no path", typed)
    delay.get_by_role("spinbutton").fill("7")
    timeout.get_by_role("spinbutton").fill("900")
    thumb.submits(button(timeout, "Save"), "Saved.")
    expect(delay.get_by_role("spinbutton")).to_have_value("7")
    expect(delay.get_by_text("Not saved yet")).to_be_visible()
    expect(timeout.get_by_text("Not saved yet")).to_be_hidden()
    thumb.submits(page.get_by_role("switch", name="Start agents by SMS"), "can forge your number")
    expect(page.get_by_text("can forge your number")).to_be_in_viewport()
    thumb.submits(button(page, "Progress"), "Saved.")
    changed = ("approval-timeout", "text-delay", "sms-starts-agents", "notifications")
    assert [now()[name] for name in changed] == [900, 10, True, "progress"]

    typed = [(page.get_by_label("New password"), PASSWORD), (page.get_by_label("again"), "other")]
    thumb.is_refused(button(page, "Set password"), "differ", typed)
    page.get_by_label("again").fill(PASSWORD)
    thumb.submits(button(page, "Set password"), "The password is set.")

    address.get_by_role("textbox").fill("https://localhost:1")
    thumb.submits(button(address, "Save"), "becomes: https://localhost:1")
    password = page.get_by_label("Password")
    thumb.is_refused(button(page, "Confirm"), "not the password", [(password, "wrong one")])
    password.fill(PASSWORD)
    thumb.submits(button(page, "Confirm"), "Saved.")
    assert now()["public-url"] == "https://localhost:1"
    expect(address.get_by_text("Not saved yet")).to_be_hidden()
    address.get_by_role("textbox").fill("")
    thumb.submits(button(address, "Save"), "Saved.")
    wait_until(lambda: now()["public-url"] is None, "the address to go")


def access(pagr, thumb):
    page = thumb.page
    add_authenticator(page)
    thumb.submits(button(page, "Add passkey"), "The passkey is added.")
    expect(thumb.row("Passkey for")).to_have_count(1)
    thumb.submits(button(page, "Sign out"), "For a one-time sign-in link")
    thumb.submits(button(page, "Use a passkey"), "Pending approvals")

    pagr.set("high-risk-by-text", "off")
    hook = pagr.agent.ask("vercel --prod")
    thumb.submits(button(card(page, "vercel"), "Allow"), "This request is high-risk")
    password = page.get_by_label("Password")
    thumb.is_refused(button(page, "Confirm"), "not the password", [(password, "wrong one")])
    password.fill(PASSWORD)
    thumb.submits(button(page, "Confirm"), "Allow this?")
    assert hook.is_waiting
    thumb.submits(button(page, "Allow"), "Approved")
    assert (hook.behavior(), pagr.endings()[-1]) == ("allow", ("allowed", "step_up"))

    thumb.open("/settings")
    page.get_by_role("link", name="Unlock").click()
    thumb.submits(button(page, "Use a passkey"), "Confirmed.")
    thumb.removes(thumb.row("Passkey for"), "Remove", "The passkey is removed.")


def while_offline(pagr, thumb):
    page = thumb.page
    pagr.kill("bridge")
    thumb.open("/runs")
    task = page.get_by_label("Instruction")
    thumb.is_refused(button(page, "Start"), "Nothing was started", [(task, "say kept")])
    expect(button(page, "Discard")).to_have_count(1)
    thumb.submits(button(page, "Discard"), "Start an agent")
    expect(button(page, "Discard")).to_have_count(0)

    thumb.open("/projects")
    thumb.removes(thumb.row("checkout-api"), "Remove", "will be removed when its machine is back")
    thumb.submits(button(page, "Undo"), "The removal is called off")
    expect(page.get_by_text("Being removed")).to_have_count(0)


def test_one_effect_and_no_input_lost(pagr, telegram, network, tmp_path):
    with PushPhone(network) as phone, chromium() as browser:
        phone.route(phone.url)
        page, complaints = new_page(browser), []
        page.on("pageerror", complaints.append)
        thumb = Thumb(page, pagr.sign_in_link().replace("127.0.0.1", "localhost"))

        channels(thumb, telegram, phone)
        thumb.open("/")
        answers(pagr, thumb)
        runs(pagr, thumb)
        machines(pagr, thumb, tmp_path / "laptop")
        settings(pagr, thumb)
        access(pagr, thumb)
        while_offline(pagr, thumb)

    assert complaints == []
    untried = {
        route.path
        for route in post_routes(tmp_path / "routes")
        if not any(map(route.path_regex.match, thumb.posted))
    }
    assert untried == NOT_FORMS
