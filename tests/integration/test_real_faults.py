"""`kill -9` of the installed bridge and gateway, and the judge of such runs."""

import json
import socket
import subprocess
import sys
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from tools.drivers.scratch import wait_until
from tools.kill_rounds.judge import tally, violations
from tools.kill_rounds.observed import HookRun, Observed
from tools.kill_rounds.plan import HARMS, plan_round
from tools.kill_rounds.rounds import play

VICTIMS = [("bridge",), ("gateway",), ("bridge", "gateway")]


def settle(telegram):
    """Returns once the gateway has sent, and noted, everything that it owed."""
    for _ in range(2):  # A note goes ahead of a prompt that is due.
        before = len(telegram.sent)
        telegram.say("help")
        telegram.wait_for("lists what is waiting", after=before)


@pytest.mark.parametrize("victims", VICTIMS, ids="+".join)
@pytest.mark.parametrize("replies_while_down", [False, True])
def test_a_request_outlives_a_kill_and_is_answered_once(
    pagr, telegram, victims, replies_while_down
):
    hook = pagr.agent.ask("pnpm add zod")
    prompt = telegram.wait_for("Wants to run")["message_id"]
    settle(telegram)
    before = pagr.pending()

    pagr.kill(*victims)
    if not replies_while_down:
        pagr.up()
        settle(telegram)
        assert pagr.pending() == before  # The same id and the same deadline.
        assert hook.is_waiting
    telegram.say("yes", reply_to=prompt)
    telegram.say("no", reply_to=prompt)
    pagr.up()

    assert hook.decision() == {"behavior": "allow"}
    telegram.wait_for_edit("✅ Approved.")
    telegram.say("yes", reply_to=prompt)
    telegram.wait_for("already ended")
    assert sum("Wants to run" in sent["text"] for sent in telegram.sent) == 1
    story = [event["type"].removeprefix("approval.") for event in pagr.events("approval.")]
    assert story == ["requested", "decided", "delivered"]


@pytest.mark.parametrize("victims", VICTIMS[1:], ids="+".join)
def test_a_request_that_the_gateway_never_saw_is_texted_once(pagr, telegram, victims):
    pagr.kill("gateway")
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()
    pagr.kill(*victims)

    pagr.up()

    telegram.wait_for("Wants to run")
    telegram.say("no")
    assert hook.behavior() == "deny"
    wait_until(lambda: telegram.edits, "the prompt to show its outcome")
    assert sum("Wants to run" in sent["text"] for sent in telegram.sent) == 1


def test_up_outlasts_a_gateway_that_died_as_the_bridge_dialled(pagr):
    port = urlsplit(pagr.scratch.json_lines("status")[0]["gateway"]["url"]).port
    pagr.kill("gateway")
    with socket.create_server(("127.0.0.1", port)) as dying:
        dying.settimeout(30)
        with dying.accept()[0] as connection:
            assert connection.recv(4096).startswith(b"GET ")

    pagr.up()

    assert pagr.scratch.json_lines("status")[0]["bridge"]["connected"]


def test_a_ruined_database_is_named_and_status_still_shows_the_bridge(pagr):
    hook = pagr.agent.ask("pnpm add zod")
    pending = pagr.pending()
    pagr.kill("gateway")
    for file in pagr.home.root.glob("gateway.db*"):
        file.write_bytes(b"not a database" * 100)

    (status,) = pagr.scratch.json_lines("status")

    assert status["pending"] == pending
    assert "gateway.db cannot be used: file is not a database." in status["problems"][0]
    assert "move that file away" in pagr.scratch.pagr("up", "--yes", expect=1).stderr
    assert hook.is_waiting


def test_a_few_rounds_under_load(scratch):
    kinds = [(victims, HARMS[0]) for victims in VICTIMS] + [(VICTIMS[2], one) for one in HARMS[1:]]
    rounds = [
        replace(plan_round(1, n), victims=victims, harms=harms)
        for n, (victims, harms) in enumerate(kinds)
    ]

    seen = play(scratch, rounds)

    assert violations(seen) == []
    assert len(seen.hooks) == sum(len(planned.requests) for planned in rounds)
    assert tally(seen)["hooks allowed by text"] > 0


def test_a_seed_fixes_the_plan():
    assert plan_round(7, 3) == plan_round(7, 3) != plan_round(8, 3)


def test_the_judge_imports_nothing_of_pagrs(pytestconfig):
    script = "import sys, tools.kill_rounds.judge; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=pytestconfig.rootpath)
    assert not {b"pagr", b"actors", b"events", b"msgspec"} & set(loaded.split())


COMMAND = "pnpm add zod"
PROMPT = f"checkout-api\nWants to run: {COMMAND}\nReply approve or deny."


def log_of(*events):
    records = ({"event": {"approvalId": "apr_1"} | event} for event in events)
    return b"".join(json.dumps(record).encode() + b"\n" for record in records)


def printed(**decision):
    return json.dumps({"hookSpecificOutput": {"decision": decision}}).encode()


ASKED = {"type": "approval.requested", "preview": COMMAND}
ALLOWED = {"type": "approval.decided", "decision": "allow"}
DENIED = {"type": "approval.decided", "decision": "deny"}
DELIVERED = {"type": "approval.delivered"}
ALLOW = printed(behavior="allow")
HOOK = HookRun(COMMAND, ALLOW, log_bytes=len(log_of(ASKED, ALLOWED)))
GOOD = Observed(
    hooks=[HOOK],
    log=log_of(ASKED, ALLOWED, DELIVERED),
    texts=[PROMPT],
    replies=[(COMMAND, "yes")],
)


def hook_with(**changes):
    return {"hooks": [replace(HOOK, **changes)]}


PLANTED = [
    ("double answer", hook_with(printed=ALLOW + ALLOW)),
    ("double answer", {"log": log_of(ASKED, ALLOWED, DENIED)}),
    ("double answer", {"log": log_of(ASKED, ALLOWED, {"type": "approval.expired"})}),
    ("double answer", {"log": log_of(ASKED, ALLOWED, DELIVERED, DELIVERED)}),
    ("not requested exactly once", {"log": log_of(ASKED, ALLOWED, ASKED | {"approvalId": "2"})}),
    ("allow without its record", {"log": b""}),
    ("allow without its record", {"log": log_of(ASKED, DENIED)}),
    ("allow without its record", hook_with(log_bytes=HOOK.log_bytes - 1)),
    ("allow that nobody gave", {"replies": [(COMMAND, "no"), ("git push", "yes")]}),
    ("deny that nobody gave", hook_with(printed=printed(behavior="deny", message="Denied."))),
    ("answer after the terminal's", {
        "log": log_of(ASKED, {"type": "approval.answered_in_terminal"}),
        **hook_with(printed=printed(behavior="deny", message="Nobody refused it.")),
    }),
    ("recorded as delivered but never printed", hook_with(printed=b"")),
    ("left hanging", {"log": b"", **hook_with(printed=b"", hung=True)}),
    ("left pending", {"log": log_of(ASKED), **hook_with(printed=b"")}),
    ("outlived `pagr down`", {"downs": [len(log_of(ASKED))]}),
    ("hook failed", hook_with(complaint="exit 1")),
    ("hook failed", {"log": b"", **hook_with(printed=ALLOW[:-1])}),
    ("texted twice", {"texts": [PROMPT, PROMPT]}),
    ("texted twice", {"texts": [PROMPT, "Linked.", PROMPT], "gateway_kills": [2]}),
    ("texted twice", {"texts": [PROMPT, PROMPT, PROMPT], "gateway_kills": [1]}),
    ("command failed", {"failed_commands": ["pagr log verify exited 1"]}),
]  # fmt: skip


def test_the_judge_passes_a_good_outcome():
    assert violations(GOOD) == []


@pytest.mark.parametrize(("rule", "changes"), PLANTED)
def test_the_judge_catches_a_planted_outcome(rule, changes):
    assert [violation.rule for violation in violations(replace(GOOD, **changes))] == [rule]


def test_the_judge_counts_a_prompt_that_was_in_flight_at_a_kill_apart():
    seen = replace(GOOD, texts=[PROMPT, PROMPT], gateway_kills=[1])
    assert violations(seen) == []
    assert tally(seen)["prompts sent again after a kill in mid-send"] == 1
