"""Slack's own clients work against the fake, and read what Pagr and the fake exchange."""

import json
import os
from contextlib import closing
from queue import SimpleQueue

import pytest
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.models.blocks import ActionsBlock, ButtonElement, SectionBlock
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.response import SocketModeResponse

from pagr.gateway.channels.slack.envelopes import Frame, inbound_of
from pagr.net.decoding import decode
from tools.drivers.scratch import wait_until
from tools.fakes.fake_slack import PERSON, FakeSlack, chat_of


@pytest.fixture
def fake(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)  # The SDK would use one even for loopback.
    with FakeSlack() as running:
        yield running


@pytest.fixture
def web(fake):
    return WebClient(fake.bot_token, base_url=f"{fake.api_url}/")


def test_its_web_client_posts_edits_and_reads_a_thread(fake, web):
    assert web.auth_test()["team"] == "Acme"
    chat = web.conversations_open(users=PERSON)["channel"]["id"]
    buttons = ActionsBlock(elements=[ButtonElement(text="Approve", action_id="a", value="v")])
    ts = web.chat_postMessage(channel=chat, text="Well?", blocks=[buttons])["ts"]
    web.chat_update(channel=chat, ts=ts, text="Done", blocks=[SectionBlock(text="Done")])
    fake.say("yes", thread_ts=ts)

    (parent,) = web.conversations_history(channel=chat)["messages"]
    *_, reply = web.conversations_replies(channel=chat, ts=ts)["messages"]
    assert (reply["text"], reply["ts"]) == ("yes", parent["latest_reply"])
    assert (len(fake.edits), fake.violations) == (1, [])


def test_the_fake_refuses_what_is_past_a_limit(fake, web):
    def buttons(count, label="a", value="v"):
        text = {"type": "plain_text", "text": label}
        button = {"type": "button", "text": text, "value": value}
        elements = [button | {"action_id": str(place)} for place in range(count)]
        return [{"type": "actions", "elements": elements}]

    def refusal(text="a", blocks=None):
        with pytest.raises(SlackApiError) as raised:
            web.chat_postMessage(channel=chat_of(PERSON), text=text, blocks=blocks)
        return raised.value.response

    web.chat_postMessage(channel=chat_of(PERSON), text="a", blocks=buttons(25, "a" * 75))
    section = {"type": "section", "text": {"type": "plain_text", "text": "a" * 3001}}
    unknown = {"type": "divider", "colour": "red"}
    too_much = [buttons(26), buttons(1, "a" * 76), buttons(1, value="v" * 2001), buttons(1) * 51]
    for blocks in (*too_much, [section], [unknown]):
        assert refusal(blocks=blocks)["error"] == "invalid_blocks"
    assert refusal("a" * 4001)["error"] == "msg_too_long"

    fake.per_second = 0.001
    for _ in range(3):
        web.chat_postMessage(channel=chat_of(PERSON), text="a")
    limited = refusal()
    assert limited.status_code == 429 and int(limited.headers["Retry-After"]) > 0


def test_its_socket_client_hears_acknowledges_and_reconnects(fake, web):
    requests = SimpleQueue()

    def listen(client, request):
        client.send_socket_mode_response(SocketModeResponse(request.envelope_id))
        requests.put(request)

    with closing(SocketModeClient(fake.app_token, web_client=web)) as client:
        client.socket_mode_request_listeners.append(listen)
        client.connect()
        (first,) = wait_until(lambda: fake.sockets.peers, "its connection", 60)
        assert fake.sockets.wait_for_end(fake.press("1.000001", "token"))
        press = requests.get(timeout=60)
        fake.sockets.disconnect("refresh_requested")
        wait_until(lambda: first.is_closed and fake.sockets.peers, "its next connection", 60)
        said = fake.say("a < b")
        wait_until(lambda: said.is_acknowledged, "its acknowledgement", 60)
        message = requests.get(timeout=60)

    heard = [inbound_of(decode(json.dumps(r.to_dict()).encode(), Frame)) for r in (press, message)]
    assert [(inbound.button, inbound.text) for inbound in heard] == [("token", ""), (None, "a < b")]
    assert fake.violations == []  # So its acknowledgements have the one shape that Pagr's may.
