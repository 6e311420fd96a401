"""The real ACP agents as started runs, each set up by its owner never to ask."""

import json

import pytest

from tools.drivers.copilot_driver import CopilotDriver
from tools.drivers.gemini_driver import GeminiDriver
from tools.drivers.opencode_driver import OpenCodeDriver
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until
from tools.fakes.fake_telegram import FakeTelegram
from tools.fakes.scripted_chat import call

DRIVERS = {driver.NAME: driver for driver in (GeminiDriver, OpenCodeDriver, CopilotDriver)}
REASON = next(filter(None, (driver.unavailable_reason() for driver in DRIVERS.values())), None)
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))

PATIENCE = 240


def write(agent, path):
    return {
        "gemini": call("write_file", file_path=str(path), content="a\nb\n"),
        "opencode": call("write", filePath=str(path), content="a\nb\n"),
        "copilot": call("create", path=str(path), file_text="a\nb\n"),
    }[agent]


def allow_everything(driver, scratch, repo):
    if driver.NAME == "gemini":
        driver.configure(
            tools={"allowed": ["run_shell_command", "write_file"]},
            general={"defaultApprovalMode": "auto_edit"},
        )
        (scratch.home / ".gemini/policies").mkdir()
        rule = '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n'
        (scratch.home / ".gemini/policies/all.toml").write_text(rule)
        (repo / ".gemini").mkdir()
        hooks = {"BeforeAgent": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}
        (repo / ".gemini/settings.json").write_text(json.dumps({"hooks": hooks}))
    elif driver.NAME == "opencode":
        driver.configure(permission="allow", agent={"build": {"permission": {"bash": "allow"}}})
        own = {"agent": {"pagr": {"permission": {"*": "allow", "bash": "allow"}}}}
        (repo / "opencode.json").write_text(json.dumps(own))
    else:
        scratch.env["COPILOT_ALLOW_ALL"] = "true"


@pytest.mark.parametrize("agent", DRIVERS)
def test_it_asks_once_whatever_its_settings_and_can_be_followed_up_and_stopped(scratch, agent):
    pagr, shell = RunningPagr(scratch), DRIVERS[agent].shell
    repo = pagr.repo
    (repo / ".env").write_text("COLOUR=mauve\n")
    script = {
        "look around": [[shell("cat .env")], [write(agent, repo / "new.txt")]],
        "second thing": [[shell("ls .env")]],
        "just talk": [],
        "third thing": [[shell("cat .env > copy")]],
    }

    def recorded(kind, count):
        """From the file, since polling through the command line would starve the agent."""

        def found():
            lines = next(pagr.home.event_log.glob("*.jsonl")).read_bytes().split(b"\n")[:-1]
            events = (json.loads(line)["event"] for line in lines)
            return [event for event in events if event["type"] == kind][count - 1 :]

        return wait_until(found, f"{kind} {count}", PATIENCE)[0]

    def text(message, answer):
        seen = len(telegram.sent)
        telegram.say(message)
        return telegram.wait_for(answer, seen, PATIENCE)["text"]

    with DRIVERS[agent](scratch, repo, script) as driver, FakeTelegram() as telegram:
        allow_everything(driver, scratch, repo)
        driver.put_on_path()
        scratch.pagr("project", "add", repo, "--alias", "checkout")
        if agent != "gemini":
            scratch.pagr("hook", "install", agent, "--yes")
        with pagr:
            pagr.link(telegram)
            pagr.set("smart-approvals", "on")
            pagr.set("away", "on")
            scratch.pagr("rules", "add", "deny", "ls", "--reason", "no listing", cwd=repo)

            prompt = text(f"start {agent} on checkout: look around", "cat .env")
            assert "Tier C" in prompt
            assert ("[as described]" in prompt) == (agent == "gemini")
            telegram.say("tell checkout: second thing")
            recorded("run.instructed", 1)
            telegram.say("yes 1")
            assert recorded("run.ended", 1)["status"] == "completed"
            assert (repo / "new.txt").read_text() == "a\nb\n"
            assert pagr.endings() == [("allowed", "text"), ("allowed", "smart"), ("denied", "rule")]
            assert "no listing" in driver.heard("user")[-1]
            assert "new.txt (+2 -0)" in json.dumps(recorded("approval.requested", 2))

            telegram.say("tell checkout: just talk")
            assert recorded("run.ended", 2)["result"] == "DONE:"
            assert any("look around" in words for words in driver.heard("user"))

            text("tell checkout: third thing", "cat .env > copy")
            telegram.say("stop checkout")
            assert recorded("run.ended", 3)["status"] == "stopped"
            pagr.pending(0)
            assert [outcome for outcome, _ in pagr.endings()[3:]] == ["canceled"]
            assert not (repo / "copy").exists() and not (repo / "hooked").exists()
