"""Forms without scripts: a repeat gets the first result, and no page is a dead end."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.integration.test_dashboard import PASSWORD, policy, shown
from tests.integration.test_dashboard_rules import page_with
from tools.drivers.dashboard_client import Dashboard, words

PUBLIC = "https://pagr.example.com"


def test_a_second_tap_on_set_password_keeps_the_browser_signed_in(dashboard):
    dashboard.get("/settings")
    form = {"csrf": dashboard.csrf, "once": "1", "new": PASSWORD}
    old_cookie = dict(dashboard.http.cookies)

    def tap(cookies):
        return httpx.post(f"{dashboard.origin}/settings/password", data=form, cookies=cookies)

    with ThreadPoolExecutor() as taps:
        first, second = taps.map(tap, [old_cookie] * 2)
    third = tap(dict(first.cookies))

    assert {each.headers["location"] for each in (first, second, third)} == {
        "/settings?done=password"
    }
    assert dict(first.cookies) == dict(second.cookies) != old_cookie
    assert httpx.get(dashboard.origin, cookies=dict(second.cookies)).status_code == 200
    stranger = tap({})
    assert stranger.headers["location"] == "/sign-in" and stranger.cookies != first.cookies


def test_a_second_tap_on_allow_is_told_what_the_first_was(pagr, dashboard):
    hook, approval_id = shown(pagr, dashboard, "pnpm add zod")
    form = {"approval": approval_id, "decision": "allow", "once": "1"}

    for _ in range(2):
        assert "Nothing was done" not in words(dashboard.post("/answer", **form))

    assert hook.behavior() == "allow"
    assert "Nothing was done" in words(dashboard.post("/answer", **form | {"decision": "deny"}))


def test_a_refused_value_is_shown_again_and_every_address_can_be_reopened(dashboard):
    refused = dashboard.post("/settings", name="public-url", value=f"{PUBLIC}/<path>")
    assert f'value="{PUBLIC}/&lt;path&gt;"' in refused.text
    assert 'value="AAAA-2222"' in dashboard.post("/devices/pair", code="AAAA-2222").text
    for posted, page in [
        ("/devices/pair", "/devices"),
        ("/settings/passkey/remove", "/settings"),
        ("/channels/push/remove", "/channels"),
        ("/answer?result=forgotten", "/"),
    ]:
        reopened = dashboard.get(posted)
        assert (reopened.status_code, reopened.url.path) == (200, page)
    assert dashboard.get("/devices/missing").status_code == 404


def test_a_change_waits_for_the_password_and_is_made_only_from_its_own_page(pagr, dashboard):
    dashboard.post("/settings/password", new=PASSWORD)
    dashboard.post("/settings", name="high-risk-by-text", value="off")
    asking = dashboard.post("/settings", name="high-risk-by-text", value="on")
    assert "“Approve high-risk actions by text” becomes: on" in words(asking)

    other = Dashboard(pagr.sign_in_link())
    assert "has not been made" in words(other.post(str(asking.url), password=PASSWORD))
    assert dashboard.post(str(asking.url), password="wrong").status_code == 400
    assert not policy(pagr)["highRiskByText"]

    assert "Saved." in words(dashboard.post(str(asking.url), password=PASSWORD))
    assert policy(pagr)["highRiskByText"]


def test_the_address_in_use_outlasts_its_change_and_says_so(pagr, dashboard):
    pagr.set("public-url", PUBLIC)
    there = {"Host": "pagr.example.com"}
    path = pagr.sign_in_link().removeprefix(dashboard.origin)
    with httpx.Client(base_url=dashboard.origin, headers=there, trust_env=False) as phone:
        phone.headers["Cookie"] = phone.get(path).headers["set-cookie"].partition(";")[0]
        csrf = re.search(r'name="csrf" value="(\w+)"', phone.get("/settings").text)[1]

        def move(address):
            form = {"csrf": csrf, "name": "public-url", "value": address}
            return words(phone.post("/settings", data=form, follow_redirects=True))

        assert "has moved to https://typo.example.com" in move("https://typo.example.com")
        assert "has moved" not in move(PUBLIC)
        assert phone.get("/", headers={"Host": "typo.example.com"}).status_code == 421


def test_signing_out_at_localhost_signs_the_same_browser_out_at_its_number(pagr, dashboard):
    neighbour = Dashboard(pagr.sign_in_link())
    named = Dashboard(pagr.sign_in_link().replace("127.0.0.1", "localhost"))
    elsewhere = Dashboard(dashboard.origin)
    elsewhere.http.headers["User-Agent"] = "another browser"
    elsewhere.get(pagr.sign_in_link())

    neighbour.post("/sign-out")
    assert dashboard.get("/").url.path == "/" and named.get("/").url.path == "/sign-in"

    named = Dashboard(pagr.sign_in_link().replace("127.0.0.1", "localhost"))
    named.post("/sign-out")
    assert dashboard.get("/").url.path == "/sign-in" and elsewhere.get("/").url.path == "/"


def test_a_tier_c_request_is_listed_behind_a_hundred_others(pagr, dashboard):
    for number in range(101):
        pagr.agent.ask(f"cat file{number}")
    pagr.pending(101)
    pagr.agent.ask("git push --force origin main")
    pagr.pending(102)

    listed = page_with(dashboard, "/", "git push --force")

    assert "cat file" in listed and listed.count("Wants to run") == 100


def test_static_files_can_be_kept_and_pages_cannot(dashboard):
    page = dashboard.get("/")
    script = re.search(r'src="(\S+/pagr.js)"', page.text)[1]
    assert "immutable" in dashboard.get(script).headers["cache-control"]
    assert page.headers["cache-control"] == "no-store"
