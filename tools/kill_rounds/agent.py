"""One planned request, made through a real hook process."""

import select
import signal
import threading
import time
from pathlib import Path

from tools.drivers.hook_runner import Hook, HookRunner, bash
from tools.kill_rounds.observed import HookRun
from tools.kill_rounds.plan import Request

# Enough for a restart on a busy machine, yet well short of the deadline that would free the hook.
_PATIENCE_SECONDS = 60


def segments(log_folder: Path) -> list[Path]:
    return sorted(log_folder.glob("*.jsonl"))


def log_size(log_folder: Path) -> int:
    return sum(segment.stat().st_size for segment in segments(log_folder))


def make_request(runner: HookRunner, request: Request, log_folder: Path) -> HookRun:
    time.sleep(request.starts_after)
    hook = runner.ask(request.command)
    terminal = threading.Timer(request.terminal_after, _use_terminal, (runner, request, hook))
    terminal.start()

    assert hook.process.stdout
    hung = not select.select([hook.process.stdout], [], [], _PATIENCE_SECONDS)[0]
    log_bytes = log_size(log_folder)
    if hung:
        hook.process.kill()
    printed, errors = hook.process.communicate(timeout=_PATIENCE_SECONDS)
    terminal.join()

    code = hook.process.returncode
    ended_by_us = hung or (request.terminal == "drops_hook" and code == -signal.SIGTERM)
    failed = errors or (code and not ended_by_us)
    return HookRun(
        request.command,
        printed,
        log_bytes,
        harmless=not request.replies,
        terminal=request.terminal is not None,
        hung=hung,
        complaint=f"exit {code}: {errors!r}" if failed else "",
    )


def _use_terminal(runner: HookRunner, request: Request, hook: Hook) -> None:
    if request.terminal == "drops_hook":
        hook.process.terminate()
    elif request.terminal == "runs_it":
        runner.event("PostToolUse", **bash(request.command)).output()
