"""One suite for every channel: the installed Pagr, a proxy, the service, and a person's phone."""

import re
from contextlib import ExitStack

import pytest

from tools.drivers.ntfy_server import PROGRAM
from tools.drivers.phones.ntfy import NtfyPhone
from tools.drivers.phones.push import PushPhone
from tools.drivers.phones.slack import SlackPhone
from tools.drivers.phones.sms import SmsPhone
from tools.drivers.phones.telegram import TelegramPhone
from tools.drivers.scratch import wait_until
from tools.fakes.fake_twilio import STRANGER
from tools.fakes.fault_proxy import FaultProxy


class SmsPhoneWithStranger(SmsPhone):
    def meddle(self, prompt):
        for text in ("yes", "yes 1", "status"):
            self.twilio.say(text, sender=STRANGER)


PHONES = {
    "telegram": TelegramPhone,
    "sms": SmsPhoneWithStranger,
    "ntfy": NtfyPhone,
    "slack": SlackPhone,
}
# The suite types its replies, so test_push.py holds this one to the same contract by taps.
TAP_ONLY = {"push": PushPhone}
FAST = ("--per-second", "50")


class Chat:
    """A phone, with what tests do again and again."""

    def __init__(self, pagr, phone, proxy):
        self.pagr, self.phone, self.proxy = pagr, phone, proxy

    def link(self, options=FAST):
        self.phone.link(self.pagr, self.proxy.url, *options)
        return self

    def ask(self, command):
        """The waiting hook, its prompt, and the prompt's number."""
        hook = self.pagr.agent.ask(command)
        prompt = self.phone.wait_for(f"Wants to run: {command}\n", patience=60)
        return hook, prompt, re.search(r"^#(\d+) · Tier", prompt.text, re.MULTILINE)[1]

    def exchange(self, text, words):
        before = len(self.phone.received())
        self.phone.say(text)
        return self.phone.wait_for(words, after=before)

    def settle(self):
        """Returns once Pagr has dealt with all that was said so far."""
        self.exchange("help", "lists what is waiting")

    def edited(self, prompt, words):
        def found():
            latest = self.phone.latest(prompt)
            return latest if latest != prompt and words in latest.text else None

        return wait_until(found, f"an edit with {words!r}")

    def outcome(self, prompt, words):
        """In the prompt itself where it can be edited, and otherwise in a receipt."""
        if self.phone.can_edit:
            return self.edited(prompt, words)
        refs = [message.ref for message in self.phone.received()]
        return self.phone.wait_for(words, after=refs.index(prompt.ref) + 1)

    def problem(self):
        channels = self.pagr.scratch.json_lines("status")[0]["channels"]
        return next(item["problem"] for item in channels if item["kind"] == self.phone.kind)


@pytest.fixture
def open_chat(pagr):
    """Starts a service of some kind, not yet linked."""
    with ExitStack() as stack:

        def start(kind, *args):
            if kind == "ntfy" and not PROGRAM.exists():
                pytest.skip("needs the ntfy server: run tools/install-ntfy.sh")
            phone = stack.enter_context((PHONES | TAP_ONLY)[kind](*args))
            return Chat(pagr, phone, stack.enter_context(FaultProxy(phone.url)))

        yield start


@pytest.fixture(params=PHONES)
def kind(request):
    return request.param


@pytest.fixture
def chat(open_chat, kind):
    return open_chat(kind).link()


@pytest.fixture
def phone(chat):
    return chat.phone
