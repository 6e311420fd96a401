"""The installed plugin under Node, given events in the shapes that OpenCode 1.19.5 sends.

A test decides when each of the plugin's replies is taken, so it can stage either side of a race.
"""

import itertools
import json
import shutil
import subprocess
import threading
from pathlib import Path
from typing import Any, Self

from tools.drivers.scratch import Scratch, wait_until

Json = dict[str, Any]

NODE = shutil.which("node")
PLUGIN = ".config/opencode/plugins/pagr.js"
SESSION = "ses_main"
PATIENCE = 60


class FakeOpenCode:
    def __init__(self, scratch: Scratch, folder: Path) -> None:
        host = Path(__file__).with_name("opencode_host.mjs")
        self.process = subprocess.Popen(
            [str(NODE), host, scratch.home / PLUGIN, folder],
            env=scratch.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.said: list[Json] = []
        self._numbers = itertools.count(1)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.process.kill()
        self._reader.join()
        self.process.__exit__(None, None, None)

    def hook(self, name: str, *args: object) -> int:
        number = next(self._numbers)
        self._send({"id": number, "hook": name, "args": args})
        return number

    def event(self, kind: str, **properties: object) -> int:
        return self.hook("event", {"event": {"type": kind, "properties": properties}})

    def error_of(self, number: int) -> str | None:
        """Wait for that hook to end."""

        def ended() -> Json | None:
            return next((one for one in self.said if one.get("returned") == number), None)

        error: str | None = wait_until(ended, "the plugin's hook to end", PATIENCE)["error"]
        return error

    def posts(self, part: str) -> list[Json]:
        return [one for one in self.said if part in one.get("url", "")]

    def post(self, part: str) -> Json:
        """Wait for the first request with this in its address."""
        return wait_until(lambda: self.posts(part), f"a request to {part}", PATIENCE)[0]

    def respond(self, post: Json, ok: bool = True) -> None:
        self._send({"post": post["post"], "ok": ok})

    def begin(self, call: str, tool: str, session: str = SESSION, **args: object) -> int:
        about = {"tool": tool, "sessionID": session, "callID": call}
        return self.hook("tool.execute.before", about, {"args": args})

    def ask(self, request: str, call: str, permission: str, **metadata: object) -> int:
        return self.event(
            "permission.asked",
            id=request,
            sessionID=SESSION,
            permission=permission,
            patterns=["*"],
            metadata=metadata,
            always=["*"],
            tool={"messageID": "msg_1", "callID": call},
        )

    def ask_to_run(self, name: str, command: str) -> int:
        """`name` is both the call's id and the request's."""
        if error := self.error_of(self.begin(name, "bash", command=command)):
            raise RuntimeError(error)
        return self.ask(name, name, "bash", command=command)

    def replied(self, request: str, reply: str) -> None:
        self.event("permission.replied", sessionID=SESSION, requestID=request, reply=reply)

    def take(self, request: str) -> Json:
        """Accept the plugin's reply to a dialog."""
        post = self.post(f"/permission/{request}/reply")
        body: Json = post["body"]
        self.replied(request, body["reply"])
        self.respond(post)
        return body

    def end(self, call: str, status: str = "completed", **state: object) -> None:
        part = {"type": "tool", "sessionID": SESSION, "messageID": "msg_1", "callID": call}
        self.event("message.part.updated", part=part | {"state": {"status": status, **state}})

    def status(self, kind: str, session: str = SESSION) -> None:
        self.event("session.status", sessionID=session, status={"type": kind})

    def turn(self, words: str, session: str = SESSION, **ending: object) -> None:
        """A whole one, with no tool call."""
        number = next(self._numbers)
        model = {"providerID": "s", "modelID": "m", "variant": "high"}
        prompt = {"message": {"agent": "plan", "model": model}}
        self.hook("chat.message", {"sessionID": session}, prompt)
        self.status("busy", session)
        info = {"id": f"msg_{number}", "sessionID": session, "role": "assistant"}
        info_then = info | {"time": {"created": number}}
        self.event("message.updated", info=info_then)
        part = {"type": "text", "sessionID": session, "messageID": info["id"], "text": words}
        self.event("message.part.updated", part=part)
        self.event("message.updated", info=info_then | (ending or {"finish": "stop"}))
        self.status("idle", session)

    def _send(self, message: Json) -> None:
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def _read(self) -> None:
        for line in self.process.stdout or ():
            self.said.append(json.loads(line))
