"""Claude Code's questions, plans and finished turns, with a real hook and signed commands."""

import json
import secrets
import subprocess
from contextlib import asynccontextmanager

import pytest
import trio

from tests.integration.run_orders import Orders, follow_up
from tests.integration.test_wire import answer, envelope, paired
from tools.drivers.scratch import wait_until
from tools.fakes import fake_claude

SECRET = "ghp_" + "a1B2" * 9
POLICY = {"smartApprovalsTierA": False, "approvalTimeoutSeconds": 600}
POLICY |= {"sendInquiries": True, "sendTerminalResults": True}
ASKING_MODE = [{"type": "setMode", "mode": "default", "destination": "session"}]


def question(text, *labels, several=False):
    options = [{"label": label, "description": "One way"} for label in labels]
    return {"question": text, "header": "Pick", "multiSelect": several, "options": options}


DATABASE = question("Which database?", "SQLite", "Postgres")
ASKING = {"tool_name": "AskUserQuestion", "tool_input": {"questions": [DATABASE]}}
PLANNING = {"tool_name": "ExitPlanMode", "tool_input": {"plan": "1. Do it", "planFilePath": "/p"}}


@pytest.fixture
def pagr(pagr):
    fake_claude.put_on_path(pagr.scratch)
    pagr.agent.entrypoint = "cli"
    return pagr


@asynccontextmanager
async def conversing(pagr, **policy):
    async with paired(pagr) as gateway:
        orders = Orders(gateway, await gateway.accept(understands=["rules", "inquiries"]))
        ack = await orders.send(envelope("settings.sync_public_policy", POLICY | policy))
        assert ack["status"] == "completed", ack
        yield orders


async def reply(orders, prompt, decision="allow", **more):
    more |= {"option": "answer"} if "selections" in more else {}
    return await orders.give("respond_to_approval", answer(prompt, decision, **more))


async def asked(orders, agent, call):
    orders.heard.clear()
    hook = agent.event("PermissionRequest", **call)
    return hook, await orders.hear("approval.requested")


async def test_answers_reach_the_agent_in_its_own_unmasked_words(pagr):
    questions = [
        question(f"Keep {SECRET}?", f"Keep {SECRET}", "Drop it"),
        question("Which checks?", "Lint", "Types", "Tests", several=True),
        DATABASE,
    ]
    call = ASKING | {"tool_input": {"questions": questions, "annotations": {"forged": {}}}}
    async with conversing(pagr) as orders:
        hook, prompt = await asked(orders, pagr.agent, call)
        assert (await reply(orders, prompt))["status"] == "failed"  # A bare yes answers nothing.
        chosen = [{"chosen": [0]}, {"chosen": [0, 2]}, {"words": "DuckDB, please"}]
        await reply(orders, prompt, selections=chosen)
        decision = hook.decision()

    answers = {
        f"Keep {SECRET}?": f"Keep {SECRET}",
        "Which checks?": "Lint, Tests",
        "Which database?": "DuckDB, please",
    }
    assert decision == {
        "behavior": "allow",
        "updatedInput": {"questions": questions, "answers": answers},
    }
    assert SECRET not in json.dumps([orders.heard, pagr.events()])


async def test_a_plan_is_approved_with_its_mode_named_or_sent_back(pagr):
    async with conversing(pagr) as orders:
        hook, prompt = await asked(orders, pagr.agent, PLANNING)
        await reply(orders, prompt, "deny", message="add tests")
        assert hook.decision()["message"].endswith("back through Pagr. They said: add tests")

        hook, prompt = await asked(orders, pagr.agent, PLANNING)
        await reply(orders, prompt)
        assert hook.decision() == {
            "behavior": "allow",
            "updatedInput": PLANNING["tool_input"],
            "updatedPermissions": ASKING_MODE,
        }
    assert prompt["inquiry"]["mode"] == "it will ask before edits and commands"


@pytest.mark.parametrize(
    ("call", "rewritten"),
    [(ASKING, {"questions": [DATABASE], "answers": {"Which database?": "SQLite"}}), (PLANNING, {})],
)
async def test_a_terminal_answer_is_seen_though_it_rewrites_the_input(pagr, call, rewritten):
    async with conversing(pagr) as orders:
        hook, prompt = await asked(orders, pagr.agent, call)  # Its PreToolUse was missed.
        ended = call | {"tool_use_id": "call-1"}
        pagr.agent.event("PostToolUse", **ended | {"tool_input": rewritten}).output()
        pagr.agent.event("PostToolBatch", tool_calls=[ended]).output()

        assert hook.output() == b""
        assert (await reply(orders, prompt, "deny"))["status"] == "failed"
    assert pagr.endings() == [("allowed", "terminal")]


async def test_an_answer_that_lost_the_race_unseen_is_not_called_delivered(pagr):
    transcript = pagr.scratch.home / "transcript.jsonl"
    transcript.touch()
    call = ASKING | {"transcript_path": str(transcript)}
    row = {"type": "user", "message": {"content": [{"tool_use_id": "call-1"}]}}
    row["permissionDecision"] = {"decision": "accept", "source": "user_temporary"}
    async with conversing(pagr) as orders:
        pagr.agent.event("PreToolUse", tool_use_id="call-1", **call).output()
        hook, prompt = await asked(orders, pagr.agent, call)
        await reply(orders, prompt, selections=[{"chosen": [1]}])
        assert hook.behavior() == "allow"
        transcript.write_text(json.dumps(row) + "\n")
        wait_until(lambda: pagr.endings() == [("allowed", "terminal")], "the terminal's win")
    assert pagr.events("approval.delivered") == []


async def test_a_question_outlives_a_restart_and_a_stop_leaves_it_to_the_terminal(pagr):
    async with conversing(pagr) as orders:
        hook, prompt = await asked(orders, pagr.agent, ASKING)
        await orders.restart()
        await reply(orders, prompt, selections=[{"chosen": [1]}])
        assert hook.decision()["updatedInput"]["answers"] == {"Which database?": "Postgres"}

    async with conversing(pagr) as orders:
        hook = pagr.agent.event("PermissionRequest", **PLANNING)
        await orders.hear("approval.requested")
        orders.gateway.process.terminate()
        assert hook.output() == b""


@pytest.mark.long
async def test_with_the_bridge_killed_the_hook_ends_in_silence(pagr):
    async with conversing(pagr, approvalTimeoutSeconds=30) as orders:
        hook, _ = await asked(orders, pagr.agent, ASKING)
        await trio.sleep(0.5)
    assert hook.output(50) == b""


@pytest.mark.parametrize(
    "questions", [[], "Which?", [DATABASE, DATABASE], [question("Which?")], [{"question": 1}]]
)
def test_questions_of_unknown_shape_are_left_to_the_terminal(pagr, questions):
    call = ASKING | {"tool_input": {"questions": questions}}
    assert pagr.agent.event("PermissionRequest", **call).output() == b""
    assert pagr.endings() == []


async def test_a_started_run_asks_over_its_own_streams(pagr):
    async def told(call, turn, **more):
        orders.heard.clear()
        words = f"call {call['tool_name']} {json.dumps(call['tool_input'])}"
        await orders.give("send_instruction", follow_up(run, words))
        if call["tool_input"]:
            await reply(orders, await orders.hear("approval.requested"), **more)
        return json.loads((await orders.reaches(run, "completed", turn))["result"])

    async with conversing(pagr) as orders:
        run = await orders.start("say hello")
        await orders.reaches(run, "completed")
        answered = await told(ASKING, 2, selections=[{"chosen": [0]}])
        assert answered["updatedInput"]["answers"] == {"Which database?": "SQLite"}
        assert (await told(PLANNING, 3))["updatedPermissions"] == ASKING_MODE
        assert (await told(ASKING | {"tool_input": {}}, 4))["behavior"] == "deny"


async def test_an_edits_contents_leave_only_as_a_masked_diff_on_demand(pagr):
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----"
    new = f"marker-new\n{SECRET}\nDB_PASSWORD=hunter2hunter2\n{key}"
    given = {"file_path": str(pagr.repo / "a.py"), "old_string": "marker-old", "new_string": new}
    async with conversing(pagr) as orders:
        _, prompt = await asked(orders, pagr.agent, {"tool_name": "Edit", "tool_input": given})
        query = {"approvalId": prompt["approvalId"], "detail": "diff"}
        assert (await orders.send(envelope("approval.show", query)))["status"] == "failed"
        assert "marker-" not in json.dumps(orders.heard)
        pagr.scratch.pagr("diffs", "enable")
        shown = (await orders.send(envelope("approval.show", query)))["result"]["text"]

    assert "-marker-old\n+marker-new" in shown
    for hidden in (SECRET, "hunter2", "MIIEvQ", str(pagr.repo)):
        assert hidden not in shown
    assert "marker-" not in json.dumps(pagr.events())


class Desk:
    """A session whose turn has just ended."""

    def __init__(self, pagr, folder):
        self.agent = pagr.another_agent(folder)
        self.agent.entrypoint = "cli"
        self.transcript = pagr.scratch.home / f"{self.agent.session}.jsonl"
        self.transcript.touch()
        turn = {"transcript_path": str(self.transcript), "prompt_id": "p1"}
        self.agent.event("Stop", last_assistant_message="Shall I?", **turn).output()
        self.writes(type="user", promptId="p1")  # Its rows come late.
        self.writes(type="assistant")

    def writes(self, **row):
        with self.transcript.open("a") as file:
            print(json.dumps(row), file=file)


async def carry_on(orders, words="say HERE", **more):
    run = "ses_" + secrets.token_hex(16)
    wanted = {"projectId": orders.project, "instruction": words, "runId": run} | more
    return run, await orders.give("continue_session", wanted)


@pytest.mark.parametrize("place", ["root", "subfolder", "worktree"])
async def test_a_copy_begins_where_its_session_did_and_is_resumed_there(pagr, place):
    folder = {"root": pagr.repo, "subfolder": pagr.repo / "sub"}.get(place, pagr.repo.parent / "w")
    if place == "worktree":
        git = ["git", "-C", pagr.repo, "-c", "user.name=a", "-c", "user.email=a@example.com"]
        for command in (["commit", "--allow-empty", "-m", "a"], ["worktree", "add", folder]):
            subprocess.run([*git, *command], env=pagr.scratch.env, check=True, capture_output=True)
    folder.mkdir(exist_ok=True)
    async with conversing(pagr) as orders:
        desk = Desk(pagr, folder)
        run, _ = await carry_on(orders)
        copy = (await orders.reaches(run, "completed"))["conversation"]
        await orders.give("send_instruction", follow_up(run, "say more"))
        await orders.reaches(run, "completed", turn=2)
        assert (await carry_on(orders))[1]["status"] == "failed"  # One copy of a turn.

    first, second = fake_claude.notes(pagr.scratch, "started")
    forking = [f"--resume={desk.agent.session}", "--fork-session", f"--session-id={copy}"]
    assert first[-3:] == forking
    assert second == [*first[:-3], f"--resume={copy}"]
    assert fake_claude.notes(pagr.scratch, "folder") == [str(folder)] * 2
    assert str(folder) not in json.dumps(orders.heard)


async def test_nothing_is_sent_unless_the_session_is_known_to_stand(pagr):
    signs = [
        ("moved on", lambda desk: desk.writes(type="user", promptId="p2")),
        ("moved on", lambda desk: desk.agent.event("PreToolUse", tool_name="Read").output()),
        ("moved on", lambda desk: desk.agent.event("SessionEnd", reason="clear").output()),
        ("cannot tell", lambda desk: desk.writes(type="user")),
        ("cannot tell", lambda desk: desk.transcript.unlink()),
        ("is busy", lambda desk: desk.agent.write_status("busy")),
    ]
    async with conversing(pagr) as orders:
        for words, sign in signs:
            orders.heard.clear()
            desk = Desk(pagr, pagr.repo)
            closing = await orders.hear("session.event")
            sign(desk)
            _, ack = await carry_on(orders, sessionId=closing["sessionId"])
            assert words in ack["message"]
    assert fake_claude.notes(pagr.scratch, "started") == []


async def test_a_closed_terminal_is_copied_only_by_name(pagr):
    async with conversing(pagr) as orders:
        desk = Desk(pagr, pagr.repo)
        closing = await orders.hear("session.event")
        desk.agent.event("PreToolUse", tool_name="Read", agent_id="helper").output()
        desk.agent.event("SessionEnd", reason="prompt_input_exit").output()

        assert "no open terminal session" in (await carry_on(orders))[1]["message"]
        run, _ = await carry_on(orders, sessionId=closing["sessionId"])
        await orders.reaches(run, "completed")
