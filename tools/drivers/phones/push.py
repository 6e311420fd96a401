"""A stand-in for a phone's browser, on a fake push service that is reached under its real name."""

import re
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import httpx

from tools.drivers.dashboard_client import Dashboard
from tools.drivers.phones.base import Message, Phone
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR, Scratch
from tools.fakes.fake_push import HOSTS, FakePush
from tools.fakes.walled_network import WalledNetwork


@contextmanager
def push_network(scratch: Scratch, folder: Path) -> Iterator[WalledNetwork]:
    """Pagr posts only to the real hosts, so one started after this finds them through a proxy."""
    with WalledNetwork(folder, *HOSTS) as network:
        scratch.env |= {"https_proxy": network.proxy("http"), "SSL_CERT_FILE": str(network.ca_file)}
        yield network


class PushPhone(Phone):
    kind = "push"
    has_buttons = can_edit = True

    def __init__(self, network: WalledNetwork, name: str = "Pixel", host: str = HOSTS[0]) -> None:
        self.service = FakePush()
        self.name, self.id = name, str(uuid.uuid4())
        self._network, self._host = network, host
        self._browsers: list[Dashboard] = []

    def __enter__(self) -> Self:
        self.url = self.service.__enter__().url
        return self

    def __exit__(self, *exc_info: object) -> None:
        for browser in self._browsers:
            browser.http.close()
        self.service.__exit__()
        assert self.service.violations == []

    def link(self, pagr: RunningPagr, api_url: str, *options: str) -> None:
        """It has none of the other channels' options."""
        self.route(api_url)
        with self.adding(pagr, "--here") as link:
            self.sign_in(link)
            assert self.browser.first_page.url.path == "/channels"
            self.turn_on()
        self.wait_for(f"Notifications are on for {self.name}.")

    @contextmanager
    def adding(self, pagr: RunningPagr, *options: str) -> Iterator[str]:
        """Yields the link that `pagr channel add push` prints, and then waits for its end."""
        command, env = [PAGR, "channel", "add", "push", *options], pagr.scratch.env
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as adding:
            try:
                assert adding.stdout
                links = (re.search(r"http\S+", line) for line in adding.stdout)
                yield next(filter(None, links))[0]
                assert adding.wait(30) == 0
            finally:
                adding.kill()

    def route(self, api_url: str) -> None:
        self._network.host(self._host, api_url)

    def sign_in(self, link: str) -> None:
        self.browser = Dashboard(link)
        self._browsers.append(self.browser)

    def subscribe(self, server_key: str) -> None:
        self.subscription = self.service.subscribe(server_key, self._host)
        self.secret = self.subscription.path

    def turn_on(self, **changed: str) -> httpx.Response:
        self.subscribe(re.findall(r'data-key="([\w-]+)"', self.browser.get("/channels").text)[0])
        fields = {"id": self.id, "name": self.name, "endpoint": self.subscription.endpoint}
        fields |= self.subscription.keys | changed
        return self.browser.post("/channels/push/subscribe", **fields)

    def contents(self, message: Message | None = None) -> list[Any]:
        """What each push decrypted to, or each with this message's tag."""
        every = [push.content for push in self.subscription.pushes]
        return [content for content in every if message is None or content["tag"] == message.ref]

    def received(self) -> list[Message]:
        first: dict[str, Any] = {}
        for content in self.contents():
            first.setdefault(content["tag"], content)
        return [_message(content) for content in first.values()]

    def latest(self, message: Message) -> Message:
        return _message(self.contents(message)[-1])

    def press(self, message: Message, label: str) -> None:
        self.send_token(message, message.buttons[label]).raise_for_status()

    def send_token(self, message: Message, token: str) -> httpx.Response:
        """As the service worker does."""
        form = {"csrf": self.contents(message)[0]["csrf"], "token": token}
        return self.browser.http.post("/channels/push/press", data=form, follow_redirects=False)


def _message(content: Any) -> Message:
    text = f"{content['title']}\n{content['body']}"
    return Message(content["tag"], text, dict(content["buttons"]))
