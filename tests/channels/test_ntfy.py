"""What is ntfy's alone, against the real server."""

import time
from contextlib import aclosing

import pytest
import trio

from pagr.gateway.channels.base import ChannelError, Outgoing
from pagr.gateway.channels.ntfy import inbox
from pagr.gateway.channels.ntfy.channel import Ntfy, NtfyConfig
from pagr.gateway.channels.ntfy.stream import Lines
from pagr.gateway.conversation.wording import plain
from tools.drivers.ntfy_server import OPEN, PROGRAM, PROTECTED
from tools.drivers.phones.ntfy import NtfyPhone
from tools.drivers.scratch import wait_until
from tools.fakes.fault_proxy import FaultProxy

pytestmark = pytest.mark.skipif(not PROGRAM.exists(), reason="run tools/install-ntfy.sh")

FAST = ["--per-second", "50"]


def test_on_an_open_server_only_buttons_count(pagr, open_chat):
    chat = open_chat("ntfy", OPEN)
    phone = chat.phone
    phone.secret = ""
    phone.link(pagr, chat.proxy.url, *FAST)
    assert len(phone.topic) == len("pagr-") + 32
    for words in ("the only secret", "only buttons count", f"{phone.url}/{phone.topic}", "▀"):
        assert words in phone.instructions

    hook, prompt, _ = chat.ask("pnpm add zod")
    assert prompt.text.endswith("Tap Approve or Deny.")
    phone.say("yes")
    phone.meddle(prompt)
    phone.press(prompt, "Deny")
    assert hook.behavior() == "deny"
    chat.edited(prompt, "Denied.")
    _, risky, _ = chat.ask("vercel --prod")

    def priorities(message):
        return [e["priority"] for e in phone.from_pagr() if e["sequence_id"] == message.ref]

    assert (priorities(prompt)[0], priorities(prompt)[-1], priorities(risky)) == (4, 2, [5])
    openings = [message.text.split()[0] for message in phone.received()]
    assert openings == ["Tap", "Linked.", "🔐", "🔐"]
    assert len(phone.events(phone.topic)) == len(phone.from_pagr()) + 2  # No probe was published.


def test_set_up_refuses_what_would_be_unsafe_or_would_not_work(pagr, open_chat):
    phone = open_chat("ntfy", OPEN).phone

    def refusal(code, *options, token=""):
        pagr.scratch.env["PAGR_NTFY_TOKEN"] = token
        run = pagr.scratch.pagr(
            "channel", "add", "ntfy", "--api-url", phone.url, *options, expect=code
        )
        assert not token or token not in run.stdout + run.stderr
        return " ".join(run.stderr.split())

    assert "the name is short" in refusal(5, "--topic", "pagr-mine")
    assert "not a topic's name" in refusal(2, "--topic", "a/b")
    assert "--per-second" in refusal(2, "--per-second", "0")
    assert "--phone-url" in refusal(2, "--phone-url", "https://me:word@example.test")
    assert "does not accept the access token" in refusal(1, token="tk_" + "0" * 29)
    phone.server.restart({"auth-default-access": "read-only"})
    assert "the name is short" in refusal(5, "--topic", "pagr-mine", token=phone.secret)
    phone.server.restart({"auth-default-access": "deny-all"})
    assert "needs an access token" in refusal(1, "--topic", "pagr-mine")
    advice = "ntfy access everyone pagr-mine-taps write-only"
    assert advice in refusal(5, "--topic", "pagr-mine", token=phone.secret)
    assert pagr.scratch.json_lines("channel", "list") == [[]]
    assert phone.events("pagr-mine,pagr-mine-taps") == []


def test_typed_replies_count_only_while_the_topic_is_protected(pagr, open_chat):
    chat = open_chat("ntfy").link()
    phone = chat.phone
    hook, _, _ = chat.ask("pnpm add zod")
    for extra in ({"title": "Backup"}, {"tags": ["robot"]}, {"sequence_id": "pagr-x"}):
        phone.publish({"message": "ok"} | extra)

    phone.server.restart(OPEN)
    phone.http.post(phone.topic, content="yes").raise_for_status()
    wait_until(lambda: "anyone may now write" in (chat.problem() or ""), "the warning")

    def streams():
        return sum(e.traffic == "poll" and e.status == 200 for e in chat.proxy.exchanges)

    before = streams()
    phone.server.restart(PROTECTED)
    wait_until(lambda: streams() > before, "Pagr to connect again")
    time.sleep(1.1)  # It trusts the topic again from the next second.
    chat.settle()
    assert hook.is_waiting
    phone.say("no")
    assert hook.behavior() == "deny"


def test_a_short_topic_is_not_used_once_strangers_can_read_it(pagr, open_chat):
    chat = open_chat("ntfy").link(["--topic", "pagr", *FAST])
    phone = chat.phone
    hook, prompt, _ = chat.ask("pnpm add zod")

    phone.server.restart({"auth-default-access": "read-only"})
    phone.press(prompt, "Approve")

    wait_until(lambda: "may now read it" in (chat.problem() or ""), "the warning")
    before = len(phone.from_pagr())
    assert "may now read it" in pagr.scratch.pagr("channel", "test", "ntfy", expect=1).stderr
    assert len(phone.from_pagr()) == before
    assert hook.is_waiting


def test_the_default_pace_fits_the_servers_default_limit(pagr, open_chat):
    chat = open_chat("ntfy", PROTECTED | {"visitor-request-limit-burst": 60}).link([])

    def is_held_back():
        *_, one, next_one = (e.at for e in chat.proxy.exchanges if e.traffic == "other")
        return next_one - one > 3

    while len(chat.phone.received()) < 32 or not is_held_back():
        chat.exchange("status", "waiting")  # One at a time, or their answers would collapse.
        assert len(chat.phone.received()) < 60

    assert 429 not in {exchange.status for exchange in chat.proxy.exchanges}


@pytest.fixture
def app():
    with NtfyPhone(PROTECTED | {"keepalive-interval": "5s"}) as phone:
        phone.topic = "pagr"
        yield phone


def channel_for(app, url=None):
    config = NtfyConfig(url or app.url, "pagr", app.secret, write_protected=True, per_second=50)
    return aclosing(Ntfy(config))


async def hear(channel, cursor, words):
    heard = []
    with trio.fail_after(20):
        while words not in heard:
            news = await channel.poll(cursor)
            heard, cursor = heard + [message.text for message in news.messages], news.cursor
    return heard, cursor


async def test_a_keep_alive_leaves_the_cursor_and_a_restart_loses_nothing(app):
    async with channel_for(app) as channel:
        app.say("one")
        _, cursor = await hear(channel, None, "one")
        keep_alive = await channel.poll(cursor)
        assert (keep_alive.messages, keep_alive.cursor) == ([], cursor)
    app.say("two")
    app.publish({"message": "junk", "title": "\x01" * 1000})
    app.say("three")
    async with channel_for(app) as channel:
        assert (await hear(channel, cursor, "three"))[0][-2:] == ["two", "three"]


async def test_a_silent_stream_is_replaced(app, monkeypatch):
    monkeypatch.setattr(inbox, "SILENCE_SECONDS", 0.5)
    with FaultProxy(app.url) as proxy:
        async with channel_for(app, proxy.url) as channel:
            cursor = (await channel.poll(None)).cursor
            with proxy.delaying_replies():
                app.say("missed")
                assert (await channel.poll(cursor)).messages == []
                with pytest.raises(ChannelError, match="brings nothing"):
                    await channel.poll(cursor)
            assert (await hear(channel, cursor, "missed"))[0] == ["missed"]


async def test_a_used_up_quota_is_named(app):
    app.server.restart({"visitor-message-daily-limit": 1})
    async with channel_for(app) as channel:
        await channel.send("", Outgoing(plain("one"), "one"))
        with pytest.raises(ChannelError, match="daily message quota") as refused:
            await channel.send("", Outgoing(plain("two"), "two"))
    assert refused.value.lasting and not refused.value.maybe_sent


def test_an_endless_line_is_dropped_and_the_next_is_read():
    lines = Lines()
    assert lines.feed(b"one\ntw") == [b"one"]
    assert lines.feed(b"o\n") == [b"two"]
    assert not any(lines.feed(b"x" * 60_000) for _ in range(1000))
    assert lines.feed(b"x\nthree\n") == [b"three"]
