"""Reading the person's texts from the list, with and without a webhook's word."""

from itertools import pairwise

import httpx
import pytest
import trio
from msgspec.structs import replace

from pagr.gateway.channels.base import ChannelError, Outgoing
from pagr.gateway.channels.sms.inbox import TwilioInbox, consent_in
from pagr.gateway.conversation.wording import plain
from tools.fakes.fake_twilio import NUMBER, PERSON, STRANGER

DAY = 86_400


class Reader:
    """Keeps the cursor and marks what is read, as a worker does."""

    def __init__(self, api):
        self.inbox, self.cursor = TwilioInbox(api), None

    async def read(self):
        texts, self.cursor = await self.inbox.read(self.cursor)
        self.inbox.mark_read(texts)
        return texts

    async def words(self):
        return [text.text for text in await self.read()]


@pytest.fixture
def reader(channel):
    return Reader(channel.api)


async def test_texts_come_once_and_oldest_first_through_pages_and_ties(fake, reader):
    said = [fake.say(str(n), ago=(120 - n) // 40)["body"] for n in range(120)]

    assert await reader.words() == said
    assert await reader.words() == []
    fake.say("one more")
    assert await reader.words() == ["one more"]


async def test_a_backlog_is_read_a_few_pages_at_a_time_and_none_is_lost(fake, reader):
    said = [fake.say(str(n))["body"] for n in range(300)]

    assert await reader.words() == []
    assert (len(fake.calls), reader.cursor, reader.inbox.has_more) == (5, None, True)
    assert await reader.words() == said
    fake.calls.clear()
    assert await reader.words() == []
    assert len(fake.calls) == 1


async def test_an_error_on_a_later_page_loses_nothing(fake, reader):
    said = [fake.say(str(n))["body"] for n in range(260)]
    await reader.read()
    fake.fail_next("list", 503)
    with pytest.raises(ChannelError):
        await reader.read()

    assert await reader.words() + await reader.words() == said


async def test_a_row_that_turns_up_behind_newer_ones_is_read(fake, reader):
    slow = fake.say("slow", ago=300)
    slow["status"] = "receiving"
    fake.say("quick")
    assert await reader.words() == ["quick"]

    slow["status"] = "received"

    assert await reader.words() == ["slow"]


async def test_a_restart_reads_on_from_the_cursor_however_many_days_ago(fake, channel, reader):
    fake.say("ancient", ago=9 * DAY)
    fake.say("read", ago=5 * DAY)
    fake.say("stop", ago=3 * DAY)
    reader.cursor = str(int(fake.now() - 5 * DAY) * 1000)

    assert await reader.words() == ["read", "stop"]


async def test_the_overlap_reaches_back_over_midnight(fake, reader):
    fake.clock_offset = DAY - fake.now() % DAY + 5
    fake.say("today")
    await reader.read()
    fake.say("yesterday", ago=60)

    assert await reader.words() == ["yesterday"]


async def test_only_whole_texts_from_the_phone_to_our_number_count(answered_by, fake):
    good = fake.say("yes")
    odd = [
        {"from": STRANGER},
        {"to": STRANGER},
        {"direction": "outbound-api"},
        {"status": "receiving"},
        {"date_sent": None, "date_created": "soon"},
        {"body": 7},
    ]
    rows = [good | {"sid": f"SM{n}"} | change for n, change in enumerate(odd)]
    listing = {"messages": [*rows, None, good]}
    reader = Reader(answered_by(lambda request: httpx.Response(200, json=listing)).api)

    assert [text.id for text in await reader.read()] == [good["sid"]]


@pytest.mark.parametrize("host", ["https://elsewhere.invalid", "//elsewhere.invalid", "/../.."])
async def test_a_link_to_another_host_is_not_followed_there(answered_by, fake, host):
    fake.link_host, asked = host, set()
    said = [fake.say(str(n))["body"] for n in range(60)]

    def answer(request):
        asked.add(str(request.url.copy_with(query=None)))
        target, auth = request.url.raw_path.decode(), request.headers["authorization"]
        status, body = fake.respond("GET", target, auth, None)
        return httpx.Response(status, content=body)

    assert await Reader(answered_by(answer).api).words() == said
    assert asked == {f"{fake.url}/2010-04-01/Accounts/{fake.account_sid}/Messages.json"}


@pytest.mark.parametrize(
    ("texts", "consent"),
    [
        (["STOP", "stopall", "Unsubscribe", "cancel", "end", " quit\n", "revoke", "optout"], "out"),
        (["start", "Yes", "UNSTOP "], "in"),
        (["please stop", "yes 2", "y", "help", ""], None),
    ],
)
def test_reserved_words_count_only_as_a_whole_message(texts, consent):
    assert {consent_in(text) for text in texts} == {consent}


@pytest.mark.parametrize("age", [30, 9 * DAY])
async def test_a_late_or_replayed_webhook_gets_the_lists_date_and_words(fake, reader, age):
    reader.inbox.announce(fake.webhook_fields(fake.say("yes, but", ago=age)) | {"Body": "yes"})

    (text,) = await reader.read()

    assert text.text == "yes, but"
    assert fake.now() - text.service_ms / 1000 == pytest.approx(age, abs=10)


@pytest.mark.parametrize("clock_offset", [0, -7200])
async def test_a_text_that_the_list_lacks_is_dated_by_its_arrival(fake, reader, clock_offset):
    fake.clock_offset = clock_offset
    fields = fake.webhook_fields(fake.say("ok", listed=False))
    reader.inbox.announce(fields)
    arrived = fake.now()
    await trio.sleep(2)

    (text,) = await reader.read()

    assert arrived - 3 < text.service_ms / 1000 <= arrived + 0.1
    assert not reader.inbox.announce(fields)


async def test_the_list_has_time_to_catch_up_and_an_error_is_not_an_absence(fake, reader):
    reader.inbox.announce(fake.webhook_fields(fake.say("ok", listed=False)))
    assert await reader.words() == []
    await trio.sleep(2)
    fake.fail_next("fetch", 500)

    with pytest.raises(ChannelError):
        await reader.read()


@pytest.mark.parametrize(
    "change",
    [{"From": STRANGER}, {"To": STRANGER}, {"AccountSid": "AC"}, {"MessageSid": "../Calls"}],
)
async def test_a_webhook_about_anything_else_is_dropped(fake, reader, change):
    assert not reader.inbox.announce(fake.webhook_fields(fake.say("yes", listed=False)) | change)
    assert not reader.inbox.has_more


async def test_an_accounts_own_opt_out_word_is_heard_by_webhook(fake, reader):
    reader.inbox.announce(fake.webhook_fields(fake.say("arrêt")) | {"OptOutType": "STOP"})

    assert [text.consent for text in await reader.read()] == ["out"]


@pytest.mark.parametrize(("webhook", "gaps"), [(False, [1, 3, 15]), (True, [4, 12, 60])])
async def test_polling_slows_when_idle_and_a_send_or_a_webhook_wakes_it(
    answered_by, fake, config, autojump_clock, webhook, gaps
):
    polls = []

    def answer(request):
        if "DateSent>" in request.url.params:
            polls.append(trio.current_time())
        return httpx.Response(200, json={"messages": [], "sid": "SM1"})

    async def poll_until(moment):
        with trio.move_on_at(moment):
            while True:
                await channel.poll(None)

    channel = answered_by(answer, replace(config, webhook=webhook))
    await poll_until(4000)
    assert sorted({round(b - a) for a, b in pairwise(polls)}) == gaps

    await channel.send(PERSON, Outgoing(plain("hello"), "key"))
    polls.clear()
    await poll_until(4020.5)
    assert len(polls) >= 20 // gaps[0]

    async with trio.open_nursery() as nursery:
        nursery.start_soon(poll_until, 4020.9)
        await trio.sleep(0.1)
        polls.clear()
        channel.take_webhook(fake.webhook_fields(fake.say("yes")) | {"To": NUMBER})
    assert polls
