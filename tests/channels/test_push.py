"""The channels' contract on Web Push, which takes taps and no text, and what is its own."""

import sqlite3
from contextlib import closing

import pytest

from events.options import ALWAYS, SESSION
from pagr.gateway.channels.push.panel import MAX_PHONES
from pagr.gateway.conversation.buttons import button_key, button_token
from pagr.gateway.store.database import Store
from tools.drivers.dashboard_client import words
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until
from tools.fakes.fake_push import HOSTS


@pytest.fixture
def pagr(scratch, network):
    with RunningPagr(scratch) as running:
        yield running


@pytest.fixture
def chat(open_chat, network):
    return open_chat("push", network).link()


@pytest.fixture
def tablet(pagr, chat, open_chat, network):
    """A second one, on another service, added from the page alone."""
    other = open_chat("push", network, "iPad", HOSTS[1]).phone
    other.route(other.url)
    other.sign_in(pagr.sign_in_link())
    other.turn_on()
    for each in (other, chat.phone):
        each.wait_for("Notifications are on for iPad.")
    return other


def ask(chat, command):
    before = len(chat.phone.received())
    hook = chat.pagr.agent.ask(command)
    return hook, chat.phone.wait_for(f"Claude Code\n{command[:20]}", after=before, patience=60)


def test_a_button_works_once_and_only_for_its_own_request(pagr, chat, phone):
    first, one = ask(chat, "pnpm add one")
    second, two = ask(chat, "pnpm add two")
    assert one.text.startswith("Wants to run · checkout-api · Claude Code\npnpm add one\nWhy: ")
    assert list(one.buttons) == ["Allow", "Deny"] and "Reply" not in one.text
    headers = phone.subscription.pushes[-1].headers
    assert headers["Urgency"] == "high" and 0 < int(headers["TTL"]) < 3600

    claim = two.buttons["Allow"].rpartition(".")[0]
    for forged in (f"{claim}.{one.buttons['Allow'].rpartition('.')[2]}", claim, "", "é"):
        assert phone.send_token(two, forged).status_code == 409
    no_token = phone.browser.post("/channels/push/press", csrf="", token=two.buttons["Allow"])
    assert no_token.status_code == 403

    phone.press(one, "Allow")
    assert first.behavior() == "allow"
    assert not chat.edited(one, "✅ Approved · checkout-api").buttons
    assert phone.contents(one)[-1]["silent"]
    for token in one.buttons.values():
        late = phone.send_token(one, token).json()
        assert late["title"].startswith("Nothing was done") and "Approved." in late["body"]
    assert second.is_waiting

    phone.press(two, "Deny")
    assert second.behavior() == "deny"
    assert pagr.endings() == [("allowed", "dashboard"), ("denied", "dashboard")]


def test_what_cannot_be_read_at_a_glance_and_tier_c_are_allowed_only_on_the_page(pagr, chat, phone):
    with closing(Store.open(pagr.home.database)) as store:
        key = button_key(store.owner.key_for, "push")
    long, lines = f"pnpm add {'a' * 32}", "pnpm add zod left-pad\ngit push"
    for command in ("vercel --prod", long, lines, f"pnpm add zod left-pad {'語' * 1400}"):
        hook, prompt = ask(chat, command)
        assert list(prompt.buttons) == ["Deny"]
        for option in ("allow", ALWAYS.id, SESSION.id):  # With a genuine seal, too.
            refused = phone.send_token(prompt, button_token(key, prompt.ref, option))
            assert refused.json() == {"refusal": "this must be answered on its page"}
        assert hook.is_waiting
        page = phone.browser.read(phone.contents(prompt)[0]["page"])
        assert "Allow this?" in page and " ".join(command.split()) in page
        phone.browser.post("/answer", approval=prompt.ref, decision="allow")
        assert hook.behavior() == "allow"
        chat.edited(prompt, "✅ Approved · ")


def test_a_question_and_a_plan_open_their_page(pagr, chat, phone):
    pagr.scratch.pagr("away")
    pagr.agent.entrypoint = "cli"
    options = [{"label": label, "description": ""} for label in ("SQLite", "Postgres")]
    question = {"question": "Which store?", "header": "Store", "options": options}
    for tool, given, title, said in (
        ("AskUserQuestion", {"questions": [question]}, "Has a question", "Postgres"),
        ("ExitPlanMode", {"plan": "Drop the table"}, "Has a plan", "Drop the table"),
    ):
        hook = pagr.agent.event("PermissionRequest", tool_name=tool, tool_input=given)
        prompt = phone.wait_for(title)
        assert not prompt.buttons and prompt.text.endswith("Tap to open it.")
        assert said in phone.browser.read(phone.contents(prompt)[0]["page"])
        hook.process.terminate()
        assert title not in chat.edited(prompt, "checkout-api").text


def test_every_phone_is_told_and_one_that_fails_holds_back_no_other(pagr, chat, phone, tablet):
    tablet.subscription.status = 503
    hook, prompt = ask(chat, "pnpm add zod")
    assert "did not reach iPad" in wait_until(chat.problem, "the problem to show")
    tablet.subscription.status = 201
    tablet.press(tablet.wait_for("pnpm add zod"), "Allow")
    assert hook.behavior() == "allow"
    chat.edited(prompt, "✅ Approved · ")
    assert sum(bool(content["buttons"]) for content in phone.contents(prompt)) == 1
    assert chat.problem() is None

    hook, prompt = ask(chat, "pnpm add later")
    copy = tablet.wait_for("pnpm add later")
    phone.browser.post("/channels/push/remove", id=tablet.id)
    assert tablet.send_token(copy, copy.buttons["Allow"]).status_code == 409
    assert hook.is_waiting and "iPad Added" not in phone.browser.read("/channels")
    page = phone.browser.post("/channels/push/remove", id=phone.id)
    assert "No channel is linked" in words(page)


def test_a_busy_service_and_a_killed_gateway_lose_no_prompt(pagr, chat, phone):
    phone.subscription.status = 429
    hook = pagr.agent.ask("pnpm add zod")
    wait_until(lambda: phone.subscription.refused > 1, "a second try")
    assert "HTTP 429" in chat.problem()
    pagr.kill("gateway")
    phone.subscription.status = 201
    pagr.up()
    prompt = phone.wait_for("pnpm add zod")
    phone.browser.http.base_url = pagr.sign_in_link().partition("/sign-in")[0]
    phone.press(prompt, "Allow")
    assert hook.behavior() == "allow"

    for status, said in ((403, "signature"), (413, "HTTP 413"), (307, "HTTP 307")):
        phone.subscription.status = status
        failed = pagr.scratch.pagr("channel", "test", "push", expect=1)
        assert said in failed.stderr and phone.secret not in failed.stderr
    phone.subscription.status = 201
    pagr.scratch.pagr("channel", "test", "push")
    phone.wait_for("This is a test")
    assert not any(phone.secret in log.read_text() for log in pagr.home.diagnostics.iterdir())


def test_a_410_drops_the_subscription_and_shows_until_it_is_renewed(pagr, chat, phone, tablet):
    dead = phone.subscription
    dead.status = 410
    hook = pagr.agent.ask("pnpm add zod")
    tablet.wait_for("pnpm add zod")
    wait_until(chat.problem, "the problem to show")
    pagr.scratch.pagr("channel", "test", "push")

    said = "Pixel gets no notifications, because its push service has dropped it"
    status = pagr.scratch.pagr("status", expect=None)
    assert f"push: {said}" in " ".join((status.stdout + status.stderr).split())
    assert said in pagr.scratch.json_lines("channel", "list")[0][0]["problem"]
    assert said in phone.browser.read("/channels")
    assert dead.refused == 1

    tablet.subscription.status = 404
    assert "no notifications" in pagr.scratch.pagr("channel", "test", "push", expect=1).stderr
    later = pagr.agent.ask("pnpm add later")
    pagr.pending(2)
    phone.turn_on()
    phone.press(phone.wait_for("pnpm add later"), "Allow")
    assert later.behavior() == "allow" and hook.is_waiting
    phone.browser.post("/channels/push/remove", id=tablet.id)
    wait_until(lambda: chat.problem() is None, "the problem to go")

    pagr.scratch.pagr("channel", "remove", "push")
    with closing(sqlite3.connect(pagr.home.database)) as db:
        assert db.execute("SELECT * FROM subscriptions").fetchall() == []


def test_a_phone_that_signs_in_again_keeps_its_notifications(pagr, chat, phone):
    _, earlier = ask(chat, "pnpm add one")
    phone.browser.get(pagr.sign_in_link())
    assert phone.send_token(earlier, earlier.buttons["Allow"]).status_code == 403
    hook, prompt = ask(chat, "pnpm add two")
    phone.press(prompt, "Allow")
    assert hook.behavior() == "allow" and chat.problem() is None


@pytest.mark.parametrize("way", ["sign out", "new password"])
def test_a_phone_whose_sign_in_ends_is_told_so_and_then_nothing(pagr, chat, phone, way):
    hook, prompt = ask(chat, "pnpm add zod")
    if way == "sign out":
        phone.browser.post("/sign-out")
    else:
        pagr.scratch.pagr("password", "--stdin", stdin="correct horse")
        pagr.scratch.pagr("password", "--stdin", stdin="correct horse\nbattery staple")

    assert phone.send_token(prompt, prompt.buttons["Allow"]).headers["location"] == "/sign-in"
    phone.wait_for("notifications have stopped")
    assert "sign-in has ended" in pagr.scratch.pagr("channel", "test", expect=1).stderr
    assert hook.is_waiting and phone.contents()[-1]["tag"] == "stopped"


def test_what_cannot_work_is_refused_with_its_fix(pagr, open_chat, network):
    assert "pagr expose" in pagr.scratch.pagr("channel", "add", "push", expect=None).stderr
    phone = open_chat("push", network).phone
    phone.sign_in(pagr.sign_in_link())
    for changed, said in (
        ({"endpoint": f"{phone.url}/send"}, "not one that Pagr posts to"),
        ({"p256dh": "B" + "A" * 86}, "cannot be used"),
        ({"auth": "é"}, "cannot be used"),
        ({"id": ""}, "cannot be used"),
    ):
        refused = phone.turn_on(**changed)
        assert refused.status_code == 400 and said in words(refused)
    assert pagr.scratch.json_lines("channel", "list") == [[]] and network.asked == []

    assert "A phone needs an https address: run pagr expose" in phone.browser.read("/channels")

    phone.route(phone.url)
    for number in range(MAX_PHONES + 1):
        phone.sign_in(pagr.sign_in_link())
        page = words(phone.turn_on(id=f"{number:08}"))
    assert f"at most {MAX_PHONES} phones" in page and page.count("Pixel") == MAX_PHONES


def test_a_phone_is_added_at_the_public_address_and_told_when_that_changes(
    pagr, open_chat, network
):
    phone = open_chat("push", network).phone
    phone.route(phone.url)
    pagr.set("public-url", "https://pagr.test")
    with phone.adding(pagr) as link:
        assert link.startswith("https://pagr.test/sign-in/")
        local = pagr.sign_in_link().partition("/sign-in")[0]
        phone.sign_in(link.replace("https://pagr.test", local))
        # As a proxy before the gateway would pass it on.
        browser, [(name, value)] = phone.browser, phone.browser.http.cookies.items()
        browser.origin, browser.http.follow_redirects = "https://pagr.test", False
        browser.http.headers.update({"Host": "pagr.test", "Cookie": f"__Host-{name}={value}"})
        phone.turn_on()
    phone.wait_for("Notifications are on")

    pagr.set("public-url", "https://other.test")
    assert "address has changed" in phone.wait_for("notifications have stopped").text


def test_status_does_not_take_this_computers_browser_for_a_phone(pagr, chat):
    shown = pagr.scratch.pagr("status")
    said = shown.stdout + shown.stderr
    assert "push reaches only a browser on this computer" in said
    assert "No phone is linked" in said and "push is linked" not in said
