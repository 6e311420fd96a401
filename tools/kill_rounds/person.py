"""The person at the other end of Telegram, who replies to each prompt as the plan says."""

import threading

from tools.drivers.hook_runner import Json
from tools.fakes.fake_telegram import FakeTelegram
from tools.kill_rounds.judge import prompted_command
from tools.kill_rounds.plan import Request


class Person:
    def __init__(self) -> None:
        self.telegram = FakeTelegram(on_text=self._read)
        self.replies: list[tuple[str, str]] = []
        self._requests: dict[str, Request] = {}

    def expect(self, requests: tuple[Request, ...]) -> None:
        self._requests |= {request.command: request for request in requests}

    def _read(self, method: str, message: Json) -> None:
        request = self._requests.get(prompted_command(message["text"]) or "")
        if request and method == "sendMessage":
            arguments = (request, message["message_id"])
            threading.Timer(request.replies_after, self._reply, arguments).start()

    def _reply(self, request: Request, message_id: int) -> None:
        for word in request.replies:
            self.replies.append((request.command, word))
            self.telegram.say(word, reply_to=message_id)
