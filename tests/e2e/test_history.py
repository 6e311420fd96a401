"""History and Runs under a thumb."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from pagr.gateway.store.opening import open_store
from tests.e2e.test_stray_taps import button, scroll_to, when_ready
from tools.drivers.browser import chromium, touch
from tools.drivers.dashboard_client import Dashboard
from tools.drivers.past_requests import NEEDLE, add_past_requests
from tools.drivers.scratch import wait_until

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
CLIPPED = "parts => parts.filter((part) => part.scrollHeight > part.clientHeight + 1).length"

pytestmark = pytest.mark.usefixtures("stand_in_claude")


@pytest.fixture
def browser():
    with chromium() as browser:
        yield browser


def signed_in(browser, pagr, **options):
    page = browser.new_context(**PHONE, **options).new_page()
    page.goto(pagr.sign_in_link())
    return page


def test_a_denied_tier_c_request_among_5000_is_three_taps_away(pagr, browser):
    with closing(open_store(pagr.home)) as store:
        add_past_requests(store, 5000)
    for has_scripts in (False, True):
        page = signed_in(browser, pagr, java_script_enabled=has_scripts, timezone_id="Asia/Tokyo")
        taps, found = 0, page.locator("article mark", has_text=NEEDLE)
        for name in ("History", "Denied", "Tier C", "Older"):
            if found.count():
                break
            link = page.get_by_role("link", name=name, exact=True)
            assert link.bounding_box()["y"] < 700, "it needs a scroll"
            with page.expect_navigation():
                link.tap()
            taps += 1
        assert taps == 3 and page.locator("article").count() == 1

    expect(page.get_by_role("link", name="more characters")).to_be_visible()
    assert page.locator("pre").evaluate_all(CLIPPED) == 0
    page.get_by_role("link", name="Details").tap()
    expect(page.get_by_role("heading", name="Timeline")).to_be_visible()
    page.go_back()
    page.get_by_role("link", name="Today").tap()
    expect(page.get_by_text("Asia/Tokyo time")).to_be_visible()


def test_a_run_leads_to_its_request_and_back(pagr, browser):
    page = signed_in(browser, pagr)
    page.get_by_role("link", name="Runs").tap()
    page.get_by_label("Instruction").fill("ask pnpm add zod")
    button(page, "Start").click()
    page.get_by_role("link", name="Waits for your answer").click()
    button(page, "Allow").click()
    page.wait_for_url(lambda url: "/requests/" not in url)
    page.get_by_role("link", name="History").click()
    page.get_by_role("link", name="Details").click()
    expect(page.locator("#facts")).to_contain_text("You, in the dashboard, on Linux Chrome")
    expect(page.locator("#timeline")).to_contain_text("Delivered to the agent")

    page.get_by_role("link", name="a run that you started").click()
    expect(page.locator(".closing")).to_have_count(1, timeout=20_000)
    page.get_by_label("Follow up").fill("say " + "word " * 300 + "Shall I push?")
    button(page, "Send").click()
    expect(page.locator(".closing").nth(1)).to_contain_text("Shall I push?", timeout=20_000)
    expect(page.locator(".instruction").first).to_contain_text("ask pnpm add zod")
    assert "/runs/ses_" in page.url and page.locator("pre").evaluate_all(CLIPPED) == 0


def test_a_second_tap_after_discard_lands_on_no_other_kept_order(pagr, browser):
    page, dashboard = signed_in(browser, pagr), Dashboard(pagr.sign_in_link())
    page.get_by_role("link", name="Runs").tap()
    target = page.get_by_label("Project").input_value()
    pagr.kill("bridge")
    wait_until(lambda: "Offline" in dashboard.read("/devices"), "the machine to be missed")
    for word in ("one", "two", "three"):
        order = {"verb": "start", "agent": "claude", "instruction": f"say {word}"}
        dashboard.post("/runs", target=target, **order)
    pagr.up()
    page.reload()
    expect(button(page, "Run it")).to_have_count(3, timeout=20_000)

    discard = button(page.locator("#kept-1"), "Discard")
    scroll_to(page, discard, 400)
    x, y = when_ready(discard)
    with page.expect_navigation():
        touch(page, x, y)
    page.wait_for_selector("body.scripted")
    when_ready(button(page.locator("#kept-2"), "Run it"))
    boxes = [each.bounding_box() for each in page.locator(".kept button").all()]
    assert len(boxes) == 4 and not any(box["y"] <= y <= box["y"] + box["height"] for box in boxes)
