"""The real release on one side of each socket, and today's code on the other."""

import json
from types import SimpleNamespace

import pytest

from tools.drivers.scratch import PAGR, wait_until
from tools.fakes.fake_telegram import FakeTelegram
from tools.release.installing import Environment
from tools.release.machine import Machine, hook_input, relocated, reply


@pytest.fixture(scope="module", params=["released bridge", "released gateway"])
def pair(request, tmp_path_factory, released_build):
    """A laptop that is paired with a server of the other version."""
    root = tmp_path_factory.mktemp("m").resolve()
    programs = [Environment(root / "venv", released_build).pagr, PAGR]
    if request.param == "released gateway":
        programs.reverse()
    with (
        FakeTelegram() as telegram,
        Machine(root / "laptop", programs[0]) as laptop,
        Machine(root / "server", programs[1]) as server,
    ):
        dashboard = server.serve()
        server.link(telegram)
        laptop.connect(dashboard.origin, dashboard, "laptop")
        repo = laptop.repository()
        laptop.pagr("up", "--yes", cwd=repo)
        yield SimpleNamespace(
            has_new_gateway=programs[1] == PAGR,
            laptop=laptop,
            server=server,
            telegram=telegram,
            dashboard=dashboard,
            repo=repo,
        )
        assert telegram.violations == []


def test_a_text_allows_and_denies_and_the_receipt_arrives(pair):
    laptop, telegram = pair.laptop, pair.telegram
    allowed = laptop.ask(pair.repo, "pnpm add zod")
    reply(telegram, "pnpm add zod", "yes")
    assert allowed.behavior() == "allow"
    denied = laptop.ask(pair.repo, "git push --force")
    reply(telegram, "git push --force", "no, open a pull request")
    decision = denied.decision()
    assert decision["behavior"] == "deny" and "open a pull request" in decision["message"]

    failure = hook_input("PostToolUseFailure", pair.repo, "pnpm add zod", error="Exit code 7")
    laptop.run_hook(laptop.hook_command("claude"), pair.repo, failure).output()

    wait_until(lambda: "exit code 7" in pair.dashboard.read("/history"), "the receipt")


def test_verify_does_not_claim_a_head_that_the_gateway_cannot_have(pair):
    checked = pair.laptop.printed("log", "verify")
    assert checked["intact"]
    if not pair.has_new_gateway:
        assert checked["gateway"]["state"] == "too_old"


def test_always_adds_no_rule_and_the_request_still_waits(pair):
    before = len(pair.telegram.sent)
    hook = pair.laptop.ask(pair.repo, "uv run pytest")
    reply(pair.telegram, "uv run pytest", "always")
    pair.telegram.wait_for("no rule to offer" if pair.has_new_gateway else "not a clear", before)
    reply(pair.telegram, "uv run pytest", "yes")
    assert hook.behavior() == "allow"
    assert not (pair.laptop.state / "rules.toml").exists()


def test_a_setting_reaches_the_bridge(pair):
    if pair.has_new_gateway:  # The released bridge would refuse settings that named this.
        pair.server.pagr("settings", "set", "guard-every-mode", "on")
    pair.server.pagr("settings", "set", "smart-approvals", "on")

    assert pair.laptop.ask(pair.repo, "git status").behavior() == "allow"
    wait_until(lambda: "by smart approvals" in pair.dashboard.read("/history"), "its report")


def test_a_timeout_of_twelve_hours_is_an_hour_to_a_released_bridge(pair):
    def stored():
        return json.loads((pair.laptop.state / "policy.json").read_bytes())

    hours = 12 if pair.has_new_gateway else 1  # The most that each gateway takes.
    pair.server.pagr("settings", "set", "approval-timeout", str(hours * 3600))
    if pair.has_new_gateway:
        pair.server.pagr("settings", "set", "send-questions", "on")
    wait_until(lambda: stored()["approvalTimeoutSeconds"] == 3600, "the bridge to take it")
    pair.server.pagr("settings", "set", "smart-approvals", "off")
    wait_until(lambda: not stored()["smartApprovalsTierA"], "a later setting to arrive too")

    hook = pair.laptop.ask(pair.repo, "pnpm add luxon")
    reply(pair.telegram, "pnpm add luxon", "yes")
    assert hook.behavior() == "allow"


def test_removing_a_project_denies_what_waits_there(pair):
    laptop, site = pair.laptop, pair.laptop.repository("brochure")
    project = laptop.printed("project", "add", str(site))["projectId"]
    hook = laptop.ask(site, "pnpm add astro")
    pair.telegram.wait_for("pnpm add astro")
    device = json.loads((laptop.state / "config.json").read_bytes())["deviceId"]

    pair.dashboard.post("/projects/remove", device=device, project=project).raise_for_status()

    assert hook.behavior() == "deny"
    assert project not in (laptop.state / "projects.json").read_text()
    wait_until(lambda: "brochure" not in pair.dashboard.read("/projects"), "the gateway to know")
    wait_until(lambda: "pnpm add astro" in pair.dashboard.read("/history"), "the request's end")


def test_a_run_is_started_instructed_and_stopped(pair):
    for text, answer in (
        ("start claude on checkout-api: say All done.", "finished: All done."),
        ("tell checkout-api: hold", "has your message"),
        ("stop checkout-api", "was stopped"),
    ):
        pair.telegram.say(text)
        pair.telegram.wait_for(answer)
    assert [turn["status"] for turn in pair.laptop.json_lines("replay", "--runs")] == [
        "completed",
        "stopped",
    ]


def test_the_other_versions_hook_is_answered_even_across_a_crash(pair):
    laptop, server, telegram = pair.laptop, pair.server, pair.telegram
    server.pagr("hook", "install")

    def ask(agent, command):
        theirs = server.hook_command(agent)
        aimed = [relocated(word, {theirs[-2]: laptop.hook_command(agent)[-2]}) for word in theirs]
        hook = laptop.run_hook(
            aimed, pair.repo, hook_input("PermissionRequest", pair.repo, command)
        )
        telegram.wait_for(command)
        return hook

    denied = ask("codex", "cargo add serde")
    reply(telegram, "cargo add serde", "no")
    assert denied.behavior() == "deny"
    allowed = ask("claude", "pip install rich")
    laptop.kill("bridge")
    laptop.pagr("up", "--yes", cwd=pair.repo)
    reply(telegram, "pip install rich", "yes")
    assert allowed.behavior() == "allow"
