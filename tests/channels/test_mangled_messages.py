"""No one message holds up those behind it, and a mangled one approves nothing."""

import json
import re
from contextlib import aclosing, contextmanager

import httpx
import pytest

from pagr.gateway.channels.ntfy.stream import Subscription
from pagr.gateway.channels.sms.channel import Twilio, TwilioConfig
from pagr.gateway.channels.telegram.channel import Telegram, TelegramConfig
from pagr.gateway.conversation.replies import read_reply
from pagr.services import locks
from tools.fakes import fake_telegram, fake_twilio
from tools.fakes.mangling import BROKEN_CHARACTERS, ODD_VALUES

broken = pytest.mark.parametrize("junk", BROKEN_CHARACTERS.values(), ids=list(BROKEN_CHARACTERS))
odd = pytest.mark.parametrize("junk", ODD_VALUES.values(), ids=list(ODD_VALUES))


@contextmanager
def service(kind):
    if kind == "telegram":
        with fake_telegram.FakeTelegram() as fake:
            yield fake, Telegram(TelegramConfig(fake.url, fake.token))
    else:
        with fake_twilio.FakeTwilio() as fake:
            numbers = fake_twilio.NUMBER, fake_twilio.PERSON
            yield fake, Twilio(TwilioConfig(fake.url, fake.account_sid, fake.token, *numbers))


async def texts_from(channel):
    async with aclosing(channel):
        return [message.text for message in (await channel.poll(None)).messages]


async def ntfy_events(*lines):
    async def chunks():
        yield b"\n".join(lines) + b"\n"

    return await Subscription(httpx.Response(200, content=chunks())).read()


def ntfy_line(message, time=b"1", more=b"1"):
    return b'{"id":"a","time":%s,"event":"message","message":"%s","x":%s}' % (time, message, more)


@broken
@pytest.mark.parametrize("kind", ["telegram", "sms", "ntfy"])
async def test_a_broken_character_spoils_a_yes_and_leaves_a_no(kind, junk):
    said = ["yesJUNK", "no, use npm JUNK", "after"]
    if kind == "ntfy":
        lines = (ntfy_line(text.encode().replace(b"JUNK", junk)) for text in said)
        yes, no, after = (event.message for event in await ntfy_events(*lines))
    else:
        with service(kind) as (fake, channel):
            fake.mangling[b"JUNK"] = junk
            for text in said:
                fake.say(text)
            yes, no, after = await texts_from(channel)
    assert re.fullmatch("yes\ufffd+", yes) and read_reply(yes).intent == "unclear"
    assert re.fullmatch("use npm \ufffd+", read_reply(no).reason)
    assert (read_reply(no).intent, after) == ("deny", "after")


@odd
@pytest.mark.parametrize("kind", ["telegram", "sms", "ntfy"])
async def test_an_odd_value_in_a_field_that_is_not_read_does_no_harm(kind, junk):
    if kind == "ntfy":
        events = await ntfy_events(ntfy_line(b"no", more=junk), ntfy_line(b"after"))
        assert [event.message for event in events] == ["no", "after"]
        return
    with service(kind) as (fake, channel):
        fake.mangling[b'"no"'] = b'"no", "x": ' + junk
        fake.say("no")
        fake.say("after")
        assert await texts_from(channel) == ["no", "after"]


@odd
async def test_telegram_drops_an_update_with_an_odd_number_and_moves_past_it(junk):
    with service("telegram") as (fake, channel):
        first = fake.say("first")
        fake.mangling = {
            b'"text": "yes 1"': b'"text": "yes", "date": ' + junk,
            b'"text": "yes 2"': b'"text": "yes", "message_id": ' + junk,
            b'"text": "yes 3"': b'"text": "yes", "reply_to_message": {"message_id": %s}' % junk,
            b'"text": "yes 4"': b'"text": "yes", "forward_origin": ' + junk,
            b'"update_id": 1005': b'"update_id": ' + junk,
        }
        for number in range(1, 6):
            fake.say(f"yes {number}")
        async with aclosing(channel):
            heard = await channel.poll(None)
            assert [message.position for message in heard.messages] == [first]
            fake.say("after")
            heard = await channel.poll(heard.cursor)
        assert ([message.text for message in heard.messages], heard.cursor) == (["after"], "1007")


@odd
async def test_ntfy_drops_a_line_with_an_odd_time(junk):
    events = await ntfy_events(ntfy_line(b"yes", time=junk), ntfy_line(b"after"))
    assert [event.message for event in events] == ["after"]


@pytest.mark.parametrize(
    "date",
    ["1 Jan 2099 00:00:00 +0000", "1 Jan 9999 00:00:00 +0000", f"1 Jan 2020 {'9' * 20}:00 +0000"],
)
async def test_a_text_from_the_future_does_not_make_later_ones_old(date, autojump_clock):
    autojump_clock.autojump_threshold, autojump_clock.rate = float("inf"), 5
    with service("sms") as (fake, channel):
        row = fake.say("yes", ago=5)
        fake.mangling[json.dumps(row["date_sent"]).encode()] = json.dumps(date).encode()
        async with aclosing(channel):
            heard = await channel.poll(None)
            assert heard.messages == []
            fake.say("after")
            assert [m.text for m in (await channel.poll(heard.cursor)).messages] == ["after"]


async def test_a_webhook_for_an_unreadable_record_holds_up_nothing():
    with service("sms") as (fake, channel):
        fake.mangling[b'"body": "yes"'] = b'"body": ["yes"]'
        channel.take_webhook(fake.webhook_fields(fake.say("yes")))
        fake.say("after")
        assert await texts_from(channel) == ["after"]


async def test_a_control_character_in_a_webhook_spoils_a_yes(autojump_clock):
    autojump_clock.autojump_threshold = float("inf")
    with service("sms") as (fake, channel):
        channel.take_webhook(fake.webhook_fields(fake.say("yes\x1f\0", listed=False)))
        autojump_clock.jump(3)
        assert await texts_from(channel) == ["yes\ufffd\ufffd"]


def test_a_strangers_half_emoji_blocks_no_reply_even_after_a_restart(open_chat):
    chat = open_chat("telegram").link()
    fake, pagr = chat.phone.fake, chat.pagr
    fake.mangling = {b"HALF": rb"\ud83d", b'"DEEP"': b'"hi", "x": ' + ODD_VALUES["deep lists"]}
    hook, _, _ = chat.ask("pnpm add zod")
    pagr.kill("gateway")
    for text in ("hello HALF", "DEEP"):
        fake.say(text, user_id=fake_telegram.STRANGER)
    pagr.up()
    gateway = locks.holder(pagr.home, "gateway")

    chat.exchange("yes HALF", "not a clear answer")
    chat.phone.say("no, use npm HALF")

    decision = hook.decision()
    assert decision["behavior"] == "deny" and "use npm \ufffd" in decision["message"]
    assert locks.holder(pagr.home, "gateway") == gateway and chat.problem() is None


def test_the_real_ntfy_passes_on_nothing_that_blocks_or_approves(open_chat):
    chat = open_chat("ntfy").link()
    phone, account = chat.phone, {"Authorization": f"Bearer {chat.phone.server.tokens['phone']}"}
    hook, prompt, _ = chat.ask("pnpm add zod")

    def publish(topic, message):
        body = b'{"topic":"%s","message":"%s"}' % (topic.encode(), message)
        phone.http.post("", content=body, headers=account)

    # The server itself takes NULs out, so Pagr never sees one from it.
    for junk in (junk for name, junk in BROKEN_CHARACTERS.items() if "NUL" not in name):
        token = prompt.buttons["Approve"].encode()
        publish(f"{phone.topic}-taps", token + junk)
        phone.http.post(f"{phone.topic}-taps", content=token + junk)
        publish(phone.topic, b"yes" + junk)
    publish(phone.topic, rb"no, use npm \ud83d")

    decision = hook.decision()
    assert decision["behavior"] == "deny" and "use npm \ufffd" in decision["message"]


def test_junk_at_the_webhook_is_refused_and_the_next_text_counts(open_chat):
    chat = open_chat("sms").link()
    chat.pagr.set("public-url", "https://gateway.test")
    route = re.match(r"http://[^/]+", chat.pagr.sign_in_link())[0] + "/v1/sms"
    hook, _, _ = chat.ask("pnpm add zod")
    with httpx.Client(trust_env=False) as http:
        for junk in (
            *BROKEN_CHARACTERS.values(),
            *ODD_VALUES.values(),
            b"%ED%A0%BD%00%",
            b"&" * 999,
        ):
            headers = {"X-Twilio-Signature": b"\xff"}
            assert (
                http.post(route + "?%ff", content=b"Body=" + junk, headers=headers).status_code
                == 403
            )
    twilio = chat.phone.twilio
    twilio.mangling[b"HALF"] = rb"\ud83d"
    twilio.clock_offset = 1  # Dates are to the second, and these come after the prompt.
    for text in ("yes\0", "yes HALF", "no, use npm HALF"):
        answer = twilio.call_webhook(route, twilio.say(text), "https://gateway.test/v1/sms")
        assert answer.status_code == 200
    assert hook.behavior() == "deny"
