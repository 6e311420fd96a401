"""Playing the rounds against one installed Pagr, whose log and database grow throughout."""

import signal
import subprocess
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import Scratch
from tools.kill_rounds.agent import log_size, make_request, segments
from tools.kill_rounds.observed import Observed
from tools.kill_rounds.person import Person
from tools.kill_rounds.plan import Round

_AUDITS = (("log", "verify"), ("replay",))
_DRAIN_SECONDS = 0.1  # For Telegram to read what a dead gateway had already written.


def play(
    scratch: Scratch, rounds: Iterable[Round], on_round: Callable[[int], None] = lambda _: None
) -> Observed:
    seen, person = Observed(), Person()
    with person.telegram, RunningPagr(scratch) as pagr:
        pagr.link(person.telegram)
        pagr.set("smart-approvals", "on")
        for number, planned in enumerate(rounds, 1):
            _play_round(pagr, person, planned, seen)
            on_round(number)
        # No `pagr down`: it would deny what is stuck, which the judge must see.
        with suppress(TimeoutError):
            pagr.pending(0)
        for audit in _AUDITS:
            _note_failure(seen, scratch.pagr(*audit, expect=None))
    seen.log = b"".join(segment.read_bytes() for segment in segments(pagr.home.event_log))
    seen.texts = [message["text"] for message in person.telegram.sent]
    seen.replies = person.replies
    return seen


def _play_round(pagr: RunningPagr, person: Person, planned: Round, seen: Observed) -> None:
    person.expect(planned.requests)
    with ThreadPoolExecutor(len(planned.requests)) as agents:
        runs = [
            agents.submit(make_request, pagr.agent, request, pagr.home.event_log)
            for request in planned.requests
        ]
        time.sleep(planned.kill_after)
        _harm(pagr, planned, seen)
        if "down" in planned.harms or ("kill" in planned.harms and "gateway" in planned.victims):
            time.sleep(_DRAIN_SECONDS)
            seen.gateway_kills.append(len(person.telegram.sent))
        if planned.harms != ("freeze",):
            _note_failure(seen, pagr.up(expect=None))
        seen.hooks += [run.result() for run in runs]


def _harm(pagr: RunningPagr, planned: Round, seen: Observed) -> None:
    if "freeze" in planned.harms:
        pagr.signal(signal.SIGSTOP, *planned.victims)
        time.sleep(planned.frozen_for)
    if "kill" in planned.harms:
        pagr.kill(*planned.victims)
    else:
        pagr.signal(signal.SIGCONT, *planned.victims)
    if "down" in planned.harms:
        _note_failure(seen, pagr.scratch.pagr("down", expect=None))
        seen.downs.append(log_size(pagr.home.event_log))


def _note_failure(seen: Observed, run: subprocess.CompletedProcess[str]) -> None:
    if run.returncode:
        command = " ".join(run.args[1:])
        seen.failed_commands.append(f"pagr {command} exited {run.returncode}: {run.stderr.strip()}")
