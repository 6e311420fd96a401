"""The dashboard in a real Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from tools.drivers.browser import add_authenticator, chromium, find_chromium, new_page

pytestmark = pytest.mark.skipif(find_chromium() is None, reason="Chromium is not installed")
expect.set_options(timeout=20_000)

PASSWORD = "correct horse"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(pagr, browser):
    page, complaints = new_page(browser), []
    page.on("pageerror", complaints.append)
    page.on("console", lambda m: "Security Policy" in m.text and complaints.append(m.text))
    page.goto(pagr.sign_in_link())
    # The hold on new buttons has tests of its own, and these need not sit through it.
    page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 20})
    yield page
    for context in browser.contexts:
        context.close()
    assert complaints == []


def press(page, name, role="button"):
    page.get_by_role(role, name=name).click()


def turn_step_up_on(page):
    press(page, "Approve high-risk actions by text", "switch")
    expect(page.get_by_text("Saved.")).to_be_visible()


def step_up_link(pagr, telegram):
    hook = pagr.agent.ask("vercel --prod")
    telegram.wait_for("Wants to run")
    telegram.say("approve")
    return hook, re.search(r"http\S+", telegram.wait_for("signed link")["text"])[0]


def test_a_request_arrives_and_is_allowed_and_a_setting_is_changed(pagr, page):
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    command = "echo '<img src=x onerror=alert(1)>' " + "x" * 300 + " && pnpm add zod"
    hook = pagr.agent.ask(command)
    expect(page.locator("article pre")).to_have_text(command)
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"9:\d\d"))
    expect(page).to_have_title("(1) Pending approvals · Pagr")
    assert page.locator("article img").count() == 0
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")

    press(page, "Allow")
    assert (hook.behavior(), pagr.endings()) == ("allow", [("allowed", "dashboard")])
    expect(page.get_by_text("Approved.")).to_be_visible()

    press(page, "Settings", "link")
    press(page, "Smart approvals", "switch")
    expect(page.get_by_role("switch", name="Smart approvals")).to_be_checked()
    assert json.loads(pagr.home.policy.read_bytes())["smartApprovalsTierA"] is True


def test_no_page_is_wider_than_a_small_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    for name in ("History", "Runs", "Projects", "Devices", "Channels", "Settings"):
        press(page, name, "link")
        expect(page.get_by_role("heading", name=name, level=1)).to_be_visible()
        assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth"), name


def test_the_page_says_when_the_gateway_is_gone_and_catches_up(pagr, page):
    pagr.kill("gateway")
    expect(page.get_by_text("cannot be reached")).to_be_visible()
    pagr.agent.ask("pnpm add zod")
    pagr.scratch.pagr("up", "--yes", cwd=pagr.repo)
    expect(page.get_by_role("button", name="Allow")).to_be_visible()
    expect(page.get_by_text("cannot be reached")).to_be_hidden()


def test_step_up_by_password(pagr, telegram, page):
    press(page, "Settings", "link")
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("Type it again").fill(PASSWORD)
    press(page, "Set password")
    expect(page.get_by_text("The password is set")).to_be_visible()
    turn_step_up_on(page)
    hook, link = step_up_link(pagr, telegram)

    phone = new_page(page.context.browser)
    phone.goto(link)
    expect(phone.get_by_role("button", name="Allow")).to_have_count(0)
    phone.get_by_label("Password").fill(PASSWORD)
    press(phone, "Confirm")
    press(phone, "Allow")
    expect(phone.get_by_text("Approved.")).to_be_visible()
    assert (hook.behavior(), pagr.endings()) == ("allow", [("allowed", "step_up")])


def test_step_up_and_sign_in_by_passkey(pagr, telegram, page):
    add_authenticator(page)
    press(page, "Settings", "link")
    press(page, "Go on at localhost", "link")
    page.wait_for_url("http://localhost:*/settings")  # Also for its script, which loads late.
    press(page, "Add passkey")
    expect(page.get_by_text("The passkey is added")).to_be_visible()
    turn_step_up_on(page)
    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    hook, link = step_up_link(pagr, telegram)

    page.goto(link)
    with page.expect_request(lambda request: request.url == link) as proof:
        press(page, "Use a passkey")
    press(page, "Allow")
    assert (hook.behavior(), pagr.endings()) == ("allow", [("allowed", "step_up")])

    sign_in = link.partition("/approve")[0] + "/sign-in"
    assert page.request.post(sign_in, data=proof.value.post_data).status == 400
    page.goto(sign_in)
    press(page, "Use a passkey")
    expect(page.get_by_role("heading", name="Pending approvals")).to_be_visible()
    assert "passkey" in pagr.scratch.pagr("password", "--stdin", stdin=PASSWORD, expect=5).stderr


def test_a_passkey_that_cannot_work_here_leads_to_where_it_can(page):
    numbered = page.url
    add_authenticator(page)
    press(page, "Settings", "link")
    press(page, "Go on at localhost", "link")
    press(page, "Add passkey")
    expect(page.get_by_text("The passkey is added")).to_be_visible()

    page.goto(f"{numbered}confirm")
    expect(page.get_by_text("pagr password")).to_have_count(0)
    press(page, "Go on there", "link")
    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()

    page.goto(numbered)
    press(page, "Go on there", "link")
    press(page, "Use a passkey")
    expect(page.get_by_role("heading", name="Pending approvals")).to_be_visible()
