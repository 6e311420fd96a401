"""A bridge that is frozen or slow. The hook's waits run ten times faster where a test says so."""

import json
import os
import select
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import trio
import trio.testing

from pagr.hook import pagr_hook
from pagr.services import locks
from pagr.system.sockets import BadClient, Connection
from tools.drivers.hook_runner import bash
from tools.drivers.scratch import wait_until

FORCE_PUSH = bash("git push --force origin main") | {"permission_mode": "auto"}
CALL = bash("pnpm add zod") | {"tool_use_id": "toolu_1"}
WELL_UNDER_A_FULL_WAIT = 6


@contextmanager
def frozen(pagr):
    pid = locks.holder(pagr.home, "bridge")
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def payload(name, **fields):
    return json.dumps({"hook_event_name": name, "session_id": "s", **fields}).encode()


@pytest.fixture
def waited(monkeypatch):
    """Runs the hook here, ten times faster. Gives the seconds that it chose to wait in vain."""
    timeouts = []

    class HastySocket(socket.socket):
        def settimeout(self, seconds):
            self.seconds = seconds
            super().settimeout(seconds / 10)

        def recv(self, size):
            try:
                return super().recv(size)
            except TimeoutError:
                timeouts.append(self.seconds)
                raise

    def run(path, agent, event):
        timeouts.clear()
        with monkeypatch.context() as patch:
            patch.setattr(pagr_hook, "_socket", socket)
            patch.setattr(socket, "socket", HastySocket)
            pagr_hook.exchange(str(path), agent, event, lambda output: None)
        return max(timeouts, default=0)

    return run


@pytest.fixture
def silent_socket(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as listening:
        listening.bind("bridge.sock")
        listening.listen()
        yield listening


@pytest.mark.parametrize(
    ("agent", "event"),
    [
        *(("codex", payload(name)) for name in ("PostToolUse", "Interrupt", "Stop")),
        ("claude", payload("PreToolUse", permission_mode="default")),
        ("claude", payload("PostToolUse", permission_mode="auto")),
        ("claude", payload("Stop", tool_input={"hook_event_name": "PermissionRequest"})),
    ],
)
def test_an_event_that_needs_no_decision_waits_under_a_second(silent_socket, waited, agent, event):
    assert 0 < waited("bridge.sock", agent, event) < 1


@pytest.mark.parametrize(
    ("asks", "event", "in_full"),
    [
        ("0", b"{}", False),
        ("0", payload("PermissionRequest"), False),
        ("1", payload("Stop"), True),
        ("", b'{"its": "own"}', True),
    ],
)
def test_any_agent_can_say_whether_it_asks(
    silent_socket, waited, monkeypatch, asks, event, in_full
):
    monkeypatch.setenv(pagr_hook.ASKS_VARIABLE, asks)
    assert (waited("bridge.sock", "toy", event) > 5) == in_full
    assert waited("bridge.sock", "toy", event) < 1


def test_only_the_first_decision_waits_in_full_until_the_bridge_wakes(pagr, waited):
    path, guarded = pagr.home.socket("bridge"), payload("PreToolUse", **FORCE_PUSH)
    asking = payload("PermissionRequest", **CALL)
    with frozen(pagr):
        assert waited(path, "claude", payload("Stop")) < 1
        assert waited(path, "claude", guarded) > 5
        assert waited(path, "claude", guarded) < 1
        assert waited(path, "codex", asking) < 1
    pagr.pending(0)

    with frozen(pagr):
        assert waited(path, "codex", asking) > 5


def test_a_bridge_that_takes_connections_is_slow_and_not_frozen(silent_socket, waited):
    """This stand-in deletes the file as the bridge does, and never finishes a rating."""

    def accept_two():
        accepted = []
        while len(accepted) < 2 and select.select([silent_socket], [], [], 10)[0]:
            accepted.append(silent_socket.accept()[0])
            if os.path.exists("bridge.sock.knock"):
                os.unlink("bridge.sock.knock")
        return accepted

    guarded = payload("PreToolUse", **FORCE_PUSH)
    with ThreadPoolExecutor() as pool:
        accepting = pool.submit(accept_two)
        assert waited("bridge.sock", "claude", guarded) > 5
    assert waited("bridge.sock", "claude", guarded) > 5
    for connection in accepting.result():
        connection.close()


def test_a_late_bridge_still_makes_tier_c_ask(pagr):
    with frozen(pagr):
        hook = pagr.agent.event("PreToolUse", **FORCE_PUSH)
        assert pagr.agent.event("Stop").output(WELL_UNDER_A_FULL_WAIT) == b""
        time.sleep(0.5)
        assert hook.is_waiting
    assert b'"permissionDecision":"ask"' in hook.output()


@pytest.mark.parametrize("output_bytes", [10, 4 << 20])
def test_the_bridge_hears_on_waking_what_happened_and_in_order(pagr, output_bytes):
    pagr.agent.event("PreToolUse", **CALL).output()
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()
    pagr.agent.ask("git push")
    pagr.pending(2)

    with frozen(pagr):
        ran = pagr.agent.event("PostToolUse", tool_response="x" * output_bytes, **CALL)
        assert ran.output(WELL_UNDER_A_FULL_WAIT) == b""
        # Heard first, this one would mean that both calls were refused.
        batch = pagr.agent.event("PostToolBatch", tool_calls=[CALL, bash("git push")])
        assert batch.output(WELL_UNDER_A_FULL_WAIT) == b""

    assert hook.output() == b""
    pagr.pending(0)
    assert pagr.endings() == [("allowed", "terminal"), ("denied", "terminal")]
    wait_until(lambda: pagr.events("approval.ran"), "the receipt")


def test_a_request_that_was_left_to_the_terminal_is_not_taken_up_on_waking(pagr):
    pagr.set("smart-approvals", "on")
    with frozen(pagr):
        pagr.home.socket("bridge").with_suffix(".sock.knock").write_bytes(b"\0")
        assert pagr.agent.ask("git status").output(WELL_UNDER_A_FULL_WAIT) == b""

    assert pagr.agent.ask("ls").behavior() == "allow"
    assert [event["preview"] for event in pagr.events("approval.requested")] == ["ls"]


def test_a_freeze_does_not_use_up_a_clients_time_to_send():
    clock = trio.testing.MockClock(autojump_threshold=0)

    async def main():
        client, served = trio.testing.memory_stream_pair()
        connection = Connection(served)

        async def send_after_a_freeze():
            await trio.sleep(0.5)
            clock.jump(3600)
            await trio.sleep(0.1)
            await client.send_all(b"heard\n")

        async with trio.open_nursery() as nursery:
            nursery.start_soon(send_after_a_freeze)
            assert await connection.line() == b"heard"
        woke = trio.current_time()
        with pytest.raises(BadClient):
            await connection.line()
        assert trio.current_time() - woke == pytest.approx(9, abs=0.5)

    trio.run(main, clock=clock)
