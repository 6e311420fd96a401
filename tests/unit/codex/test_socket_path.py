"""Races and faults on the app-server's socket that the real CLI cannot be made to show."""

import pytest
import trio

from events.base import Receipt
from pagr.agents import inputs
from tests.unit.codex.bench import COMMAND, ROOT, THREAD, Bridge, FakeAppServer, settle


@pytest.fixture
def clock(autojump_clock):
    """pytest-trio uses a clock only if the test itself names it."""
    return autojump_clock


@pytest.fixture
def codex():
    return FakeAppServer()


@pytest.fixture
async def bridge(nursery, codex):
    bridge = Bridge(nursery, codex)
    await bridge.start()
    return bridge


@pytest.fixture
async def asked(bridge, codex):
    codex.ask()
    await settle()


async def test_an_allow_is_sent_once_and_the_thread_is_left_afterwards(clock, bridge, codex, asked):
    bridge.text("allow")
    await settle()
    codex.complete("failed", exitCode=2)
    codex.end_turn()
    await settle()

    assert codex.decisions() == [(0, "accept")]
    assert bridge.tags == ["requested", "decided", "delivered", "ran"]
    assert bridge.receipts() == [Receipt("failed", 2)]
    assert not codex.subscribed


async def test_a_session_ends_when_its_thread_is_unloaded(clock, bridge, codex):
    for status in ("idle", "notLoaded"):
        codex.set_status({"type": status})
    await settle()
    assert bridge.ended_sessions == [inputs.session_id("codex", THREAD)]


async def test_an_idle_server_is_asked_nothing(clock, bridge, codex):
    codex.take_turn("turn-1")
    await settle()
    assert "thread/resume" not in codex.calls
    codex.calls.clear()
    await trio.sleep(900)
    assert codex.calls == []


async def test_the_threads_folder_picks_the_project(clock, bridge, codex):
    codex.ask(cwd="/elsewhere")
    await settle()
    assert [(ask.project_dir, ask.cwd) for ask in bridge.asks] == [(ROOT, "/elsewhere")]


async def test_an_unregistered_folder_gets_silence(clock, bridge, codex):
    codex.folder = "/elsewhere"
    codex.ask()
    await trio.sleep(900)
    assert (len(bridge.asks), bridge.tags, codex.answers) == (1, [], [])


async def test_another_machines_command_is_never_smart_approved(clock, bridge, codex):
    codex.ask(environmentId="local")
    codex.ask(environmentId="devbox", itemId="item-2")
    await settle()
    assert {ask.asker.smart_allowed for ask in bridge.asks} == {True, False}


async def test_what_is_not_understood_gets_silence_and_does_no_harm(clock, bridge, codex, asked):
    codex.ask("item/tool/requestUserInput")
    codex.ask("item/fileChange/requestApproval", itemId="never-started")
    codex.ask("mcpServer/elicitation/request", serverName="demo", message="Which colour?")
    codex.ask(kind="humanCommand", itemId="item-2")
    codex.ask(command=["ls"], itemId="item-3")
    for junk in (b"", b"\xff", b"[]", b"[" * 100_000, {"id": 7}, {"id": 8, "method": "new"}):
        codex.emit(junk)
    codex.emit({"method": "item/completed", "params": None})
    codex.notify("item/started", item={"type": "new", "id": "x", "status": {}, "changes": 1})
    await settle()

    bridge.text("deny")
    await settle()

    assert len(bridge.asks) == 1
    assert codex.answers == [{"id": 0, "result": {"decision": "decline"}}]


async def test_parallel_requests_settle_one_by_one(clock, bridge, codex, asked):
    codex.ask(itemId="item-2")
    await settle()

    bridge.text("allow", 1)
    await settle()
    assert codex.decisions() == [(1, "accept")]
    assert bridge.endings() == [None, ("allowed", "text")]


async def test_an_item_that_asks_again_is_a_new_request(clock, bridge, codex, asked):
    bridge.text("allow")
    await settle()
    codex.ask(startedAtMs=2)
    await settle()
    bridge.text("deny", 1)
    await settle()
    codex.complete("declined")
    await settle()

    assert bridge.endings() == [("allowed", "text"), ("denied", "text")]


async def test_no_answer_follows_the_terminals(clock, bridge, codex, asked):
    codex.resolve(0)
    await settle()
    bridge.text("allow")
    codex.complete("declined")
    await settle()

    assert codex.answers == []
    assert bridge.endings() == [("denied", "terminal")]


@pytest.mark.parametrize(
    ("ours", "status", "outcome"),
    [("allow", "declined", "denied"), ("deny", "completed", "allowed"), ("deny", None, "allowed")],
)
async def test_a_lost_race_is_recorded(clock, bridge, codex, asked, ours, status, outcome):
    bridge.text(ours)
    await settle()
    if status:
        codex.complete(status, exitCode=0)
    await trio.sleep(4)

    assert bridge.endings() == [(outcome, "terminal")]
    # A delivered deny would tell the person that a running command was stopped.
    assert ("delivered" in bridge.tags) == (ours == "allow")


async def test_a_slow_refusal_corrects_the_guess_that_it_runs(clock, bridge, codex, asked):
    codex.resolve(0)
    await trio.sleep(2)
    assert bridge.endings() == [("allowed", "terminal")]

    codex.complete("declined")
    await settle()
    assert (bridge.endings(), bridge.receipts()) == ([("denied", "terminal")], [None])


@pytest.mark.parametrize(
    ("seconds", "receipt"), [(60, Receipt("succeeded", 0)), (600, Receipt("started"))]
)
async def test_a_command_is_followed_a_while_past_its_turn(
    clock, bridge, codex, asked, seconds, receipt
):
    bridge.text("allow")
    await settle()
    codex.end_turn()
    await trio.sleep(seconds)
    codex.complete("completed", exitCode=0)
    await settle()

    assert bridge.receipts() == [receipt]
    assert not codex.subscribed


async def test_a_request_outlasts_its_connection(clock, bridge, codex, asked):
    codex.hang_up()
    await settle()
    bridge.text("allow")
    await trio.sleep(2)

    assert codex.decisions() == [(0, "accept")]
    assert bridge.tags == ["requested", "decided", "delivered"]


async def test_an_allow_never_reaches_the_next_servers_request(clock, bridge, codex, asked):
    codex.restart()
    assert codex.ask(turnId="turn-2", itemId="item-2") == 0
    await trio.sleep(2)
    bridge.text("allow", 0)
    await trio.sleep(10)

    assert codex.answers == []
    assert bridge.tags == ["requested", "requested", "decided", "unconfirmed"]


async def test_a_spent_allow_is_not_sent_again(clock, bridge, codex, asked):
    codex.deaf = True
    bridge.text("allow")
    await settle()
    codex.hang_up()
    await trio.sleep(2)

    assert codex.decisions() == [(0, "accept"), (0, "decline")]
    assert bridge.tags == ["requested", "decided", "unconfirmed"]


@pytest.mark.parametrize("crash", [False, True])
async def test_a_request_that_closed_out_of_reach_is_declined(clock, bridge, codex, asked, crash):
    codex.up = False
    codex.hang_up()
    bridge.expire()
    await trio.sleep(60)
    assert not bridge.book.open
    if crash:
        bridge.crash()
        await bridge.start()

    codex.up = True
    await trio.sleep(2)

    assert codex.decisions() == [(0, "decline")]
    assert bridge.endings() == [("timed_out", "timeout")]


async def test_a_request_that_changed_during_a_restart_is_declined(clock, bridge, codex, asked):
    bridge.crash()
    bridge.text("allow")
    codex.pending[0]["params"]["command"] = "/bin/bash -lc 'make clean'"
    await bridge.start()

    assert codex.decisions() == [(0, "decline")]


async def test_a_receipt_outlasts_a_restart(clock, bridge, codex, asked):
    bridge.text("allow")
    await settle()
    bridge.crash()
    await bridge.start()

    codex.complete("completed", "item-2", exitCode=0)
    codex.complete("failed", exitCode=1)
    await settle()

    assert bridge.receipts() == [Receipt("failed", 1)]


async def test_a_turn_too_large_to_read_is_joined_without_it(clock, bridge, codex):
    codex.oversized = True
    codex.ask()
    await trio.sleep(2)
    assert bridge.tags == ["requested"]


async def test_a_request_from_a_thread_not_yet_joined_is_asked_once(clock, bridge, codex):
    params = {"threadId": THREAD, "itemId": "item-1", "command": "ls"}
    codex.pending[0] = {"id": 0, "method": COMMAND, "params": params}
    codex.emit(codex.pending[0])
    await settle()
    codex.emit(codex.pending[0])
    await settle()
    assert bridge.tags == ["requested"]


async def test_a_hook_stands_aside_only_for_a_thread_that_can_be_joined(clock, bridge, codex):
    assert await bridge.server.runs(THREAD)
    assert not await bridge.server.runs("embedded")
    codex.ephemeral = True
    assert not await bridge.server.runs(THREAD)


async def test_a_hook_does_not_wait_for_the_next_attempt_to_attach(clock, bridge, codex):
    codex.up = False
    codex.hang_up()
    await settle()
    began = trio.current_time()

    assert not await bridge.server.runs(THREAD)
    codex.up = True
    assert await bridge.server.runs(THREAD)
    assert trio.current_time() == began
