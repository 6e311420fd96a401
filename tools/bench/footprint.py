"""What Pagr costs while nothing happens, and what its quick commands cost."""

import subprocess
import sys
import time
from functools import partial

from pagr import control
from tools.bench.measure import Bench, medians, megabytes, processor_seconds, report
from tools.fake_telegram import FakeTelegram
from tools.running_pagr import RunningPagr
from tools.scratch import PAGR

_IDLE_SECONDS = 60


def idle(bench: Bench) -> None:
    with RunningPagr(bench.scratch) as pagr, FakeTelegram() as telegram:
        pagr.link(telegram)
        hook = pagr.agent.ask("pnpm add zod")
        telegram.wait_for("Wants to run")
        telegram.say("yes")
        hook.output()
        pids = [control.call(pagr.home, name, "status")["pid"] for name in ("bridge", "gateway")]
        time.sleep(12)  # Until its worker threads have ended.
        before = sum(map(processor_seconds, pids))
        time.sleep(_IDLE_SECONDS)
        share = (sum(map(processor_seconds, pids)) - before) / _IDLE_SECONDS
        bridge, gateway = map(megabytes, pids)
    report(
        "bridge + gateway, Telegram linked",
        f"{bridge:.0f} + {gateway:.0f} MB, {share:.2%} of a core",
    )


def commands(bench: Bench) -> None:
    with RunningPagr(bench.scratch) as pagr:
        run = partial(
            subprocess.run, env=bench.scratch.env, cwd=pagr.repo, capture_output=True, check=True
        )
        rivals = {"python -c pass": partial(run, [sys.executable, "-c", "pass"])}
        for command in ("--help", "status", "classify -- ls"):
            rivals[f"pagr {command}"] = partial(run, [PAGR, *command.split()])
        for name, seconds in medians(rivals, 20).items():
            report(name, f"{seconds * 1000:.0f} ms")
