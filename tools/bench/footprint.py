"""What Pagr costs while nothing happens, how soon it heals, and what its quick commands cost."""

import os
import signal
import subprocess
import sys
import time
from functools import partial
from itertools import product

from pagr.services import locks
from tools.bench.measure import Bench, medians, megabytes, processor_seconds, report
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR
from tools.fakes.fake_telegram import FakeTelegram

_IDLE_SECONDS = 60
_BARE = "python -c pass"


def idle(bench: Bench) -> None:
    with RunningPagr(bench.scratch, supervised=True) as pagr, FakeTelegram() as telegram:
        pagr.link(telegram)
        hook = pagr.agent.ask("pnpm add zod")
        telegram.wait_for("Wants to run")
        telegram.say("yes")
        hook.output()
        pids = [locks.named(pagr.home, name)[0] for name in ("bridge", "gateway", "supervisor")]
        time.sleep(12)  # Until its worker threads have ended.
        before = sum(map(processor_seconds, pids))
        time.sleep(_IDLE_SECONDS)
        share = (sum(map(processor_seconds, pids)) - before) / _IDLE_SECONDS
        sizes = list(map(megabytes, pids))
    each = " + ".join(f"{size:.0f}" for size in sizes)
    report(
        "bridge + gateway + supervisor, Telegram linked",
        f"{each} = {sum(sizes):.0f} MB, {share:.2%} of a core",
    )


def healing(bench: Bench) -> None:
    with RunningPagr(bench.scratch, supervised=True) as pagr, FakeTelegram() as telegram:
        pagr.link(telegram)
        for harm, service in product((signal.SIGKILL, signal.SIGSTOP), ("bridge", "gateway")):
            command = f"pnpm add {service}-{harm.name.lower()}"
            hook = pagr.agent.ask(command)
            prompt = telegram.wait_for(command)["message_id"]
            time.sleep(1)  # A gateway that dies in mid-send has to ask which prompt is meant.
            began = time.monotonic()
            os.kill(locks.named(pagr.home, service)[0], harm)
            telegram.say("yes", reply_to=prompt)
            behavior = (hook.decision(patience=90) or {}).get("behavior")
            report(
                f"{harm.name} of the {service}", f"{behavior} in {time.monotonic() - began:.1f} s"
            )


def commands(bench: Bench) -> None:
    with RunningPagr(bench.scratch) as pagr:
        run = partial(
            subprocess.run, env=bench.scratch.env, cwd=pagr.repo, capture_output=True, check=True
        )
        rivals = {
            f"python -c {code}": partial(run, [sys.executable, "-c", code])
            for code in ("pass", "import typer")
        }
        for command in ("--help", "status", "classify -- ls"):
            rivals[f"pagr {command}"] = partial(run, [PAGR, *command.split()])
        taken = medians(rivals, 20)
    for name, seconds in taken.items():
        report(name, f"{seconds * 1000:.0f} ms  {seconds / taken[_BARE]:.1f}×")
