"""The real dashboard, over HTTP."""

import json

import httpx
import pytest

from tools.drivers.dashboard_client import Dashboard, words
from tools.drivers.scratch import wait_until

PAGES = ["/", "/history", "/rules", "/runs", "/projects", "/devices", "/channels", "/settings"]
PASSWORD = "correct horse"


def shown(pagr, dashboard, command):
    hook = pagr.agent.ask(command)
    approval_id = pagr.pending()[0]["approvalId"]
    wait_until(lambda: approval_id in dashboard.get("/").text, "the request to be shown")
    return hook, approval_id


def policy(pagr):
    return json.loads(pagr.home.policy.read_bytes())


def test_up_prints_a_link_that_works_once(pagr):
    link = pagr.up().stdout.split("Dashboard: ")[1].split()[0]
    assert httpx.head(link).status_code == 410
    first, second = Dashboard(link), Dashboard(link)
    assert "Nothing is waiting" in words(first.first_page)
    assert second.first_page.status_code == 410
    assert second.get("/").url.path == "/sign-in"
    cookie = first.first_page.history[0].headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie
    (session,) = first.http.cookies.values()
    stored = b"".join(path.read_bytes() for path in pagr.home.root.glob("gateway.db*"))
    assert session.encode() not in stored


def test_nothing_is_seen_or_done_without_signing_in(pagr, dashboard):
    hook, approval_id = shown(pagr, dashboard, "pnpm add zod")
    stranger = Dashboard(dashboard.origin)
    for path in [*PAGES, "/events", "/confirm"]:
        assert stranger.get(path).url.path == "/sign-in"
    for path in ("/answer", "/settings", "/devices/pair", "/settings/password", "/passkeys/create"):
        assert stranger.post(path, approval=approval_id, decision="allow").url.path == "/sign-in"
    dashboard.post("/sign-out")
    assert dashboard.post("/answer", approval=approval_id, decision="allow").url.path == "/sign-in"
    assert hook.is_waiting


def test_another_site_can_do_nothing_with_the_cookie(pagr, dashboard):
    hook, approval_id = shown(pagr, dashboard, "pnpm add zod")
    form = {"approval": approval_id, "decision": "allow", "csrf": dashboard.csrf}
    post = dashboard.http.post
    assert post("/answer", data=form | {"csrf": ""}).status_code == 403
    assert post("/answer", data=form | {"csrf": "é"}).status_code == 403
    for origin in ("http://127.0.0.1:1", "null", "https://example.com"):
        assert post("/answer", data=form, headers={"Origin": origin}).status_code == 403
    assert post("/answer", data=form, headers={"Host": "rebound.example"}).status_code == 421
    assert post("/answer", content=b"x" * 100_000).status_code == 413
    assert hook.is_waiting
    for path in [*PAGES, "/missing", "/static/pagr.js"]:
        rules = dashboard.get(path).headers["content-security-policy"]
        assert "default-src 'none'" in rules and "unsafe" not in rules


@pytest.mark.parametrize(
    ("command", "decision"), [("pnpm test", "allow"), ("vercel --prod", "allow"), ("rm a", "deny")]
)
def test_an_answer_counts_once(pagr, dashboard, command, decision):
    hook, approval_id = shown(pagr, dashboard, command)
    dashboard.post("/answer", approval=approval_id, decision=decision)
    assert hook.behavior() == decision
    dashboard.post("/answer", approval=approval_id, decision="deny")
    assert [event["by"] for event in pagr.events("approval.decided")] == ["dashboard"]
    wait_until(lambda: "in the dashboard" in dashboard.read("/history"), "its history")


def test_an_agents_words_stay_text_and_the_risky_part_is_marked(pagr, dashboard):
    shown(pagr, dashboard, "echo '</code><script>{{ 7*7 }}</script>' && sudo reboot")
    html = dashboard.get("/").text
    assert "&lt;script&gt;{{ 7*7 }}" in html and "<mark>sudo reboot</mark>" in html


def test_settings_reach_the_bridge_and_bad_ones_are_explained(pagr, dashboard):
    assert "Saved." in words(dashboard.post("/settings", name="approval-timeout", value="90"))
    for name, value, cause in [
        ("approval-timeout", "5", "from 30 to 43200"),
        ("public-url", "http://pagr.example.com", "would show your password"),
        ("public-url", "https://pagr.example.com/path", "with no path"),
        ("high-risk-by-text", "off", "needs a password or a passkey"),
        ("<b>", "on", "no setting"),
    ]:
        refused = dashboard.post("/settings", name=name, value=value)
        assert (refused.status_code, cause in words(refused)) == (400, True)
    assert (policy(pagr)["approvalTimeoutSeconds"], policy(pagr)["highRiskByText"]) == (90, True)


def test_a_link_is_not_re_authentication(pagr, dashboard):
    dashboard.post("/settings/password", new=PASSWORD)
    dashboard.post("/settings", name="high-risk-by-text", value="off")
    other = Dashboard(pagr.sign_in_link())
    for path, form in [
        ("/settings", {"name": "high-risk-by-text", "value": "on"}),
        ("/settings", {"name": "public-url", "value": "https://example.com"}),
        ("/settings/password", {"new": "a stolen session"}),
        ("/passkeys/create", {}),
    ]:
        assert other.post(path, **form).url.path == "/confirm"
    assert other.post("/confirm", password="wrong").status_code == 400
    assert not policy(pagr)["highRiskByText"]

    other.post("/confirm", password=PASSWORD)
    other.post("/settings", name="high-risk-by-text", value="on")
    other.post("/settings/password", new="another password")
    assert policy(pagr)["highRiskByText"]
    assert (dashboard.get("/").url.path, other.get("/").url.path) == ("/sign-in", "/")


def test_the_command_line_asks_for_the_password_too(pagr):
    run, turn_on = pagr.scratch.pagr, ("settings", "set", "high-risk-by-text", "on")
    run("settings", "set", "high-risk-by-text", "off", expect=5)
    assert "too short" in run("password", "--stdin", stdin="short\n", expect=2).stderr
    run("password", "--stdin", stdin="café horse\r\n")
    assert "loopback" in run("settings", "set", "high-risk-by-text", "off").stderr
    run(*turn_on, expect=5)
    run(*turn_on, "--stdin", stdin="wrong\n", expect=5)
    run("password", "--stdin", stdin="a new password\n", expect=5)
    assert not policy(pagr)["highRiskByText"]
    run("password", "--stdin", stdin="cafe\u0301 horse\na new password\n")
    run(*turn_on, "--stdin", stdin="a new password")
    assert policy(pagr)["highRiskByText"]


def test_guessing_is_slowed_even_across_a_restart(pagr, dashboard):
    pagr.scratch.pagr("password", "--stdin", stdin=PASSWORD)
    assert Dashboard(dashboard.origin).post("/sign-in", password=PASSWORD).url.path == "/"
    guesser = Dashboard(dashboard.origin)
    codes = [guesser.post("/sign-in", password=f"guess {n}").status_code for n in range(6)]
    assert codes == [400] * 5 + [429]
    assert guesser.post("/sign-in", passkey='{"id": []}').status_code == 400
    pagr.kill("gateway")
    pagr.up()
    origin = Dashboard(pagr.sign_in_link()).origin
    assert Dashboard(origin).post("/sign-in", password=PASSWORD).status_code == 429


def test_removing_a_project_denies_what_waits(pagr, dashboard):
    hook, _ = shown(pagr, dashboard, "pnpm add zod")
    (project_id,) = json.loads(pagr.home.projects.read_bytes())
    device_id = json.loads(pagr.home.config.read_bytes())["deviceId"]
    page = dashboard.post("/projects/remove", device=device_id, project=project_id)
    assert "No projects yet" in words(page)
    assert (hook.behavior(), json.loads(pagr.home.projects.read_bytes())) == ("deny", {})


def test_a_channel_can_be_tested_and_removed(pagr, telegram, dashboard):
    dashboard.post("/channels/test", kind="telegram")
    telegram.wait_for("This is a test")
    assert "No channel is linked" in words(dashboard.post("/channels/remove", kind="telegram"))
