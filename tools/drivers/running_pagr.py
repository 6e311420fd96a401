"""The installed Pagr, running in a scratch home, as a person would have set it up."""

import os
import re
import signal
import subprocess
from pathlib import Path
from typing import Any, Self

from pagr.services import background, control, locks
from pagr.services.stopping import holding_up_lock
from pagr.state.home import Home
from pagr.state.role import Service
from tools.drivers.hook_runner import HookRunner, Json
from tools.drivers.scratch import PAGR, Scratch, wait_until
from tools.fakes.fake_telegram import FakeTelegram


class RunningPagr:
    """Entering runs `pagr up` in a new repository. Leaving stops all that was started."""

    def __init__(self, scratch: Scratch, supervised: bool = False) -> None:
        """Unless it is `supervised`, a process that ends stays down, so a test can look at that."""
        self.scratch = scratch
        self._supervised = supervised
        self.home = Home(scratch.state)
        self.repo = scratch.repository()
        self._agents: list[HookRunner] = []
        self.agent = self.another_agent(self.repo)

    def __enter__(self) -> Self:
        (self.scratch.home / ".claude").mkdir(exist_ok=True)
        self.up()
        return self

    def __exit__(self, *exc_info: object) -> None:
        for agent in self._agents:
            agent.stop()
        self.kill("bridge", "gateway")
        for service in ("bridge", "gateway", "supervisor"):
            self.home.spare_lock(service).unlink(missing_ok=True)

    def another_agent(self, folder: Path) -> HookRunner:
        self._agents.append(HookRunner(self.scratch, folder, f"session-{len(self._agents)}"))
        return self._agents[-1]

    def up(self, expect: int | None = 0) -> subprocess.CompletedProcess[str]:
        run = self.scratch.pagr("up", "--yes", "--port", "0", cwd=self.repo, expect=expect)
        if not self._supervised:
            self.end_supervisor()
        return run

    def end_supervisor(self) -> None:
        with holding_up_lock(self.home):
            background.end_supervisor(self.home)

    def set(self, name: str, value: str) -> None:
        self.scratch.pagr("settings", "set", name, value)

    def sign_in_link(self) -> str:
        return str(control.call(self.home, "gateway", "dashboard.link")["localUrl"])

    def link(self, telegram: FakeTelegram) -> None:
        command = [PAGR, "channel", "add", "telegram", "--api-url", telegram.url]
        command += ["--per-second", "100"]
        env = self.scratch.env | {"PAGR_TELEGRAM_TOKEN": telegram.token}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as adding:
            assert adding.stdout
            links = (re.search(r"t\.me/\w+\?start=(\S+)", line) for line in adding.stdout)
            telegram.say(f"/start {next(filter(None, links))[1]}")
            if adding.wait(30):
                raise RuntimeError("Telegram was not linked")
        telegram.wait_for("Linked.")

    def kill(self, *services: Service) -> None:
        """`kill -9`, of all of them at once. They stay down."""
        self.end_supervisor()
        self.signal(signal.SIGKILL, *services)
        self.await_exit(*services)

    def signal(self, number: int, *services: Service) -> None:
        pids = [locks.holder(self.home, service) for service in services]
        for pid in filter(None, pids):
            os.kill(pid, number)

    def await_exit(self, *services: Service) -> None:
        def gone() -> bool:
            return not any(locks.is_held(self.home, service) for service in services)

        wait_until(gone, f"the {' and the '.join(services)} to end")

    def pending(self, count: int = 1) -> list[Json]:
        """Wait until exactly this many requests are pending."""

        def listed() -> tuple[list[Json]] | None:
            pending = control.call(self.home, "bridge", "status")["pending"]
            return (pending,) if len(pending) == count else None

        return wait_until(listed, f"{count} pending requests")[0]

    def endings(self) -> list[tuple[str, str | None]]:
        return [(row["outcome"], row["decidedBy"]) for row in self.scratch.json_lines("replay")]

    def events(self, kind: str = "") -> list[Any]:
        records = self.scratch.json_lines("log", "tail", "-n", "1000000")
        return [record["event"] for record in records if record["event"]["type"].startswith(kind)]
