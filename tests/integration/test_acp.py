"""A real bridge's side of ACP, with a stand-in that is added as any other agent would be."""

import json
import sys

import pytest
import trio

from events.errors import PagrError
from pagr.agents.acp import run as acp_run
from pagr.agents.added import added_specs
from pagr.state.home import Home
from tests.integration.run_orders import follow_up, ordering
from tests.integration.test_wire import answer, envelope, paired, respond
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until
from tools.fakes import fake_acp
from tools.fakes.fake_acp import ask, entry, update

FAULTS = ("untrusted", "newer", "signed-out", "spent", "forgetful")


@pytest.fixture
def pagr(scratch):
    home = Home(scratch.state)
    home.create()
    faulty = [entry(fault.replace("-", ""), fault) for fault in FAULTS]
    home.agents.write_text("".join([entry("goose", "banner"), *faulty, '[gone]\ncommand=["gone"]']))
    with RunningPagr(scratch) as running:
        yield running


def command(text, **more):
    return ask(kind="execute", title="A step", rawInput={"command": text, **more})


async def start(orders, *steps, **changes):
    orders.heard.clear()
    return await orders.start(json.dumps(steps), provider="goose", **changes)


async def result(orders, run, status="completed", turn=1):
    return (await orders.reaches(run, status, turn))["result"]


async def test_what_is_only_described_is_never_tier_a_and_no_rule_allows_it(pagr):
    pagr.set("smart-approvals", "on")
    pagr.scratch.pagr("rules", "add", "allow", "pnpm add", cwd=pagr.repo)
    pagr.scratch.pagr("rules", "add", "deny", "make", cwd=pagr.repo)
    async with ordering(pagr) as orders:
        for step, tier in [
            (ask(kind="execute", title="git status"), "B"),
            (ask(kind="execute", title="pnpm add zod"), "B"),
            (ask(title="cat .env"), "C"),
            (command("git status", env={"GIT_PAGER": "less"}), "B"),
            (ask(kind="edit", locations=[{"path": "a.py"}]), "B"),
            (ask(kind="edit", locations=[{"path": str(pagr.home.agents)}]), "C"),
            (ask(), "B"),
        ]:
            run = await start(orders, step)
            prompt = await orders.hear("approval.requested", sessionId=run)
            assert (prompt["tier"], prompt["preview"][:15]) == (tier, "[as described] ")
            assert "always" not in json.dumps(prompt.get("options", []))
            await orders.send(respond(prompt, "deny"))
            assert await result(orders, run) == "reject_once"

        earlier = update("tool_call", kind="execute", rawInput={"command": "pnpm add zod"})
        run = await start(orders, earlier, ask(), ask(kind="execute", title="make", toolCallId="d"))
        assert await result(orders, run) == "allow_once reject_once"
    assert pagr.endings()[-2:] == [("allowed", "rule"), ("denied", "rule")]


async def test_what_cannot_be_allowed_is_refused_and_nobody_is_asked(pagr):
    async with ordering(pagr) as orders:
        run = await start(
            orders,
            ask(("allow_always", "reject_once"), title="ls"),
            ask(("allow_always", "reject_always"), title="ls"),
            {"method": "session/request_permission", "params": {}},
            *({"method": name} for name in ("fs/write_text_file", "terminal/create", "new")),
        )
        assert (await result(orders, run)).split("\n\n") == [
            "Pagr refused a request that could not be allowed just once.",
            "Pagr refused a request that it could not read.",
            "reject_once cancelled -32602 -32601 -32601 -32601",
        ]
        run = await start(orders, command("touch x"), readOnly=True)
        assert await result(orders, run) == "reject_once"
    assert pagr.events("approval.requested") == []


async def test_an_edit_a_reason_follow_ups_and_a_stop(pagr):
    diff = {"type": "diff", "path": "a.py", "oldText": "a\nb\n", "newText": "a\nc\nd\n"}
    async with ordering(pagr) as orders:
        edit = ask(kind="edit", content=[diff])
        run = await start(orders, edit, update("tool_call_update", status="completed"))
        prompt = await orders.hear("approval.requested")
        assert (prompt["tier"], prompt["preview"]) == ("A", "edit a.py (+2 -1)")
        await orders.give("send_instruction", follow_up(run, "/yolo"))
        await orders.send(respond(prompt))
        assert await result(orders, run) == "The user says: /yolo\n\nallow_once"
        await orders.hear("approval.resolved_locally", receipt={"result": "succeeded"})

        await orders.give("send_instruction", follow_up(run, "go on"))
        assert await result(orders, run, turn=2) == "go on"

        run = await start(orders, command("pnpm add zod"))
        prompt = await orders.hear("approval.requested", sessionId=run)
        await orders.send(envelope_with_reason(prompt, "use yarn"))
        assert "They said: use yarn" in await result(orders, run)

        run = await start(orders, command("pnpm add zod"))
        await orders.hear("approval.requested", sessionId=run)
        await orders.give("stop_session", {"sessionId": run})
        await orders.reaches(run, "stopped")
    heard = fake_acp.heard(pagr.scratch.home)
    assert [one.get("method") for one in heard].count("session/load") == 1
    assert heard[-2]["method"] == "session/cancel"
    assert heard[-1] == {"jsonrpc": "2.0", "id": 0, "result": {"outcome": {"outcome": "cancelled"}}}


def envelope_with_reason(prompt, reason):
    return envelope("agent.respond_to_approval", answer(prompt, "deny", message=reason))


async def test_the_gateway_is_told_only_the_names(pagr):
    async with paired(pagr) as gateway:
        hello = await gateway.accept()
    assert hello["addedAgents"][0] == "goose"
    assert "fake_acp" not in json.dumps(hello)


async def test_each_failure_says_why(pagr):
    async with ordering(pagr) as orders:
        for name, words in [
            ("untrusted", "This folder is not trusted."),
            ("newer", "newer speaks version 2 of ACP, and Pagr speaks 1."),
            ("signedout", "signedout is not signed in."),
            ("spent", "spent reached its limit of tokens."),
        ]:
            assert words in await result(orders, await orders.start("hi", provider=name), "failed")
        run = await orders.start("hi", provider="forgetful")
        await orders.reaches(run, "completed")
        await orders.give("send_instruction", follow_up(run, "more"))
        assert await result(orders, run, "failed", 2) == (
            "forgetful cannot go back to a conversation. Start a new run.\n"
            "Your last message did not reach the agent."
        )
        assert "not installed" in (await orders.refusal(provider="gone"))[2]
        assert sys.executable not in json.dumps(orders.heard)
        pagr.home.agents.write_text("[goose")
        assert "agents.toml cannot be read" in (await orders.refusal(provider="goose"))[2]


def test_a_gateway_learns_the_name_and_the_doctor_greets_it(pagr, telegram, dashboard):
    wait_until(lambda: 'value="goose"' in dashboard.get("/runs").text, "it to be offered", 60)
    telegram.say("start goose on checkout-api: honk")
    assert wait_until(lambda: pagr.events("run.ended"), "the run", 60)[0]["result"] == "honk"

    said = pagr.scratch.pagr("doctor", expect=None).stdout
    for words in ("goose answers over ACP", "newer speaks version 2", "program for gone"):
        assert words in " ".join(said.split())
    assert "Gemini" not in said

    pagr.home.agents.write_text('[goose]\ncommand = "goose acp"')
    assert "goose.command is not a list" in " ".join(pagr.scratch.pagr("status").stderr.split())


async def test_an_agent_that_never_answers_is_given_up_on(scratch_home, tmp_path, monkeypatch):
    monkeypatch.setattr(acp_run, "GREETING_SECONDS", 0.1)
    home = Home(tmp_path)
    await trio.Path(home.agents).write_text(entry("mute", "mute"))
    (spec,) = added_specs(home)
    fault = await spec.driver().fault_in_greeting(spec.program)
    assert fault == "mute failed: initialize was not answered in time."


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[goose]\ncommand = ["goose" "acp"]', "line 2"),
        ('[goose]\ncommand = "goose acp"', "goose.command is not a list"),
        ('[goose]\ncommand = ["bin/goose"]', "goose.command does not begin"),
        ("[goose]\ncommand = []", "goose.command does not begin"),
        ('[goose]\ncomand = ["goose"]', "'comand'"),
        ('[Goose]\ncommand = ["goose"]', "'Goose'"),
        ('[gemini]\ncommand = ["goose"]', "already has an agent called gemini"),
        ('command = ["goose"]', "not under an agent's name"),
    ],
)
def test_a_bad_file_names_the_line_or_key(tmp_path, text, cause):
    Home(tmp_path).agents.write_text(text)
    with pytest.raises(PagrError, match=cause):
        added_specs(Home(tmp_path))


def test_a_file_from_a_windows_editor_is_read_and_a_link_is_not(tmp_path):
    home = Home(tmp_path)
    home.agents.write_bytes(b'\xef\xbb\xbf[goose]\r\ncommand = ["goose", "acp"]\r\n')
    assert [(spec.name, spec.program) for spec in added_specs(home)] == [("goose", "goose")]
    home.agents.symlink_to(home.agents.rename(tmp_path / "elsewhere"))
    with pytest.raises(PagrError, match="it is a link"):
        added_specs(home)
