"""The real Gemini CLI with a scripted model."""

import json
from typing import ClassVar

from tools.drivers.chat_driver import ChatDriver
from tools.fakes.scripted_chat import PORT, Json, call


class GeminiDriver(ChatDriver):
    NAME, TITLE = "gemini", "Gemini CLI"
    VARIABLES: ClassVar = {
        "GEMINI_API_KEY": "made-up",
        "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{PORT}",
    }
    LAUNCHER = "tools.drivers.gemini_launcher"

    @staticmethod
    def shell(command: str) -> Json:
        return call("run_shell_command", command=command, description="A step of the task")

    def configure(self, **settings: object) -> None:
        offline = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-flash"},
            "privacy": {"usageStatisticsEnabled": False},
        }
        (self._scratch.home / ".gemini/settings.json").write_text(json.dumps(offline | settings))

    def _write_settings(self) -> None:
        folder = self._scratch.home / ".gemini"
        folder.mkdir(exist_ok=True)
        (folder / "trustedFolders.json").write_text(json.dumps({str(self._repo): "TRUST_FOLDER"}))
        self.configure()
