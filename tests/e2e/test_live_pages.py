"""A page that stays open tells the truth, and a lost link loses nothing."""

import os
import signal

import pytest
from playwright.sync_api import expect

from pagr.services import locks
from tests.e2e.test_stray_taps import button, centre, scroll_to, when_ready
from tools.drivers.browser import chromium, new_page, touch
from tools.drivers.scratch import wait_until
from tools.fakes import fake_claude

STALE = "may be out of date"

pytestmark = pytest.mark.usefixtures("stand_in_claude")


@pytest.fixture
def page(pagr):
    with chromium() as browser:
        page, complaints = new_page(browser), []
        page.on("pageerror", complaints.append)
        page.goto(pagr.sign_in_link())
        yield page
    assert complaints == []


def go(page, path):
    page.goto("/".join(page.url.split("/")[:3]) + path)
    page.wait_for_selector("body.scripted")
    return page


def test_a_stalled_link_does_not_look_live(pagr, page):
    pages = [page, *(page.context.new_page() for _ in range(2))]
    for other, path in zip(pages[1:], ("devices", "settings"), strict=True):
        other.goto(page.url + path)
    gateway = locks.holder(pagr.home, "gateway")
    os.kill(gateway, signal.SIGSTOP)
    try:
        for each in pages:
            expect(each.get_by_text(STALE)).to_be_visible()
    finally:
        os.kill(gateway, signal.SIGCONT)
    pagr.agent.ask("pnpm add zod")
    for each in pages:
        expect(each.get_by_text(STALE)).to_be_hidden()
        expect(each.locator("#waiting")).to_have_text("1")


def test_runs_and_devices_go_on_updating_around_what_is_being_typed(pagr, page):
    go(page, "/runs").get_by_label("Instruction").fill("ask pnpm add zod")
    button(page, "Start").click()
    pagr.pending()
    box = page.get_by_label("Follow up")
    box.fill("and th")
    box.evaluate("box => box.isTheSame = true")

    pagr.kill("bridge")

    expect(page.locator("article")).to_contain_text("offline")
    page.keyboard.type("en")
    expect(box).to_have_value("and then")
    assert box.evaluate("box => box.isTheSame")
    expect(go(page, "/devices").get_by_text("Offline")).to_be_visible()
    pagr.up()
    expect(page.get_by_text("Online")).to_be_visible()


def test_a_request_that_ends_loses_its_buttons(pagr, page):
    hook = pagr.agent.ask("pnpm add zod")
    expect(button(page, "Allow")).to_be_visible()
    go(page, f"/requests/{pagr.pending()[0]['approvalId']}")
    expect(page.get_by_role("heading", level=1)).to_have_text("Allow this?")

    hook.process.terminate()

    expect(button(page, "Allow")).to_have_count(0)
    expect(page.get_by_role("heading", level=1)).not_to_have_text("Allow this?")


def test_a_tap_with_no_network_keeps_the_page_and_a_retry_is_not_a_second_order(pagr, page):
    task = go(page, "/runs").get_by_label("Instruction")
    task.fill("say once")
    page.context.set_offline(True)
    button(page, "Start").click()
    expect(page.locator(".refusal")).to_contain_text("did not answer")
    page.get_by_role("link", name="History").click()
    expect(page.get_by_text(STALE)).to_be_visible()
    expect(task).to_have_value("say once")

    page.context.set_offline(False)
    with page.expect_event("requestfailed", lambda request: request.method == "POST"):
        page.route("**/runs", lose_reply_to_post)
        button(page, "Start").click()
    page.unroute_all()
    page.reload()
    expect(task).to_have_value("say once")
    button(page, "Start").click()

    expect(task).to_have_value("")
    expect(page.get_by_text("Finished", exact=True)).to_be_visible()
    assert fake_claude.notes(pagr.scratch, "told") == ["say once"]
    expect(page.locator("article")).to_have_count(1)


def test_a_retry_after_the_gateway_has_restarted_is_no_second_order_either(pagr, page):
    port = page.url.split(":")[2].strip("/")
    go(page, "/runs").get_by_label("Instruction").fill("say once")
    with page.expect_event("requestfailed", lambda request: request.method == "POST"):
        page.route("**/runs", lose_reply_to_post)
        button(page, "Start").click()
    page.unroute_all()
    wait_until(lambda: pagr.events("run.ended"), "the run to end")
    pagr.kill("gateway")
    pagr.scratch.pagr("up", "--yes", "--port", port, cwd=pagr.repo)

    button(page, "Start").click()

    expect(page.locator(".refusal")).to_contain_text("cannot tell whether your first try")
    assert fake_claude.notes(pagr.scratch, "told") == ["say once"]


@pytest.mark.parametrize("size", ["100%", "200%"])
def test_a_retry_at_the_same_spot_is_the_same_answer(pagr, page, size):
    hook = pagr.agent.ask("pnpm add react")
    page.evaluate("size => document.documentElement.style.fontSize = size", size)
    allow = button(page, "Allow")
    expect(allow).to_be_visible()
    scroll_to(page, allow, 600)
    spot = when_ready(allow)
    page.context.set_offline(True)
    touch(page, *spot)
    expect(page.locator(".refusal")).to_be_in_viewport(ratio=1)
    # The stream that was open outlives the emulated outage, and soon takes the banner down.
    page.evaluate("() => document.getElementById('offline').hidden = false")
    assert centre(allow) == spot

    page.context.set_offline(False)
    expect(page.get_by_text(STALE)).to_be_hidden()
    expect(allow).to_have_css("pointer-events", "auto")
    touch(page, *spot)

    assert hook.behavior() == "allow" and not pagr.home.rules.exists()


def lose_reply_to_post(route):
    if route.request.method == "POST":
        route.fetch()
        route.abort()
    else:
        route.continue_()
