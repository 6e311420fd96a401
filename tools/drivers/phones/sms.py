"""A phone that Pagr reaches by SMS, through the fake Twilio."""

import re
import subprocess
from typing import Self

from tools.drivers.phones.base import Message, Phone
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR
from tools.fakes.fake_twilio import NUMBER, PERSON, FakeTwilio


class SmsPhone(Phone):
    kind = "sms"

    def __enter__(self) -> Self:
        self.twilio = FakeTwilio().__enter__()
        self.url, self.secret = self.twilio.url, self.twilio.token
        self.printed = ""  # By the last `link`.
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.twilio.__exit__()
        if self.twilio.violations:
            raise AssertionError(f"Twilio's rules were broken: {self.twilio.violations}")

    def link(self, pagr: RunningPagr, api_url: str, *options: str) -> None:
        command = [PAGR, "channel", "add", "sms", "--from", NUMBER, "--to", PERSON]
        command += ["--account-sid", self.twilio.account_sid, "--api-url", api_url, *options]
        env = pagr.scratch.env | {"PAGR_TWILIO_TOKEN": self.secret}
        before, self.printed = len(self.received()), ""
        with subprocess.Popen(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as adding:
            assert adding.stdout
            try:
                for line in adding.stdout:
                    self.printed += line
                    if re.fullmatch(r"\d{6}", line.strip()):
                        self.say(line.strip())
                        break
                status = adding.wait(30)
            finally:
                adding.kill()
            self.printed += adding.stdout.read()
        if status:
            raise RuntimeError(f"SMS was not linked:\n{self.printed}")
        self.wait_for("Linked.", before)

    def received(self) -> list[Message]:
        return [Message(m["sid"], m["body"]) for m in self.twilio.delivered if m["to"] == PERSON]

    def say(self, text: str, quoting: Message | None = None) -> None:
        if quoting:
            raise ValueError("an SMS cannot quote a message")
        self.twilio.say(text)
