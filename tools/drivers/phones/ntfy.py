"""A stand-in for the ntfy app, on the real server."""

import json
import re
import subprocess
from contextlib import suppress
from typing import Any, Self

import httpx

from tools.drivers.ntfy_server import PROTECTED, UNLIMITED, NtfyServer
from tools.drivers.phones.base import Message, Phone
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR

Json = dict[str, Any]

_TAP_AGAIN_SECONDS = 15  # A tap that comes just as the gateway subscribes can go unheard.

_PUSH_BYTES = 4000


class NtfyPhone(Phone):
    kind = "ntfy"
    has_buttons = can_edit = True

    def __init__(self, settings: dict[str, object] = PROTECTED) -> None:
        self.server = NtfyServer(settings)
        self.secret = self.server.tokens["pagr"]
        self.topic = ""
        self.instructions = ""  # What `pagr channel add` printed.
        self._account = {"Authorization": f"Bearer {self.server.tokens['phone']}"}

    def __enter__(self) -> Self:
        self.url = self.server.__enter__().url
        self.http = httpx.Client(
            base_url=self.url, headers=UNLIMITED, trust_env=False, verify=False, timeout=30
        )
        return self

    def __exit__(self, *exc_info: object) -> None:
        try:
            for event in self.from_pagr() if self.topic else []:
                assert "content_type" not in event, "the app would read an agent's text as markup"
                assert not self.secret or self.secret not in event["line"], "readers see the token"
                assert len(event["line"].encode()) < _PUSH_BYTES, "a push service would cut it"
        finally:
            self.http.close()
            self.server.__exit__()

    def link(self, pagr: RunningPagr, api_url: str, *options: str) -> None:
        command = [PAGR, "channel", "add", "ntfy", "--api-url", api_url, "--phone-url", self.url]
        env = pagr.scratch.env | {"PAGR_NTFY_TOKEN": self.secret}
        with subprocess.Popen(
            [*command, *options],
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as adding:
            try:
                assert adding.stdout
                for line in adding.stdout:
                    self.instructions += line
                    if found := re.search(r"Topic: +(\S+)", line):
                        self.topic = found[1]
                        self.press(self.wait_for("Tap Link"), "Link")
                    if line.startswith("Waiting"):
                        break
                with suppress(subprocess.TimeoutExpired):
                    adding.wait(_TAP_AGAIN_SECONDS)
                if adding.returncode is None:
                    self.press(self.wait_for("Tap Link"), "Link")
                assert adding.wait(30) == 0, self.instructions
            finally:
                adding.kill()
        self.wait_for("Linked.")

    def events(self, topic: str) -> list[Json]:
        """All that the server has cached, each with the line that it came as."""
        reply = self.http.get(f"{topic}/json?poll=1&since=all", headers=self._account)
        lines = reply.raise_for_status().text.split("\n")[:-1]
        return [json.loads(line) | {"line": line} for line in lines]

    def from_pagr(self) -> list[Json]:
        return [e for e in self.events(self.topic) if e.get("sequence_id", "").startswith("pagr-")]

    def received(self) -> list[Message]:
        first: dict[str, Json] = {}
        for event in self.from_pagr():
            first.setdefault(event["sequence_id"], event)
        return [_message(event) for event in first.values()]

    def latest(self, message: Message) -> Message:
        return _message([e for e in self.from_pagr() if e["sequence_id"] == message.ref][-1])

    def say(self, text: str, quoting: Message | None = None) -> None:
        self.publish({"message": text})

    def publish(self, fields: Json) -> None:
        content = {"topic": self.topic} | fields
        self.http.post("", json=content, headers=self._account).raise_for_status()

    def press(self, message: Message, label: str) -> None:
        """As the app does: to the button's own address, and without the account."""
        event = next(e for e in self.from_pagr() if e["sequence_id"] == message.ref)
        action = next(action for action in event["actions"] if action["label"] == label)
        assert action["action"] == "http" and action["url"].startswith(f"{self.url}/")
        self.http.post(action["url"], content=message.buttons[label]).raise_for_status()

    def meddle(self, prompt: Message) -> None:
        self.http.post(self.topic, content="yes")  # Refused, unless the topic is open.
        approval = re.findall(r"[0-9a-f]{32}", prompt.ref)[0]
        for junk in ("yes", "status", f"a.{approval}.{'0' * 24}", "\x01" * 4000, "🔐", "{"):
            self.http.post(f"{self.topic}-taps", content=junk).raise_for_status()

    def limit_rate(self, per_second: float) -> None:
        every = f"{int(1000 / per_second)}ms"
        limit = {"visitor-request-limit-burst": 5, "visitor-request-limit-replenish": every}
        self.server.restart(limit)


def _message(event: Json) -> Message:
    buttons = {action["label"]: action["body"] for action in event.get("actions", [])}
    return Message(event["sequence_id"], event["message"], buttons)
