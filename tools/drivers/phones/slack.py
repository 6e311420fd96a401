"""A person's Slack, on the fake workspace. Every envelope comes twice."""

import re
import subprocess
from typing import Self

from tools.drivers.phones.base import Message, Phone
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR, wait_until
from tools.fakes.fake_slack import PERSON, STRANGER, FakeSlack, chat_of
from tools.fakes.slack_rules import Json, nodes

_INERT = {"rich_text", "rich_text_section", "rich_text_preformatted", "text"}
_INERT |= {"actions", "button", "plain_text"}
_LIVE_MARKUP = re.compile(r"[<>]|&(?!amp;|lt;|gt;)|://|@\w|\w\.\w")


class SlackPhone(Phone):
    kind = "slack"
    has_buttons = can_edit = can_quote = True

    def __enter__(self) -> Self:
        self.fake = FakeSlack().__enter__()
        self.fake.repeats = True
        self.url, self.secret = self.fake.url, self.fake.bot_token
        self.app_token = self.fake.app_token
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.fake.__exit__()
        assert self.fake.violations == []
        for sent in self.fake.sent:
            assert sent["unfurl_links"] is sent["unfurl_media"] is False, "Slack would fetch links"
        for sent in (*self.fake.sent, *self.fake.edits):
            assert sent["channel"] == chat_of(PERSON), "Pagr wrote to a stranger"
            assert_inert(sent)

    def link(self, pagr: RunningPagr, api_url: str, *options: str) -> None:
        command = [PAGR, "channel", "add", "slack", "--api-url", f"{api_url}/api", *options]
        tokens = {"PAGR_SLACK_BOT_TOKEN": self.secret, "PAGR_SLACK_APP_TOKEN": self.app_token}
        env = pagr.scratch.env | tokens
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as adding:
            try:
                assert adding.stdout
                codes = (re.search(r"\d{4} \d{4} \d{4}", line) for line in adding.stdout)
                self.say(next(filter(None, codes))[0])
                assert adding.wait(60) == 0, "Slack was not linked"
            finally:
                adding.kill()
        self.wait_for("Linked.")

    def received(self) -> list[Message]:
        return [_message(sent) for sent in list(self.fake.sent)]

    def latest(self, message: Message) -> Message:
        edits = [edit for edit in list(self.fake.edits) if edit["ts"] == message.ref]
        return _message(edits[-1]) if edits else message

    def links(self) -> list[str]:
        """All that can be tapped."""
        written = [*self.fake.sent, *self.fake.edits]
        return [node["url"] for node in nodes(written) if "url" in node]

    def say(self, text: str, quoting: Message | None = None) -> None:
        self.fake.say(text, **({"thread_ts": quoting.ref} if quoting else {}))

    def press(self, message: Message, label: str) -> None:
        """Slack says when a press has failed, and the person presses again."""
        sockets = self.fake.sockets

        def taken() -> bool:
            value = message.buttons[label]
            return bool(sockets.peers) and sockets.wait_for_end(self.fake.press(message.ref, value))

        wait_until(taken, "the press to be taken", 60)

    def meddle(self, prompt: Message) -> None:
        fake, approve = self.fake, prompt.buttons["Approve"]
        fake.say("yes", STRANGER)
        fake.say("yes", channel="C0GENERAL", channel_type="channel")
        fake.say("yes", channel="G0GROUP", channel_type="mpim")
        fake.say("yes", bot_id="B0OTHER")
        fake.say("yes", app_id="A0OTHER")
        fake.say("yes", subtype="message_changed")
        fake.say("yes", attachments=[{"is_share": True, "text": prompt.text}])
        fake.press(prompt.ref, approve, STRANGER)
        fake.press(prompt.ref, approve, chat="C0GENERAL")

    def limit_rate(self, per_second: float) -> None:
        self.fake.per_second = per_second


def assert_inert(sent: Json) -> None:
    """It mentions nobody, and links only to a gateway on this machine."""
    assert (sent["parse"], sent["link_names"]) == ("none", False)
    assert not _LIVE_MARKUP.search(sent["text"]), "the notification would be read as markup"
    for node in (node for node in nodes(sent["blocks"]) if "type" in node):
        if node["type"] == "link":
            assert re.match(r"http://(localhost|127\.0\.0\.1):\d+(/|$)", node["url"])
        else:
            assert node["type"] in _INERT and "url" not in node
            assert node["type"] != "text" or node["style"]["unlink"]


def _message(sent: Json) -> Message:
    message = Message(sent["ts"], "")
    for node in nodes(sent["blocks"]):
        match node:
            case {"type": "button", "text": {"text": label}, "value": value}:
                message.buttons[label] = value
            case {"type": "rich_text_preformatted", "elements": elements}:
                message.code.append("".join(element["text"] for element in elements))
            case {"type": "link", "url": url}:
                message.text += url
            case {"type": "text", "text": text, "style": style}:
                message.text += text
                message.code += [text] * ("code" in style)
                message.bold += [text] * ("bold" in style)
    return message
