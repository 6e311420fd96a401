"""Slack's channel by itself against the fake: connections, acknowledgements and refusals."""

import math
from contextlib import aclosing, asynccontextmanager

import pytest
import trio

from pagr.gateway.channels.base import ChannelError, Outgoing
from pagr.gateway.channels.slack import connection, inbox
from pagr.gateway.channels.slack.channel import Slack, SlackConfig
from pagr.gateway.conversation.wording import plain
from tools.fakes.fake_slack import PERSON, FakeSlack
from tools.fakes.walled_network import WalledNetwork

HELLO = Outgoing(plain("Hello"), "key")


@pytest.fixture
def fake():
    with FakeSlack() as running:
        yield running
        assert running.violations == []


@asynccontextmanager
async def opened(fake):
    slack = Slack(SlackConfig(fake.api_url, fake.bot_token, fake.app_token, 50))
    with trio.fail_after(90):
        async with aclosing(slack), trio.open_nursery() as nursery:
            slack.use_nursery(nursery)
            yield slack
            nursery.cancel_scope.cancel()


async def until(condition):
    while not condition():  # noqa: ASYNC110
        await trio.sleep(0.02)


async def hear(slack):
    while not (messages := (await slack.poll(None)).messages):
        pass
    return messages


async def refusal(step):
    with pytest.raises(ChannelError) as raised:
        await step
    return raised.value


async def test_a_message_is_acknowledged_only_once_it_is_stored_and_a_press_in_any_case(fake):
    async with opened(fake) as slack:
        await slack.poll(None)
        said, pressed = fake.say("yes"), fake.press("1.000001", "token")
        odd = [fake.sockets.deliver(kind, {"event": 7}) for kind in ("events_api", "new_kind")]
        await until(lambda: all(each.is_acknowledged for each in (pressed, *odd)))
        await until(lambda: len(said.envelope_ids) > 1)
        assert not said.is_acknowledged

        messages = await hear(slack)
        assert [(m.text, m.button) for m in messages] == [("yes", None), ("", "token")]
        await slack.acknowledge(messages)
        await until(lambda: said.is_acknowledged)


@pytest.mark.parametrize("reason", ["warning", "refresh_requested"])
async def test_a_new_connection_is_open_before_the_old_one_closes(fake, reason):
    async with opened(fake) as slack:
        await slack.poll(None)
        (old,) = fake.sockets.peers
        fake.sockets.disconnect(reason)
        fake.fail_next("apps.connections.open", "ratelimited", 429, retry_after=7)
        assert (await refusal(slack.poll(None))).retry_after == 7
        pressed = fake.press("1.000001", "over the old one")
        await until(lambda: pressed.is_acknowledged)
        await slack.acknowledge(first := await hear(slack))

        await slack.poll(None)
        await until(lambda: old.is_closed)
        fake.press("1.000001", "over the new one")
        tokens = [message.button for message in (*first, *await hear(slack))]
        assert tokens == ["over the old one", "over the new one"]
        assert (fake.sockets.connections_made, slack.standing_problem()) == (2, None)


async def test_a_dead_connection_is_found_by_a_ping_and_replaced(fake, monkeypatch):
    monkeypatch.setattr(connection, "PING_SECONDS", 0.5)
    async with opened(fake) as slack:
        await slack.poll(None)
        dead = fake.sockets.peers[0]
        dead.is_dead = True
        monkeypatch.setattr(connection, "PONG_SECONDS", 2)
        fake.say("yes")
        assert [message.text for message in await hear(slack)] == ["yes"]
        await until(lambda: dead.is_closed)


async def test_socket_mode_that_is_turned_off_is_named_until_it_is_on_again(fake):
    async with opened(fake) as slack:
        await slack.poll(None)
        fake.sockets.is_enabled = False
        fake.sockets.disconnect("link_disabled")
        for _ in range(2):
            error = await refusal(slack.poll(None))
            assert "Socket Mode is off" in str(error) and error.lasting
        fake.sockets.is_enabled = True
        fake.say("yes")
        assert [message.text for message in await hear(slack)] == ["yes"]


async def test_a_rival_is_reported_when_it_is_counted_twice_and_not_once_it_has_gone(
    fake, monkeypatch
):
    monkeypatch.setattr(inbox, "RECOUNT_SECONDS", (math.inf, 0, 0))

    async def recount(slack, others):
        await until(lambda: len(fake.sockets.peers) == others + 1)
        await slack.poll(None)
        return slack.standing_problem()

    async with opened(fake) as slack:
        async with opened(fake) as rival:
            await rival.poll(None)
            await slack.poll(None)
            assert slack.standing_problem() is None
            assert "another connection" in await recount(slack, others=1)
        assert await recount(slack, others=0) is None


async def test_a_socket_that_cannot_be_trusted_gets_no_ticket(fake, tmp_path):
    with WalledNetwork(tmp_path / "network") as network:
        untrusted = f"wss://localhost:{network.tls_before(fake.url)}"
        for address, words in (
            (untrusted, "certificate is not trusted"),
            (fake.url, "not a wss:// address"),
            ("ws://[", "not a wss:// address"),
            (fake.url.replace("http", "ws"), "answers HTTP 401"),
        ):
            fake.socket_url = f"{address}/link/?ticket=hush"
            async with opened(fake) as slack:
                problem = str(await refusal(slack.poll(None)))
            assert words in problem and "hush" not in problem
    assert fake.sockets.connections_made == 0


@pytest.mark.parametrize(
    ("failure", "words", "marks"),
    [
        (("ratelimited", 429, 30), "limiting the rate", {"retry_after": 30}),
        (("token_revoked",), "the bot token (token_revoked)", {"lasting": True}),
        (("missing_scope",), "lacks a scope", {"lasting": True}),
        (("messages_tab_disabled",), "Messages tab is off", {"lasting": True}),
        (("channel_not_found",), "the linked person", {"lasting": True}),
        (("invalid_blocks",), "invalid_blocks", {"message_rejected": True}),
        (("internal_error",), "internal_error", {"maybe_sent": True}),
        (("Bearer xoxb-1", 500), "(HTTP 500)", {"maybe_sent": True}),
    ],
)
async def test_each_refusal_says_whether_to_send_again(fake, failure, words, marks):
    fake.fail_next("chat.postMessage", *failure)
    async with opened(fake) as slack:
        error = await refusal(slack.send(PERSON, HELLO))
    assert words in str(error)
    assert {name: value for name, value in vars(error).items() if value} == marks


async def test_a_message_is_not_in_doubt_when_its_chat_could_not_be_opened(fake):
    fake.fail_next("conversations.open", "internal_error", 500)
    async with opened(fake) as slack:
        assert not (await refusal(slack.send(PERSON, HELLO))).maybe_sent
        assert (await refusal(slack.edit(PERSON, "1000001", HELLO.text))).message_rejected
        assert 60 / slack.traits.seconds_per_edit <= 50 * 50  # At fifty times the usual pace.
