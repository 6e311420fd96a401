import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from tools.drivers.scratch import wait_until
from tools.fakes.fake_telegram import PERSON, STRANGER, FakeTelegram


@pytest.fixture
def telegram():
    with FakeTelegram() as fake:
        yield fake


@pytest.fixture
def call(telegram):
    with httpx.Client(trust_env=False, timeout=30) as client:

        def post(method, token=telegram.token, **params):
            response = client.post(f"{telegram.url}/bot{token}/{method}", json=params)
            assert response.status_code == response.json().get("error_code", 200)
            return response.json()

        yield post


def texts(reply):
    return [update["message"]["text"] for update in reply["result"]]


def button(data):
    return {"inline_keyboard": [[{"text": "Allow", "callback_data": data}]]}


def test_the_token_is_checked(telegram, call):
    assert call("getMe")["result"]["username"] == telegram.username
    assert call("getMe", token="1:wrong")["error_code"] == 401


def test_updates_repeat_until_confirmed(telegram, call):
    for text in "abc":
        telegram.say(text)
    first = call("getUpdates", limit=2)
    assert texts(first) == texts(call("getUpdates", limit=2)) == ["a", "b"]
    assert texts(call("getUpdates", offset=first["result"][-1]["update_id"] + 1)) == ["c"]
    assert texts(call("getUpdates")) == ["c"]


def test_a_poll_waits_and_a_second_poller_ends_it(telegram, call):
    with ThreadPoolExecutor() as pool:
        first = pool.submit(call, "getUpdates", timeout=20)
        wait_until(lambda: telegram.is_polled, "the first poll")
        second = pool.submit(call, "getUpdates", timeout=20)
        assert first.result()["error_code"] == 409
        assert not second.done()
        telegram.say("yes")
        assert texts(second.result()) == ["yes"]


def test_allowed_updates_persist(telegram, call):
    call("getUpdates", allowed_updates=["message"])
    call("getUpdates")
    telegram.say("edited", edited=True)
    telegram.say("plain")
    assert texts(call("getUpdates")) == ["plain"]


def test_a_conversation(telegram, call):
    call("sendMessage", chat_id=PERSON, text="Run it?", reply_markup=button("x" * 64))
    prompt = telegram.wait_for("Run")["message_id"]
    telegram.say("yes", reply_to=prompt, date=5, forwarded=True, chat_type="group")
    query = telegram.press(prompt, "x")
    said, pressed = call("getUpdates")["result"]
    assert said["message"]["reply_to_message"]["message_id"] == prompt
    assert (said["message"]["date"], said["message"]["chat"]["type"]) == (5, "group")
    assert "forward_origin" in said["message"]
    assert pressed["callback_query"]["id"] == query
    assert call("answerCallbackQuery", callback_query_id=query)["ok"]
    assert "too old" in call("answerCallbackQuery", callback_query_id=query)["description"]
    edit = {"chat_id": PERSON, "message_id": prompt, "text": "Allowed"}
    assert "reply_markup" not in call("editMessageText", **edit)["result"]
    assert "not modified" in call("editMessageText", **edit)["description"]
    assert "chat not found" in call("sendMessage", chat_id=STRANGER, text="Hi")["description"]
    assert (telegram.edits, telegram.violations) == ([edit], [])
    with pytest.raises(TimeoutError):
        telegram.wait_for("Run", after=1, patience=0.01)


@pytest.mark.parametrize(
    ("params", "problem"),
    [
        ({"txt": "x"}, "txt is not a field"),
        ({"chat_id": True}, "chat_id is not Integer"),
        ({"entities": None}, "entities is not Array"),
        ({"link_preview_options": {"disabled": True}}, "disabled is not a field"),
        ({"entities": [{"type": "pre", "offset": 0}]}, "length is missing"),
        ({"reply_markup": {"inline_keyboard": [[{"text": "a", "data": "b"}]]}}, "data is not"),
        ({"reply_markup": button("é" * 33)}, "callback_data"),
        ({"text": " "}, "empty"),
        ({"text": "😀" * 2049}, "too long"),
        ({"entities": [{"type": "pre", "offset": 0, "length": 1}]}, "whole characters"),
        ({"entities": [{"type": "pre", "offset": 2, "length": 2}]}, "whole characters"),
    ],
)
def test_a_mismatch_is_refused_and_noted(telegram, call, params, problem):
    assert call("sendMessage", **{"chat_id": PERSON, "text": "😀a"} | params)["error_code"] == 400
    (violation,) = telegram.violations
    assert problem in violation
    assert telegram.sent == []


def test_the_limits_themselves_are_accepted(call):
    whole = [{"type": "pre", "offset": 0, "length": 4096}]
    assert call("sendMessage", chat_id=PERSON, text="😀" * 2048, entities=whole)["ok"]


def test_its_own_updates_are_checked(telegram):
    with pytest.raises(ValueError, match="date is not Integer"):
        telegram.say("yes", date=1.5)


def test_a_planned_failure_happens_once(telegram, call):
    telegram.fail_next("sendMessage", 429, retry_after=3)
    assert call("sendMessage", chat_id=PERSON, text="a")["parameters"] == {"retry_after": 3}
    assert call("sendMessage", chat_id=PERSON, text="b")["ok"]
    assert [sent["text"] for sent in telegram.sent] == ["b"]


def test_typed_lines_reach_the_bot():
    command = [sys.executable, "-m", "tools.fakes.fake_telegram"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as server:
        words = next(line for line in server.stdout if "--api-url" in line).split()
        url = f"{words[-1]}/bot{words[0].partition('=')[2]}"
        print("/start abc", file=server.stdin, flush=True)
        reply = httpx.post(f"{url}/getUpdates", json={"timeout": 4}, trust_env=False)
        httpx.post(f"{url}/sendMessage", json={"chat_id": PERSON, "text": "Hi"}, trust_env=False)
        assert texts(reply.json()) == ["/start abc"]
        assert "[bot #2]\nHi" in server.communicate(timeout=30)[0]
