"""Adding and undoing a rule on the narrowest phone. Real touches, by their coordinates."""

import pytest
from playwright.sync_api import expect

from pagr.state.rule_file import RuleFile
from tests.e2e.test_stray_taps import (
    answers_at,
    ask,
    button,
    card,
    ignores_a_tap,
    scroll_to,
    when_ready,
)
from tools.drivers.browser import animations_paused, chromium, find_chromium, new_page, touch

pytestmark = pytest.mark.skipif(find_chromium() is None, reason="Chromium is not installed")

PYTEST = "uv run pytest -x"


def fits(page):
    return page.evaluate("""() => [...document.querySelectorAll("nav a, main *")]
        .every(element => element.getBoundingClientRect().right <= 320)""")


def test_always_is_guarded_like_allow_and_can_be_undone(pagr):
    with chromium() as browser:
        page = new_page(browser)
        page.set_viewport_size({"width": 320, "height": 640})
        page.goto(pagr.sign_in_link())
        with animations_paused(page):
            (hook,) = ask(pagr, page, PYTEST)
            for name in ("Always", "This session", "Never"):
                scroll_to(page, button(page, name), 450)
                assert ignores_a_tap(page, button(page, name))
        ask(pagr, page, "pnpm add zod")
        assert fits(page) and hook.is_waiting

        always = button(card(page, PYTEST), "Always")
        scroll_to(page, always, 450)  # Clear of the tabs.
        spot = when_ready(always)
        touch(page, *spot)

        expect(card(page, PYTEST)).to_contain_text("Rule added: allow uv run pytest …")
        assert [rule.pattern for rule in RuleFile(pagr.home).load()] == ["uv run pytest"]
        undo = page.get_by_role("link", name="Undo in Rules")
        page.wait_for_selector("body.scripted")
        assert answers_at(page, spot[1]) == []  # A second tap would decide nothing.
        touch(page, *when_ready(undo))
        expect(page.locator("li:target")).to_contain_text("uv run pytest …")
        touch(page, *when_ready(page.get_by_text("Remove…")))
        assert fits(page)
        touch(page, *when_ready(button(page, "Remove")))
        expect(page.get_by_role("status")).to_have_text("The rule is removed.")
        assert RuleFile(pagr.home).load() == ()
        assert [each["preview"] for each in pagr.pending()] == ["pnpm add zod"]
