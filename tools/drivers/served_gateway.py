"""`pagr gateway serve` in a scratch home, and pairing other scratch homes with it."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from tools.drivers.dashboard_client import Dashboard
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR, Scratch


def new_machine(home: Path) -> RunningPagr:
    home.mkdir()
    return RunningPagr(Scratch(home.resolve()))


class ServedGateway(RunningPagr):
    def __init__(self, home: Path, *options: str) -> None:
        home.mkdir()
        super().__init__(Scratch(home.resolve()))
        self.restarted(*options)

    def restarted(self, *options: str, stdin: str = "") -> Self:
        """To enter once more, in the same home."""
        self._command, self._stdin = [PAGR, "gateway", "serve", *options], stdin
        return self

    def __enter__(self) -> Self:
        with tempfile.TemporaryFile("w+") as stdin:
            stdin.write(self._stdin)
            stdin.seek(0)
            self.process = subprocess.Popen(
                self._command, env=self.scratch.env, stdin=stdin, stdout=subprocess.PIPE, text=True
            )
        self.greeting = ""
        for line in self.process.stdout or ():
            self.greeting += line
            if "until Ctrl-C" in line:
                break
        else:
            self.process.communicate()
            raise RuntimeError(f"pagr gateway serve exited {self.process.returncode}")
        self.url, self.printed_link = re.findall(r"https?://\S+", self.greeting)[:2]
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.process.terminate()
        self.process.communicate()
        super().__exit__()


def connect(scratch: Scratch, dashboard: Dashboard, *arguments: str | Path) -> str:
    """Runs `pagr connect`, enters its code, and returns what it printed after that."""
    with subprocess.Popen(
        [PAGR, "connect", *arguments],
        env=scratch.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as connecting:
        assert connecting.stdout
        said = ""
        try:
            for line in connecting.stdout:
                said += line
                if code := re.fullmatch(r"  (\w{4}-\w{4})\n", line):
                    dashboard.post("/devices/pair", code=code[1]).raise_for_status()
        except BaseException:
            connecting.kill()
            raise
    if connecting.returncode:
        raise AssertionError(f"pagr connect exited {connecting.returncode}:\n{said}")
    return said
