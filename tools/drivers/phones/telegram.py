"""A person's Telegram, on the fake Bot API."""

import re
import subprocess
from typing import Self

from tools.drivers.phones.base import Message, Phone
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR
from tools.fakes.fake_telegram import PERSON, STRANGER, FakeTelegram
from tools.fakes.telegram_rules import Json


class TelegramPhone(Phone):
    kind = "telegram"
    has_buttons = can_edit = can_quote = True

    def __enter__(self) -> Self:
        self.fake = FakeTelegram().__enter__()
        self.url, self.secret = self.fake.url, self.fake.token
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.fake.__exit__()
        assert self.fake.violations == []
        for sent in (*self.fake.sent, *self.fake.edits):
            assert sent["chat_id"] == PERSON, "Pagr wrote to a stranger"
            assert "parse_mode" not in sent, "Telegram would read an agent's text as markup"
            assert sent["link_preview_options"]["is_disabled"], "Telegram would fetch its links"

    def link(self, pagr: RunningPagr, api_url: str, *options: str) -> None:
        command = [PAGR, "channel", "add", "telegram", "--api-url", api_url, *options]
        env = pagr.scratch.env | {"PAGR_TELEGRAM_TOKEN": self.secret}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as adding:
            try:
                assert adding.stdout
                links = (re.search(r"t\.me/\w+\?start=(\S+)", line) for line in adding.stdout)
                self.say(f"/start {next(filter(None, links))[1]}")
                assert adding.wait(30) == 0, "Telegram was not linked"
            finally:
                adding.kill()
        self.wait_for("Linked.")

    def received(self) -> list[Message]:
        return [_message(sent) for sent in list(self.fake.sent)]

    def latest(self, message: Message) -> Message:
        edits = [edit for edit in list(self.fake.edits) if str(edit["message_id"]) == message.ref]
        return _message(edits[-1]) if edits else message

    def say(self, text: str, quoting: Message | None = None) -> None:
        self.fake.say(text, reply_to=int(quoting.ref) if quoting else None)

    def press(self, message: Message, label: str) -> None:
        self.fake.press(int(message.ref), message.buttons[label])

    def meddle(self, prompt: Message) -> None:
        self.fake.say("yes", user_id=STRANGER)
        self.fake.say("yes", chat_type="group")
        self.fake.say("yes", forwarded=True)
        self.fake.press(int(prompt.ref), prompt.buttons["Approve"], user_id=STRANGER)

    def limit_rate(self, per_second: float) -> None:
        self.fake.per_second = per_second


def _message(sent: Json) -> Message:
    rows = sent.get("reply_markup", {}).get("inline_keyboard", [])
    buttons = {button["text"]: button["callback_data"] for row in rows for button in row}
    message = Message(str(sent["message_id"]), sent["text"], buttons)
    units = sent["text"].encode("utf-16-le")
    for entity in sent.get("entities", []):
        styled = units[2 * entity["offset"] :][: 2 * entity["length"]].decode("utf-16-le")
        (message.bold if entity["type"] == "bold" else message.code).append(styled)
    return message
