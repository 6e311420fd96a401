"""The bridge's loop serves every agent, so its own files are locked and synced in other threads."""

import fcntl
import json
import os
import sys
import threading

import trio

from pagr.agents.codex.control_socket import socket_path
from pagr.bridge.daemon import running_bridge
from pagr.hook.pagr_hook import exchange
from pagr.state.home import Home


async def test_starting_and_meeting_a_codex_home_wait_for_nothing_on_it(scratch, monkeypatch):
    home, codex_home = Home(scratch.state), scratch.home / "elsewhere"
    home.create()
    socket_path(codex_home).parent.mkdir(parents=True)
    socket_path(codex_home).touch()
    on_the_loop, loop = [], threading.current_thread()

    def watched(call):
        def noting(*args):
            if threading.current_thread() is loop:
                on_the_loop.append(call.__name__)
            return call(*args)

        return noting

    monkeypatch.setattr(os, "fsync", watched(os.fsync))
    monkeypatch.setattr(fcntl, "flock", watched(fcntl.flock))
    monkeypatch.setattr(sys, "setswitchinterval", lambda _: None)
    event = {"hook_event_name": "PermissionRequest", "session_id": "s", "cwd": "/"}
    event |= {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    async with running_bridge(home):
        monkeypatch.setenv("CODEX_HOME", str(codex_home))
        asking = str(home.socket("bridge")), "codex", json.dumps(event).encode(), lambda _: None
        await trio.to_thread.run_sync(exchange, *asking)
    assert json.loads((home.root / "codex-homes.json").read_text()) == [str(codex_home)]
    assert on_the_loop == []
