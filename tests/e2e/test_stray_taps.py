"""A tap decides only what the person had time to see. Real touches, by their coordinates."""

import time

import pytest
from playwright.sync_api import expect

from tools.drivers.browser import animations_paused, chromium, find_chromium, new_page, touch
from tools.drivers.scratch import wait_until

pytestmark = pytest.mark.skipif(find_chromium() is None, reason="Chromium is not installed")
expect.set_options(timeout=20_000)

PASSWORD = "correct horse"
FORCE_PUSH = "git push --force origin main"
HARMLESS = [f"pnpm add {name}" for name in ("two", "three", "four", "five", "six", "seven")]


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(pagr, browser):
    page, complaints = new_page(browser), []
    page.on("pageerror", complaints.append)
    page.goto(pagr.sign_in_link())
    yield page
    page.context.close()
    assert complaints == []


def ask(pagr, page, *commands):
    hooks = []
    for command in commands:
        hooks.append(pagr.agent.ask(command))
        expect(card(page, command)).to_be_visible()
    return hooks


def card(page, command):
    return page.locator("article", has_text=command)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def when_ready(locator):
    """Waits until it takes taps, and gives its place."""
    locator.scroll_into_view_if_needed()
    locator.page.wait_for_load_state()
    expect(locator).to_have_css("pointer-events", "auto")
    return centre(locator)


def scroll_to(page, locator, y):
    page.evaluate("by => scrollBy(0, by)", centre(locator)[1] - y)


def tap_twice(page, spot, gap):
    first = time.monotonic()
    touch(page, *spot)
    time.sleep(max(0, first + gap - time.monotonic()))
    if time.monotonic() < first + 0.62:  # On a stalled machine it would be no stray tap.
        touch(page, *spot)


def ignores_a_tap(page, locator):
    """A tap that it does take is kept from the gateway."""
    page.evaluate("""() => {
        window.landedOn = null;
        addEventListener("click", event => {
            event.preventDefault();
            landedOn = event.target.closest("button") ? "button" : "page";
        }, { once: true });
    }""")
    expect(locator).to_be_in_viewport(ratio=0.6)
    touch(page, *centre(locator))
    return wait_until(lambda: page.evaluate("() => landedOn"), "the tap to land") == "page"


def slow_down(page, latency_ms):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    link = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    devtools.send("Network.emulateNetworkConditions", {"latency": latency_ms, **link})


def answers_at(page, y):
    return page.locator(".answers button").evaluate_all(
        """(buttons, y) => buttons.filter(button => {
            const { top, bottom } = button.getBoundingClientRect();
            return top <= y && y <= bottom;
        }).map(button => button.closest("article").querySelector("pre").innerText)""",
        y,
    )


def waiting(pagr, count):
    return [request["preview"] for request in pagr.pending(count)]


def test_a_second_tap_across_the_reload_allows_nothing_else(pagr, page):
    ask(pagr, page, FORCE_PUSH, *HARMLESS)
    left = [FORCE_PUSH, *HARMLESS]
    _, danger_y = centre(button(card(page, FORCE_PUSH), "Allow"))
    for gap, command in zip((0.6, 0.4, 0.25), HARMLESS[1:], strict=False):
        allow = button(card(page, command), "Allow")
        approval_id = card(page, command).get_attribute("id")
        scroll_to(page, allow, danger_y)
        tap_twice(page, when_ready(allow), gap)
        expect(card(page, command)).to_contain_text("Approved.")
        left.remove(command)
        assert waiting(pagr, len(left)) == left
        expect(card(page, command)).to_be_in_viewport(ratio=1)
        page.wait_for_url(f"**/#{approval_id}")
    assert waiting(pagr, 4) == left


def test_a_finger_that_keeps_tapping_one_spot_allows_one_request(pagr, page):
    hooks = ask(pagr, page, *HARMLESS[:3], FORCE_PUSH)
    allow = button(card(page, HARMLESS[2]), "Allow")
    scroll_to(page, allow, 679)
    spot = when_ready(allow)
    slow_down(page, 600)

    for _ in range(12):  # Until after the answered card has left the list.
        touch(page, *spot)
        time.sleep(0.9)  # Just longer than the hold.
    expect(card(page, HARMLESS[2])).to_have_count(0)
    assert [hook.is_waiting for hook in hooks] == [True, True, False, True]
    assert answers_at(page, spot[1]) == []
    meant = button(card(page, FORCE_PUSH), "Allow")
    scroll_to(page, meant, 400)  # It was kept below the finger, which can be behind the tabs.
    meant.tap()
    assert hooks[3].behavior() == "allow"


def test_no_answer_comes_under_the_finger_after_the_last_card(pagr, page):
    *_, last = ask(pagr, page, *HARMLESS[:4])
    page.evaluate("() => scrollTo(0, document.body.scrollHeight)")
    x, y = when_ready(button(card(page, HARMLESS[3]), "Allow"))
    touch(page, x, y)
    assert last.behavior() == "allow"
    page.wait_for_url("**/#*")
    ask(pagr, page, FORCE_PUSH)
    for top in range(0, 600, 40):  # Wherever the list may slide by itself.
        page.evaluate(
            "top => new Promise(done => {scrollTo(0, top); requestAnimationFrame(done)})", top
        )
        assert answers_at(page, y) == []


def test_the_answer_on_its_way_is_named_and_the_other_is_off(pagr, page):
    ask(pagr, page, FORCE_PUSH)
    sent = []
    page.route("**/answer", lambda route: sent.append(route.request.post_data))  # It never arrives.
    for chosen, other in [("Allow", "Deny"), ("Deny", "Allow")]:
        page.reload()
        touch(page, *when_ready(button(page, chosen)))
        expect(button(page, f"Sending {chosen}…")).to_be_visible()
        expect(button(page, other)).to_be_disabled()
        page.evaluate("() => document.getAnimations().forEach(hold => hold.finish())")
        touch(page, *centre(button(page, other)))
        expect(button(page, other)).to_have_css("opacity", "0.3")
    assert [form.rpartition("decision=")[2] for form in sent] == ["allow", "deny"]
    page.unroute_all(behavior="ignoreErrors")


def test_a_second_tap_on_confirm_allows_nothing(pagr, page):
    pagr.scratch.pagr("password", "--stdin", stdin=PASSWORD)
    pagr.set("high-risk-by-text", "off")
    (hook,) = ask(pagr, page, FORCE_PUSH)
    for gap in (0.6, 0.4):
        touch(page, *when_ready(button(page, "Allow")))
        page.get_by_label("Password").fill(PASSWORD)
        confirm = button(page, "Confirm")
        when_ready(confirm)
        box = confirm.bounding_box()
        with animations_paused(page):
            tap_twice(page, (box["x"] + box["width"] * 0.75, box["y"] + box["height"] - 4), gap)
            expect(card(page, FORCE_PUSH)).to_be_visible()
            assert hook.is_waiting and ignores_a_tap(page, button(page, "Allow"))
        page.get_by_role("link", name="Back to pending").click()
        expect(page.get_by_role("heading", name="Pending approvals")).to_be_visible()
    assert waiting(pagr, 1) == [FORCE_PUSH]


def test_the_guard_and_the_place_need_no_script(pagr, page):
    hooks = ask(pagr, page, FORCE_PUSH, *HARMLESS[:4])
    page.route("**/*.js", lambda _: None)  # A link so slow that they never come.
    page.evaluate("() => addEventListener('submit', (event) => event.stopPropagation(), true)")
    allow, other = (button(card(page, command), "Allow") for command in HARMLESS[2:4])
    scroll_to(page, allow, 400)
    spot = when_ready(allow)
    with animations_paused(page):
        touch(page, *spot)
        expect(card(page, HARMLESS[2])).to_contain_text("Approved.")
        expect(page.get_by_role("timer").first).to_have_count(0)
        expect(card(page, HARMLESS[2])).to_be_in_viewport(ratio=1)
        for answer in page.locator(".answers").all():  # The finger may be anywhere.
            expect(answer).not_to_be_in_viewport()
        scroll_to(page, other, 400)
        assert ignores_a_tap(page, other)
    expect(other).to_have_css("pointer-events", "auto")
    assert not ignores_a_tap(page, other)
    assert [hook.is_waiting for hook in hooks] == [True, True, True, False, True]
    page.unroute_all(behavior="ignoreErrors")


def test_going_back_and_forward_guards_again(pagr, page):
    ask(pagr, page, *HARMLESS[:3], FORCE_PUSH)
    first, last = (button(card(page, command), "Allow") for command in (HARMLESS[0], FORCE_PUSH))
    for leave, shown in [
        (page.get_by_role("link", name="Go to Tier C").tap, last),
        (page.go_back, first),
        (page.go_forward, last),
        (lambda: (page.get_by_role("link", name="History").click(), page.go_back()), last),
        # Safari keeps the page itself, where Chromium loads it again.
        (lambda: page.evaluate("() => dispatchEvent(new PageTransitionEvent('pageshow'))"), last),
    ]:
        expect(shown).to_have_css("pointer-events", "auto")
        with animations_paused(page):
            leave()
            assert ignores_a_tap(page, shown)


def test_a_button_that_a_live_update_moves_is_guarded_and_no_other(pagr, page):
    _, second, _ = ask(pagr, page, *HARMLESS[:3])
    page.set_viewport_size({"width": 390, "height": 1500})
    still, moved = (button(card(page, command), "Allow") for command in HARMLESS[:3:2])
    when_ready(moved)
    with animations_paused(page):
        second.process.terminate()
        expect(button(card(page, HARMLESS[1]), "Allow")).to_have_count(0)
        assert ignores_a_tap(page, moved)
        assert not ignores_a_tap(page, still)


def test_so_is_one_that_slides_down_as_the_end_of_the_page_goes(pagr, page):
    *_, last = ask(pagr, page, *HARMLESS[:4])
    page.evaluate("() => scrollTo(0, document.body.scrollHeight)")
    allow = button(card(page, HARMLESS[2]), "Allow")
    _, before = when_ready(allow)
    with animations_paused(page):
        last.process.terminate()
        expect(button(card(page, HARMLESS[3]), "Allow")).to_have_count(0)
        assert centre(allow)[1] > before + 100
        assert ignores_a_tap(page, allow)


def test_the_persons_own_scrolling_guards_nothing(pagr, page):
    ask(pagr, page, *HARMLESS[:4])
    allow = button(card(page, HARMLESS[1]), "Allow")
    expect(button(card(page, HARMLESS[3]), "Allow")).to_have_css("pointer-events", "auto")
    devtools = page.context.new_cdp_session(page)
    with animations_paused(page):
        for kind, y in [("touchStart", 600), *(("touchMove", y) for y in (550, 450, 400))]:
            event = {"type": kind, "touchPoints": [{"x": 100, "y": y}]}
            devtools.send("Input.dispatchTouchEvent", event)
        time.sleep(0.3)  # The finger rests, or the page would fly on.
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert page.evaluate("() => scrollY") > 100
        assert not ignores_a_tap(page, allow)


def test_a_drastic_button_is_guarded_each_time_that_it_is_unfolded(pagr, page):
    page.get_by_role("link", name="Projects").click()
    unfold, remove = page.get_by_text("Remove…"), button(page, "Remove")
    for _ in range(2):
        with animations_paused(page):
            unfold.tap()
            assert ignores_a_tap(page, remove)
        when_ready(remove)
        unfold.tap()
    unfold.tap()
    touch(page, *when_ready(remove))
    expect(page.get_by_text("No projects yet")).to_be_visible()


def test_the_way_to_tier_c_covers_nothing(pagr, page):
    ask(pagr, page, *HARMLESS[:4], FORCE_PUSH)
    expect(page.get_by_role("link", name="Go to Tier C")).to_be_visible()
    for width in (320, 390, 800):
        page.set_viewport_size({"width": width, "height": 700})
        covered = page.evaluate("""() => {
            const covered = new Set();
            for (let y = 0; y < document.body.scrollHeight; y += 20) {
                scrollTo(0, y);
                const link = document.getElementById("high-risk").getBoundingClientRect();
                for (const other of document.querySelectorAll("h1, button")) {
                    const { left, right, top, bottom } = other.getBoundingClientRect();
                    const across = left < link.right && link.left < right;
                    const along = top < link.bottom && link.top < bottom;
                    if (across && along) covered.add(other.innerText);
                }
            }
            return [...covered];
        }""")
        assert covered == [], width
