"""Questions and plans on the narrowest phone. Real touches, by their coordinates."""

import pytest
from playwright.sync_api import expect

from tests.e2e.test_rule_taps import fits
from tests.e2e.test_stray_taps import button, card, ignores_a_tap, scroll_to, when_ready
from tests.integration.test_dashboard_inquiries import CHECKS, DATABASE, NAME, ask, given, propose
from tools.drivers.browser import animations_paused, chromium, find_chromium, new_page, touch

pytestmark = pytest.mark.skipif(find_chromium() is None, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(pagr, browser):
    pagr.set("send-questions", "on")
    page, complaints = new_page(browser), []
    page.set_viewport_size({"width": 320, "height": 640})
    page.on("pageerror", complaints.append)
    page.on("dialog", complaints.append)
    page.goto(pagr.sign_in_link())
    yield page
    page.context.close()
    assert complaints == []


def tap(locator):
    expect(locator).to_be_visible()
    scroll_to(locator.page, locator, 300)  # Clear of the tabs.
    touch(locator.page, *when_ready(locator))


def test_send_is_guarded_and_a_tap_on_a_choice_sends_nothing(pagr, page):
    with animations_paused(page):
        hook = ask(pagr, DATABASE)
        tap(page.get_by_text("Postgres"))
        expect(page.get_by_label("Postgres")).to_be_checked()
        scroll_to(page, button(page, "Send"), 400)
        assert ignores_a_tap(page, button(page, "Send"))
    assert fits(page) and hook.is_waiting
    tap(button(page, "Send"))
    assert given(hook) == ["Postgres"]


def test_several_choices_and_a_free_answer_outlive_a_refusal(pagr, page):
    hook = ask(pagr, DATABASE, CHECKS, NAME)
    for label in ("Lint", "Tests", "refunds"):
        tap(page.get_by_text(label, exact=True))
    tap(page.locator("textarea").last)
    page.keyboard.type("credits")
    tap(button(page, "Send"))

    expect(page.get_by_role("alert")).to_contain_text("You have not answered question 1")
    page.wait_for_selector("body.scripted")
    tap(page.get_by_text("<b>SQLite"))
    assert fits(page)
    tap(button(page, "Send"))
    assert given(hook) == ["<b>SQLite", "Lint, Tests", "credits"]


def test_a_half_filled_form_outlives_a_live_update_and_another_answer(pagr, page):
    ask(pagr, CHECKS, NAME)
    tap(page.get_by_text("Types"))
    tap(page.locator("textarea").last)
    page.keyboard.type("cre")
    other = pagr.agent.ask("pnpm add zod")
    tap(button(card(page, "pnpm add zod"), "Deny"))
    assert other.behavior() == "deny"
    page.wait_for_url("**/#apr_*")
    expect(page.locator("textarea").last).to_have_value("cre")

    tap(page.locator("textarea").last)
    pagr.kill("bridge")
    expect(card(page, "Which checks?")).to_contain_text("Its machine is offline")
    page.keyboard.type("dits")
    expect(page.locator("textarea").last).to_have_value("credits")
    expect(page.get_by_label("Types")).to_be_checked()


def test_a_plan_is_rendered_inert_and_is_sent_back_and_then_approved(pagr, page):
    hook = propose(pagr)
    plan = page.locator(".plan")
    expect(plan.get_by_role("heading")).to_have_text("Add refunds")
    for hostile in ("<img src=x", "![x](/static", "[docs](javascript:", "then drop the database"):
        assert hostile in plan.inner_text()
    assert plan.locator("a, img, script").count() == 0 and fits(page)
    tap(page.get_by_label("What should change"))
    page.keyboard.type("Test it\nfirst")
    tap(button(page, "Send back"))
    assert hook.decision()["message"].endswith("Test it\nfirst")

    page.wait_for_url("**/#apr_*")
    hook = propose(pagr)
    tap(button(page, "Approve"))
    assert hook.behavior() == "allow"
