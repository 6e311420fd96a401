"""The whole hook process for a smart approval, beside a bare interpreter and the peers' hooks."""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tools.bench.many_rules import ALLOWED, write_rules
from tools.bench.measure import PEERS, Bench, medians, report
from tools.drivers.hook_runner import Json, bash
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import Scratch

_ROUNDS = 200
_MANY_RULES = 1000
_OF_A_TOOL_CALL = ("PreToolUse", "PostToolUse", "PostToolBatch")
_BARE = "python -I -S -c pass"


def run(bench: Bench) -> None:
    with RunningPagr(bench.scratch) as pagr:
        pagr.set("smart-approvals", "on")
        ours, call = _installed_hook(pagr), partial(_call, pagr)
        node = str(shutil.which("node"))
        safety_net = [node, str(PEERS / "node_modules/.bin/cc-safety-net"), "hook", "--claude-code"]
        rivals = {
            _BARE: partial(call, [sys.executable, "-I", "-S", "-c", "pass"], ""),
            "Pagr, a smart approval": partial(call, ours, "PermissionRequest", b'"allow"'),
            "nah": partial(call, [str(PEERS / "py/bin/nah"), "_claude-hook"], "PreToolUse"),
            "Pagr, a tool call's three hooks": partial(_tool_call, pagr, ours, _OF_A_TOOL_CALL),
            "Pagr, those that are waited for": partial(_tool_call, pagr, ours, _awaited(pagr)),
            "cc-safety-net": partial(call, safety_net, "PreToolUse"),
        }
        time.sleep(2)  # A registry that was only just written is read again for each request.
        taken = medians(rivals, _ROUNDS)
    for name, seconds in taken.items():
        report(name, f"{seconds * 1000:5.1f} ms  {seconds / taken[_BARE]:.2f}× bare")


def with_rules(bench: Bench) -> None:
    """Each number of rules has a bridge of its own. A rule's allow takes at least one."""
    with ExitStack() as stack:
        hooks = {}
        for count in (0, 1, _MANY_RULES):
            home = stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-"))
            pagr = stack.enter_context(RunningPagr(Scratch(Path(home).resolve())))
            pagr.set("smart-approvals", "on")
            if count:
                write_rules(pagr.home.rules, count)
            ours = _installed_hook(pagr)
            hooks[count] = partial(_call, pagr, ours, "PermissionRequest", b'"allow"')
        rivals = {
            "a smart approval, no rules": hooks[0],
            f"a smart approval, {_MANY_RULES:,} rules": hooks[_MANY_RULES],
            "a rule's allow, one rule": partial(hooks[1], ALLOWED),
            f"a rule's allow, {_MANY_RULES:,} rules": partial(hooks[_MANY_RULES], ALLOWED),
        }
        time.sleep(2)
        taken = medians(rivals, _ROUNDS)
    without = next(iter(taken.values()))
    for name, seconds in taken.items():
        report(name, f"{seconds * 1000:5.1f} ms  {seconds / without - 1:+.1%}")


def _entry(pagr: RunningPagr, event: str) -> Json:
    settings = json.loads((pagr.scratch.home / ".claude/settings.json").read_bytes())
    return dict(settings["hooks"][event][0]["hooks"][0])


def _installed_hook(pagr: RunningPagr) -> list[str]:
    return shlex.split(_entry(pagr, "PermissionRequest")["command"])


def _awaited(pagr: RunningPagr) -> list[str]:
    return [event for event in _OF_A_TOOL_CALL if not _entry(pagr, event).get("async")]


def _tool_call(pagr: RunningPagr, hook: list[str], events: Sequence[str]) -> None:
    for event in events:
        _call(pagr, hook, event)


def _call(
    pagr: RunningPagr, hook: list[str], event: str, expected: bytes = b"", line: str = "git status"
) -> None:
    asked = {"hook_event_name": event, "session_id": "s", "cwd": str(pagr.repo)}
    env = pagr.scratch.env | {"CLAUDE_PROJECT_DIR": str(pagr.repo)}
    payload = json.dumps(asked | bash(line)).encode()
    done = subprocess.run(
        hook, input=payload, cwd=pagr.repo, env=env, capture_output=True, check=True
    )
    if expected not in done.stdout:
        raise RuntimeError(f"{hook[0]} printed {done.stdout!r}")
