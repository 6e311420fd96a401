"""A throwaway home and an emptied environment in which to run the installed `pagr`."""

import json
import os
import subprocess
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

PAGR = str(Path(sysconfig.get_path("scripts")) / "pagr")
# First on every PATH, so that nothing here holds off the real machine's sleep.
STAND_INS = str(Path(__file__).resolve().parents[1] / "fakes" / "bin")
PATH = f"{STAND_INS}{os.pathsep}{os.defpath}"


def wait_until(condition: Callable[[], T | None], what: str, patience: float = 30) -> T:
    deadline = time.monotonic() + patience
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return result


class Scratch:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.state = home / ".pagr"
        self.program: list[str | Path] = [PAGR]
        self.env = {"HOME": str(home), "PATH": PATH, "LANG": "C.UTF-8"}

    def repository(self, name: str = "checkout-api") -> Path:
        folder = self.home / name
        subprocess.run(["git", "init", "-q", "-b", "main", folder], env=self.env, check=True)
        return folder

    def pagr(
        self, *args: str | Path, cwd: Path | None = None, stdin: str = "", expect: int | None = 0
    ) -> subprocess.CompletedProcess[str]:
        """Run to the end. Any exit code but `expect` is an error, unless that is None."""
        run = subprocess.run(
            [*self.program, *args],
            cwd=cwd or self.home,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )
        if expect not in (None, run.returncode):
            raise AssertionError(f"pagr {args} exited {run.returncode}:\n{run.stdout}{run.stderr}")
        return run

    def json_lines(self, *args: str) -> list[Any]:
        return [json.loads(line) for line in self.pagr(*args, "--json").stdout.split("\n")[:-1]]
