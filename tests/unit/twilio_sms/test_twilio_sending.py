"""Sending by Twilio's rules, and learning what became of a text."""

from contextlib import aclosing

import httpx
import pytest
from msgspec.structs import replace

from pagr.gateway.channels.base import ChannelError, Outgoing
from pagr.gateway.channels.sms.channel import Twilio
from pagr.gateway.conversation.wording import MAY_REPEAT, plain
from tools.fakes.fake_twilio import PERSON

PROMPT = Outgoing(plain("🔐 Wants to run: a+b & c=d\n"), "key", life_seconds=90)
FLAGS = ("maybe_sent", "message_rejected", "lasting", "opted_out", "retry_after")
FOR_THE_OWNER = {"message_rejected", "lasting"}


def flags(error):
    return {name for name in FLAGS if getattr(error, name)}


async def failure(channel, message=PROMPT):
    with pytest.raises(ChannelError) as caught:
        await channel.send(PERSON, message)
    return caught.value


@pytest.mark.parametrize(("life", "validity"), [(90, "90"), (0, "1"), (10**6, "36000")])
async def test_a_text_goes_unchanged_and_lives_as_long_as_its_request(
    fake, channel, life, validity
):
    sent = await channel.send(PERSON, PROMPT._replace(life_seconds=life))

    assert [(m["sid"], m["body"]) for m in fake.delivered] == [(sent.ref, PROMPT.text[0].text)]
    assert fake.calls[-1][1]["ValidityPeriod"] == validity


@pytest.mark.parametrize(
    ("status", "code", "expected", "words"),
    [
        (429, 20429, set(), "429"),
        (500, 20500, {"maybe_sent"}, "500"),
        (503, 20503, {"maybe_sent"}, "503"),
        (400, 21610, {"opted_out"}, "START"),
        (400, 21617, {"message_rejected"}, "too long"),
        (400, 21212, FOR_THE_OWNER, "--from"),
        (400, 21606, FOR_THE_OWNER, "--from"),
        (400, 21608, FOR_THE_OWNER, "upgrade"),
        (400, 572006, FOR_THE_OWNER, "upgrade"),
        (400, 21211, FOR_THE_OWNER, "--to"),
        (400, 21614, FOR_THE_OWNER, "--to"),
        (400, 21408, FOR_THE_OWNER, "geo permissions"),
        (401, 20003, {"lasting"}, "auth token"),
        (400, 21611, {"retry_after"}, "--per-second"),
        (429, 30001, {"retry_after"}, "--per-second"),
        (400, 29999, {"message_rejected"}, "29999"),
        (403, 29999, {"lasting"}, "29999"),
    ],
)
async def test_each_refusal_says_what_to_do(fake, channel, status, code, expected, words):
    fake.fail_next("create", status, code)

    error = await failure(channel)

    assert flags(error) == expected
    assert words in str(error)


@pytest.mark.parametrize(
    ("outcome", "maybe_sent"),
    [
        (httpx.ConnectError("refused"), False),
        (httpx.ConnectTimeout("slow"), False),
        (httpx.ReadTimeout("slow"), True),
        (httpx.RemoteProtocolError("reset"), True),
        (httpx.Response(201, text="<html>"), True),
        (httpx.Response(201, json={"sid": "../../Calls"}), True),
        (httpx.Response(502, content=b"\xff"), True),
        (httpx.Response(307, headers={"location": "/elsewhere"}), False),
    ],
)
async def test_only_a_call_that_may_have_arrived_is_in_doubt(
    answered_by, autojump_clock, outcome, maybe_sent
):
    def answer(request):
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    error = await failure(answered_by(answer))

    assert (error.maybe_sent, error.message_rejected) == (maybe_sent, False)


async def test_twilios_own_words_are_one_line_without_the_token(
    answered_by, config, autojump_clock
):
    body = {"code": 20429, "message": f"slow down\n\x1b[2J{config.token}"}
    reply = httpx.Response(429, json=body, headers={"retry-after": "7"})

    error = await failure(answered_by(lambda request: reply))

    assert str(error) == "Twilio answered 429: slow down⏎\\x1b[2J… (error 20429)"
    assert error.retry_after == 7


async def test_a_wrong_token_is_a_lasting_problem_for_polling_too(config):
    async with aclosing(Twilio(replace(config, token="wrong"))) as channel:
        with pytest.raises(ChannelError) as caught:
            await channel.poll(None)
    assert flags(caught.value) == {"lasting"}


@pytest.mark.parametrize("opening", [(), MAY_REPEAT])
@pytest.mark.parametrize("clock_offset", [0, -7200, 7200])
async def test_a_doubtful_send_is_found_in_the_list(fake, channel, opening, clock_offset):
    fake.clock_offset, fake.is_holding = clock_offset, True
    fake.fail_next("create", 500, takes_effect=True)
    await failure(channel, PROMPT._replace(text=(*opening, *PROMPT.text)))

    found = await channel.find_sent(PERSON, PROMPT, 5)

    assert found.ref == fake.messages[0]["sid"]


async def test_a_doubtful_send_is_not_mistaken_for_another_text(fake, channel):
    body = PROMPT.text[0].text
    fake.clock_offset = -600
    await channel.api.create(PERSON, body, 60)  # Too old.
    fake.clock_offset = 0
    await channel.send(PERSON, PROMPT)  # Accounted for.
    await channel.api.create(PERSON, f"quoting {body}", 60)
    fake.say(body)
    fake.delivery_error = 30003
    await channel.api.create(PERSON, body, 60)  # It never arrived.

    assert await channel.find_sent(PERSON, PROMPT, 30) is None


@pytest.mark.parametrize(
    ("code", "words"),
    [(30034, "10DLC"), (30019, "too long"), (30007, "spam"), (63016, "WhatsApp"), (30005, "30005")],
)
async def test_a_text_that_fails_after_it_was_accepted_is_reported(fake, channel, code, words):
    await channel.send(PERSON, PROMPT)
    fake.delivery_error = code
    lost = await channel.send(PERSON, PROMPT)

    heard = await channel.poll(None)

    assert heard.undelivered == [lost.ref]
    assert words in heard.sending_problem


async def test_a_failure_is_reported_once_and_no_later_than_a_reply(fake, channel):
    fake.is_holding = True
    lost = await channel.send(PERSON, PROMPT)
    assert not (await channel.poll(None)).undelivered
    fake.settle(fake.messages[0], 30007)
    fake.say("yes")

    fake.fail_next("list", 500, takes_effect=True)
    with pytest.raises(ChannelError):
        await channel.poll(None)
    heard = await channel.poll(None)

    assert ([text.text for text in heard.messages], heard.undelivered) == (["yes"], [lost.ref])
    assert not (await channel.poll(heard.cursor)).undelivered


async def test_a_reply_waits_while_deliveries_cannot_be_checked(fake, channel):
    await channel.send(PERSON, PROMPT)
    fake.messages.clear()  # So that it has to be fetched.
    fake.fail_next("fetch", 503)
    fake.say("yes")

    with pytest.raises(ChannelError):
        await channel.poll(None)

    assert [text.text for text in (await channel.poll(None)).messages] == ["yes"]


async def test_a_failure_behind_a_page_of_newer_texts_is_still_seen(fake, channel):
    fake.is_holding = True
    lost = await channel.send(PERSON, PROMPT)
    for _ in range(51):
        await channel.api.create(PERSON, "later", 60)
    fake.messages[0].update(status="failed", error_code=30001)

    assert (await channel.poll(None)).undelivered == [lost.ref]


@pytest.mark.parametrize("mended", [False, True])
async def test_a_failure_during_a_restart_is_seen(fake, channel, config, mended):
    fake.delivery_error = 30034
    lost = await channel.send(PERSON, PROMPT)
    fake.delivery_error = None
    if mended:
        await channel.send(PERSON, PROMPT)

    async with aclosing(Twilio(config)) as restarted:
        heard = await restarted.poll(None)

    assert heard.undelivered == [lost.ref]
    assert (heard.sending_problem is None) == mended


@pytest.mark.parametrize("list_works", [True, False])
async def test_an_unread_yes_is_dated_before_the_next_prompt(fake, channel, list_works):
    fake.clock_offset = -(fake.now() % 1)  # At the start of a second, so both would share it.
    fake.say("yes")
    if not list_works:
        fake.fail_next("list", 500)

    sent = await channel.send(PERSON, PROMPT)

    assert (await channel.poll(None)).messages[0].service_ms < sent.service_ms
