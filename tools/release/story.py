"""An afternoon with a release on two machines, which leaves every kind of thing that it stores.

The desk serves the gateway and has a bridge of its own. The laptop is paired with it.
"""

import json
import subprocess
from pathlib import Path

from tools.drivers.dashboard_client import Dashboard
from tools.drivers.hook_runner import Json
from tools.drivers.scratch import wait_until
from tools.fakes.fake_telegram import BOT, FakeTelegram
from tools.release import passkey
from tools.release.installing import Environment
from tools.release.machine import Machine, hook_input, relocated, reply
from tools.release.tap import Tap, said_by, websocket_messages

ROOT = Path("/srv")
GATEWAY_PORT, TAPPED_PORT, TELEGRAM_PORT = 7247, 7248, 7249
PASSWORD = "correct horse battery"
TELEGRAM_TOKEN = f"{BOT}:{'made-up' * 5}"
SETTINGS = {
    "smart-approvals": "on",
    "approval-timeout": "900",
    "high-risk-by-text": "off",
    "text-delay": "0",
    "notifications": "progress",
    "away": "on",
    "sms-starts-agents": "on",
    "public-url": f"http://127.0.0.1:{TAPPED_PORT}",
}

_WRITE_PLIST = """\
from pagr.home import Home
from pagr.login.service import LoginService
LoginService(Home.locate(), "darwin").install()
"""


class Story:
    def __init__(
        self, installed: Environment, desk: Machine, laptop: Machine, telegram: FakeTelegram
    ) -> None:
        self.desk, self.laptop, self.telegram = desk, laptop, telegram
        self.hook_exchanges: list[Json] = []
        self._installed = installed
        self._wire = Tap(("127.0.0.1", TAPPED_PORT), ("127.0.0.1", GATEWAY_PORT))
        self._hook_socket = str(desk.state / "run/bridge.sock")
        self._hooks = Tap(str(ROOT / "tap.sock"), self._hook_socket)

    def play(self) -> None:
        dashboard = self._set_up_desk()
        self._ask_at_desk()
        self._pair_laptop(dashboard)
        self._work_on_laptop(dashboard)
        self._install_login_services()

    def frames(self) -> list[Json]:
        return [
            {"from": "bridge" if from_bridge else "gateway", "text": text}
            for heard in self._wire.connections
            if heard and heard[0].data.startswith(b"GET /v1/bridge")
            for from_bridge, text in websocket_messages(heard)
        ]

    def _set_up_desk(self) -> Dashboard:
        desk = self.desk
        dashboard = desk.serve(GATEWAY_PORT)
        desk.pagr("up", "--yes", cwd=desk.repository("checkout-api"))
        desk.pagr("project", "add", desk.repository("site"), "--name", "Café", "--alias", "www")
        by_name = desk.visit(desk.printed("dashboard")["url"].replace("127.0.0.1", "localhost"))
        added = by_name.post("/settings/passkey", name="Phone", passkey=passkey.made_for(by_name))
        added.raise_for_status()
        by_name.get("/confirm")
        by_name.post("/confirm", passkey=passkey.proof_for(by_name)).raise_for_status()
        by_name.post("/settings/password", new=PASSWORD).raise_for_status()
        dashboard = desk.visit(f"{dashboard.origin}/sign-in")
        dashboard.post("/sign-in", password="a wrong guess")
        dashboard.post("/sign-in", password=PASSWORD).raise_for_status()
        dashboard.get("/devices")
        for name, value in SETTINGS.items():
            desk.pagr("settings", "set", name, value)
        desk.link(self.telegram)
        return dashboard

    def _ask_at_desk(self) -> None:
        api, site = self.desk.home / "checkout-api", self.desk.home / "site"
        ask = "PermissionRequest"
        self._hook("claude", api, "PreToolUse", "pnpm add zod", tool_use_id="call-1")
        self._hook("claude", api, ask, "pnpm add zod", "yes")
        self._hook("claude", api, "PostToolUse", "pnpm add zod", tool_use_id="call-1")
        self._hook("claude", site, ask, "pnpm add left-pad", "no, use “padStart”")
        self._hook("claude", api, ask, "git status")
        self._hook("claude", api, "PreToolUse", "git push --force", permission_mode="auto")
        self._hook("claude", api, ask, "git push --force", "no")
        self._hook("claude", self.desk.home, ask, "git status")  # In no project.
        self._hook("claude", api, "SessionEnd", "")
        self._hook("codex", api, ask, "pip install rich", "yes")
        self._hook("codex", api, "PostToolUse", "pip install rich")
        self._hook("codex", site, ask, "cargo add serde", "no")
        self._hook("codex", site, ask, "git diff")
        self._hook("codex", site, "Stop", "")
        self.telegram.say("start claude on www: say The footer is mended.")
        self.telegram.wait_for("finished: The footer is mended.")
        self.desk.pagr("sessions", "disable")

    def _hook(
        self, agent: str, folder: Path, event: str, command: str, text: str = "", **fields: object
    ) -> None:
        installed = self.desk.hook_command(agent, event)
        tapped = [relocated(word, {self._hook_socket: ROOT / "tap.sock"}) for word in installed]
        payload = hook_input(event, folder, command, **fields)
        hook = self.desk.run_hook(tapped, folder, payload)
        if text:
            reply(self.telegram, command, text)
        printed, heard = hook.output().decode(), self._hooks.connections[-1]
        self.hook_exchanges.append(
            {"agent": agent, "folder": str(folder), "input": payload, "texted": text}
            | {"request": heard[0].data.decode(), "reply": said_by(False, heard)}
            | {"printed": printed}
        )

    def _pair_laptop(self, dashboard: Dashboard) -> None:
        self.laptop.connect(SETTINGS["public-url"], dashboard, "laptop")
        self.laptop.pagr("up", "--yes", cwd=self.laptop.repository("billing"))
        for name in ("sketch", "notes"):
            self.laptop.pagr("project", "add", self.laptop.repository(name))
        self._await_frame('"notes"')

    def _work_on_laptop(self, dashboard: Dashboard) -> None:
        laptop, telegram, billing = self.laptop, self.telegram, self.laptop.home / "billing"
        for command, text in (("npm install dayjs", "yes"), ("npm install moment", "no, too big")):
            hook = laptop.ask(billing, command)
            reply(telegram, command, text)
            hook.output()
        failure = hook_input(
            "PostToolUseFailure", billing, "npm install dayjs", error="Exit code 7"
        )
        laptop.run_hook(laptop.hook_command("claude"), billing, failure).output()
        laptop.ask(billing, "git log").output()
        telegram.say("start claude on billing: chatter")
        telegram.wait_for("chattered")
        telegram.say("tell billing: hold")
        telegram.wait_for("has your message")
        telegram.say("stop billing")
        telegram.wait_for("was stopped")
        self._remove(dashboard, "sketch")
        for words in ("project.removed", "device.heartbeat", '"pong"'):
            self._await_frame(words)
        laptop.pagr("down")
        wait_until(lambda: "Offline" in dashboard.read("/devices"), "the laptop to leave")
        self._remove(dashboard, "notes")  # It is still to be told.

    def _remove(self, dashboard: Dashboard, name: str) -> None:
        device = json.loads((self.laptop.state / "config.json").read_bytes())["deviceId"]
        projects = self.laptop.printed("project", "list")
        (project,) = (each["projectId"] for each in projects if each["displayName"] == name)
        dashboard.post("/projects/remove", device=device, project=project).raise_for_status()

    def _await_frame(self, words: str) -> None:
        wait_until(lambda: any(words in frame["text"] for frame in self.frames()), words, 60)

    def _install_login_services(self) -> None:
        self.desk.pagr("daemon", "install")
        command = [str(self._installed.python), "-I", "-c", _WRITE_PLIST]
        subprocess.run(command, env=self.desk.env, check=True)
        self.desk.pagr("down")
