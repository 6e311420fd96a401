"""The real OpenCode with a scripted model."""

import json
import time
from typing import ClassVar, Literal

from tools.drivers.chat_driver import ChatDriver
from tools.drivers.scratch import wait_until
from tools.drivers.terminal import Terminal
from tools.fakes.scripted_chat import PORT, Json, call

PATIENCE = 120  # A start takes some seconds of one core, on a machine that may have none to spare.

_DIALOG = "Allow always"
_REASON_BOX = "Reject permission"  # A subagent's dialog offers it after a no.
_AGAIN_SECONDS = 15
_PLUGIN_LIBRARY = "@opencode-ai/plugin"


class OpenCodeTerminal(Terminal):
    def wait_for(self, text: str, patience: float = PATIENCE) -> None:
        super().wait_for(text, patience)

    def wait_for_dialog(self) -> None:
        self.wait_for(_DIALOG)

    def has_dialog(self) -> bool:
        return _DIALOG in self.screen()

    def answer_dialog(self, answer: Literal["yes", "no"]) -> None:
        """Returns once that dialog has closed, or given way to one that reads differently."""
        self.wait_for_dialog()
        self.press_until_changed("Enter" if answer == "yes" else "Escape", "Permission required")
        if _REASON_BOX in self.screen():
            self.press_until_changed("Enter", _REASON_BOX)

    def press_until_changed(self, key: str, heading: str) -> None:
        """A dialog is drawn a moment before it takes keys. It is all that is below `heading`."""

        def dialog() -> str:
            return self.screen().partition(heading)[2]

        shown, next_press = wait_until(dialog, repr(heading), PATIENCE), 0.0

        def has_changed() -> bool:
            nonlocal next_press, shown
            now = dialog()
            if next_press and now != shown:
                return True
            if time.monotonic() >= next_press:
                shown, next_press = now, time.monotonic() + _AGAIN_SECONDS
                self.send_keys(key)
            return False

        wait_until(has_changed, f"{key} to be taken", PATIENCE)


class OpenCodeDriver(ChatDriver):
    NAME, TITLE = "opencode", "OpenCode"
    VARIABLES: ClassVar = {
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",  # They sign in to providers.
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",
        # The rest only make it start sooner. A short session never repays optimised code.
        "OPENCODE_DISABLE_FFF": "1",
        "OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER": "1",
        "OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
        "BUN_JSC_useDFGJIT": "0",
        "BUN_JSC_useFTLJIT": "0",
    }

    @staticmethod
    def shell(command: str) -> Json:
        return call("bash", command=command, description="A step of the task")

    def start_terminal(self, prompt: str, *arguments: str) -> OpenCodeTerminal:
        return self._open(OpenCodeTerminal, "--prompt", prompt, *arguments)

    def ask_always(self, **settings: object) -> None:
        self.configure(permission=dict.fromkeys(("bash", "edit", "webfetch"), "ask"), **settings)

    def configure(self, **settings: object) -> None:
        """With none, OpenCode's own defaults hold, and it runs commands unasked."""
        options = {"baseURL": f"http://127.0.0.1:{PORT}/v1"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        path = self._scratch.home / ".config/opencode/opencode.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        unused = dict.fromkeys(("snapshot", "lsp", "formatter"), False)
        path.write_text(
            json.dumps({"model": "s/m", "provider": {"s": provider}} | unused | settings)
        )

    def _write_settings(self) -> None:
        self.configure()
        # Before it loads any plugin, it waits for npm to fetch a library that Pagr's does not use.
        folder = self._scratch.home / ".config/opencode"
        (folder / "node_modules").mkdir(exist_ok=True)
        locked = {"packages": {"": {"dependencies": {_PLUGIN_LIBRARY: "*"}}}}
        (folder / "package-lock.json").write_text(json.dumps(locked))
