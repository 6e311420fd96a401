"""Playing the rounds against one installed Pagr, whose log and database grow throughout."""

import subprocess
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import Scratch
from tools.kill_rounds.agent import make_request, segments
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
        pagr.kill(*planned.victims)
        if "gateway" in planned.victims:
            time.sleep(_DRAIN_SECONDS)
            seen.gateway_kills.append(len(person.telegram.sent))
        _note_failure(seen, pagr.up(expect=None))
        seen.hooks += [run.result() for run in runs]


def _note_failure(seen: Observed, run: subprocess.CompletedProcess[str]) -> None:
    if run.returncode:
        command = " ".join(run.args[1:])
        seen.failed_commands.append(f"pagr {command} exited {run.returncode}: {run.stderr.strip()}")
