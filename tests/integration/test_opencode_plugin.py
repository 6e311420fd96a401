"""The installed plugin, hook and bridge, with a test in OpenCode's place."""

import pytest

from tests.integration.test_rules_by_text import exchange, write_rules
from tools.drivers.doctor_report import DoctorReport
from tools.drivers.scratch import wait_until
from tools.fakes.fake_opencode import NODE, PATIENCE, PLUGIN, SESSION, FakeOpenCode

pytestmark = pytest.mark.skipif(NODE is None, reason="Node is not installed")

DIFF = "Index: ci.yml\n=====\n--- ci.yml\n+++ ci.yml\n@@ -1,1 +1,2 @@\n-old\n+zebra\n+crossing\n"


@pytest.fixture(autouse=True)
def present(scratch):
    """Before `pagr up`, which then installs the plugin."""
    (scratch.home / ".config/opencode").mkdir(parents=True)


@pytest.fixture
def opencode(pagr, telegram):
    pagr.scratch.pagr("away")
    with FakeOpenCode(pagr.scratch, pagr.repo) as fake:
        yield fake


def reply(telegram, words, text):
    telegram.say(text, reply_to=telegram.wait_for(words, patience=PATIENCE)["message_id"])


def await_edit(telegram, *words):
    def is_shown():
        return any(all(one in edit["text"] for one in words) for edit in telegram.edits)

    wait_until(is_shown, f"an edit with {words}", PATIENCE)


def test_an_answer_counts_only_if_opencode_took_it(pagr, telegram, opencode):
    opencode.ask_to_run("won", "pnpm add zod")
    reply(telegram, "zod", "always")
    assert opencode.take("won") == {"reply": "once"}
    opencode.end("won", metadata={"exit": 3})
    await_edit(telegram, "zod", "It ran and failed with exit code 3.")

    # The terminal gave the same answer a moment sooner, so only the 404 tells them apart.
    opencode.ask_to_run("late", "pip install flask")
    reply(telegram, "flask", "yes")
    post = opencode.post("late")
    opencode.replied("late", "once")
    opencode.respond(post, ok=False)
    await_edit(telegram, "flask", "Allowed in the terminal")

    # The phone's yes is on its way when a no in the terminal, to another request, rejects both.
    opencode.ask_to_run("swept", "cargo add serde")
    telegram.wait_for("serde")
    opencode.ask_to_run("refused", "gem install rails")
    telegram.wait_for("rails")
    reply(telegram, "serde", "yes")
    post = opencode.post("swept")
    opencode.replied("refused", "reject")
    opencode.replied("swept", "reject")
    opencode.respond(post, ok=False)
    opencode.end("swept", "error", error="The user rejected permission to use this tool call.")
    await_edit(telegram, "serde", "🚫 Not run: the agent dropped it")
    await_edit(telegram, "rails", "Refused in the terminal")

    opencode.ask_to_run("aborted", "go get cobra")
    telegram.wait_for("cobra")
    opencode.end("aborted", "error", error="Tool execution aborted", metadata={"interrupted": True})
    await_edit(telegram, "cobra", "Answered or dismissed in the terminal")

    rows = pagr.scratch.json_lines("replay")
    assert [(row["outcome"], row["decidedBy"], row["delivered"]) for row in rows] == [
        ("allowed", "text", True),
        ("allowed", "terminal", False),
        ("allowed", "text", False),
        ("denied", "terminal", False),
        ("canceled", "terminal", False),
    ]
    assert len(pagr.events("approval.ran")) == 1
    story = pagr.scratch.pagr("replay", rows[2]["approvalId"]).stdout
    assert "another of its requests was refused" in story


def test_the_guard_and_the_rules_hold_with_no_dialog(pagr, telegram, opencode):
    assert opencode.error_of(opencode.begin("b", "bash", command="pnpm add zod")) is None
    assert pagr.events("approval") == []

    held = opencode.begin("c", "read", filePath=".env")
    notice = opencode.post("show-toast")["body"]["message"]
    assert ".env" in notice and "Tier C" in notice and "pagr dashboard" in notice
    reply(telegram, ".env", "no, use the example")
    assert "use the example" in opencode.error_of(held)

    write_rules(pagr, '[everywhere]\nask = ["git status"]\ndeny = ["terraform"]\n')
    pagr.set("guard-auto-mode", "off")
    denied = opencode.begin("d", "bash", command="terraform plan")
    assert "rule in Pagr denies this" in opencode.error_of(denied)
    assert opencode.error_of(opencode.begin("e", "read", filePath=".env")) is None

    held = opencode.begin("f", "bash", command="git status")
    reply(telegram, "git status", "yes")
    assert opencode.error_of(held) is None
    opencode.ask("own", "f", "bash", command="git status")
    assert opencode.take("own") == {"reply": "once"}
    assert pagr.endings() == [("denied", "text"), ("denied", "rule"), ("allowed", "text")]

    # The yes was for that call's own dialogs, and for no other kind.
    opencode.ask("other", "f", "deploy")
    telegram.wait_for("deploy")
    held = opencode.begin("g", "bash", command="git status --short")
    telegram.wait_for("--short")
    pagr.scratch.pagr("down")
    assert "Pagr was stopped" in opencode.error_of(held)
    assert opencode.take("other")["reply"] == "reject"


def test_an_edit_has_counts_and_a_diff_and_outlives_a_restart(pagr, telegram, opencode):
    pagr.scratch.pagr("diffs", "enable")
    path = str(pagr.repo / "ci.yml")
    change = {"filePath": path, "oldString": "old", "newString": "zebra\ncrossing"}
    assert opencode.error_of(opencode.begin("a", "edit", **change)) is None
    write_rules(pagr, '[everywhere]\nask = ["*.yml"]\n')  # Or Tier A would not be texted.
    opencode.ask("a", "a", "edit", filepath=path, diff=DIFF)
    prompt = telegram.wait_for("ci.yml")["text"]
    assert "+2" in prompt and "zebra" not in prompt
    assert "+zebra" in exchange(telegram, "diff", "The change in #1")

    pagr.kill("bridge")
    pagr.up()
    reply(telegram, "ci.yml", "yes")
    assert opencode.take("a") == {"reply": "once"}
    await_edit(telegram, "ci.yml", "✅ Approved.")

    pagr.kill("bridge")
    pagr.up()
    opencode.end("a")
    await_edit(telegram, "ci.yml", "It ran and succeeded.")
    assert len(pagr.events("approval.requested")) == 1


def test_a_finished_turn_goes_on_only_from_where_it_ended(pagr, telegram, opencode):
    opencode.event("session.created", info={"id": "ses_child", "parentID": SESSION})
    opencode.turn("A subagent's words", "ses_child")
    opencode.turn("Half a sentence", error={"name": "MessageAbortedError"})
    opencode.turn("Shall I open a PR?")
    reply(telegram, "Shall I open a PR?", "open it")
    assert not any("subagent's" in one["text"] or "Half" in one["text"] for one in telegram.sent)
    post = opencode.post(f"/session/{SESSION}/prompt_async")
    assert post["body"] == {
        "agent": "plan",
        "model": {"providerID": "s", "modelID": "m"},
        "variant": "high",
        "parts": [{"type": "text", "text": "open it"}],
    }
    opencode.respond(post)

    opencode.turn("It is open.")
    telegram.wait_for("It is open.")
    undone = {"id": SESSION, "revert": {"messageID": "msg_1"}}
    opencode.error_of(opencode.event("session.updated", info=undone))
    exchange(telegram, "tell opencode on checkout-api: merge it", "has moved on")
    assert len(opencode.posts("prompt_async")) == 1


def test_a_rule_for_one_session_ends_when_opencode_is_killed(pagr, telegram, opencode):
    opencode.turn("Ready.")
    # A message can only arrive by the hook that stays, so this shows that it is there.
    reply(telegram, "Ready.", "add it")
    opencode.respond(opencode.post("prompt_async"))
    opencode.status("busy")
    opencode.ask_to_run("a", "pnpm add zod")
    reply(telegram, "zod", "session")
    opencode.take("a")
    opencode.ask_to_run("b", "pnpm add zod")
    assert opencode.take("b") == {"reply": "once"}
    opencode.process.kill()
    wait_until(lambda: pagr.events("rules.changed")[-1].get("removed"), "its end", PATIENCE)


def test_it_does_nothing_outside_a_project_or_without_pagr(pagr):
    def is_left_alone(folder):
        with FakeOpenCode(pagr.scratch, folder) as opencode:
            opencode.status("busy")
            assert opencode.error_of(opencode.ask_to_run("a", "cat .env")) is None
            assert opencode.error_of(opencode.event("session.status")) is None
            return opencode.posts("/") == []

    assert is_left_alone(pagr.scratch.repository("elsewhere"))
    pagr.kill("bridge")
    assert is_left_alone(pagr.repo)
    plugin = pagr.scratch.home / PLUGIN
    plugin.write_text(plugin.read_text().replace('const COMMAND = "', 'const COMMAND = "/gone'))
    assert is_left_alone(pagr.repo)
    assert pagr.events("approval") == []


def test_the_doctor_goes_through_the_plugin_s_command(pagr):
    assert "brings back its answer" in DoctorReport(pagr.scratch).said("opencode-hook", "ok")
    assert "OpenCode runs commands and edits unasked" in pagr.scratch.pagr("status").stdout
    plugin = pagr.scratch.home / PLUGIN
    plugin.write_text(plugin.read_text().replace("NOTICE_MS", "AN_OLD_NAME"))
    pagr.scratch.env["OPENCODE_PURE"] = "1"
    report = DoctorReport(pagr.scratch)
    assert "out of date" in report.said("opencode-hook", "problem")
    assert "loads no plugin" in report.said("opencode-plugins", "problem")
    pagr.scratch.pagr("hook", "uninstall", "opencode")
    assert not plugin.parent.exists()
    assert "hook install opencode" in DoctorReport(pagr.scratch).said("opencode-hook", "problem")
