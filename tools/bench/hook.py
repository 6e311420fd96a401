"""The whole hook process for a smart approval, beside a bare interpreter and the peers' hooks."""

import json
import shlex
import shutil
import subprocess
import sys
import time
from functools import partial

from tools.bench.measure import PEERS, Bench, medians, report
from tools.hook_runner import bash
from tools.running_pagr import RunningPagr

_ROUNDS = 200
_BARE = "python -I -S -c pass"


def run(bench: Bench) -> None:
    with RunningPagr(bench.scratch) as pagr:
        pagr.set("smart-approvals", "on")
        settings = json.loads((bench.scratch.home / ".claude/settings.json").read_bytes())
        ours = shlex.split(settings["hooks"]["PermissionRequest"][0]["hooks"][0]["command"])
        env = bench.scratch.env | {"CLAUDE_PROJECT_DIR": str(pagr.repo)}

        def call(command: list[str], event: str, expected: bytes = b"") -> None:
            asked = {"hook_event_name": event, "session_id": "s", "cwd": str(pagr.repo)}
            payload = json.dumps(asked | bash("git status")).encode()
            done = subprocess.run(
                command, input=payload, cwd=pagr.repo, env=env, capture_output=True, check=True
            )
            if expected not in done.stdout:
                raise RuntimeError(f"{command[0]} printed {done.stdout!r}")

        node = str(shutil.which("node"))
        safety_net = [node, str(PEERS / "node_modules/.bin/cc-safety-net"), "hook", "--claude-code"]
        rivals = {
            _BARE: partial(call, [sys.executable, "-I", "-S", "-c", "pass"], ""),
            "Pagr, a smart approval": partial(call, ours, "PermissionRequest", b'"allow"'),
            "nah": partial(call, [str(PEERS / "py/bin/nah"), "_claude-hook"], "PreToolUse"),
            "Pagr, any other event": partial(call, ours, "PreToolUse"),
            "cc-safety-net": partial(call, safety_net, "PreToolUse"),
        }
        time.sleep(2)  # A registry that was only just written is read again for each request.
        taken = medians(rivals, _ROUNDS)
    for name, seconds in taken.items():
        report(name, f"{seconds * 1000:5.1f} ms  {seconds / taken[_BARE]:.2f}× bare")
