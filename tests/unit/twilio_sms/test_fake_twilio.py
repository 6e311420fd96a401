"""The fake refuses what Twilio would, or the tests that lean on it would prove little."""

import httpx
import pytest

from tools.fakes.fake_twilio import NUMBER, PERSON

TEXT = {"To": PERSON, "From": NUMBER, "Body": "hello"}


@pytest.fixture
def http(fake):
    base = f"{fake.url}/2010-04-01/Accounts/{fake.account_sid}/"
    with httpx.Client(base_url=base, auth=(fake.account_sid, fake.token), trust_env=False) as http:
        yield http


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"Body": "🔐" * 801}, 21617),
        ({"Body": ""}, 21602),
        ({"To": "555-0123"}, 21211),
        ({"From": "Pagr!"}, 21212),
        ({"ValidityPeriod": "36001"}, 20001),
        ({"body": "hello"}, 20001),
    ],
)
def test_a_broken_rule_is_refused_and_recorded(fake, http, change, code):
    reply = http.post("Messages.json", data=TEXT | change)

    assert (reply.status_code, reply.json()["code"], fake.messages) == (400, code, [])
    assert fake.violations.pop()


def test_an_opted_out_phone_gets_nothing_until_it_opts_in(fake, http):
    fake.say("Cancel")
    assert http.post("Messages.json", data=TEXT).json()["code"] == 21610
    fake.say("yes")
    assert http.post("Messages.json", data=TEXT).json()["status"] == "queued"


def test_the_list_is_newest_first_in_whole_days_and_pages_do_not_shift(fake, http):
    fake.clock_offset = 1_700_000_000 - fake.now()  # 2023-11-14 22:13 GMT.
    for text, hours in (("yesterday", 23), ("morning", 20), ("evening", 1)):
        fake.say(text, ago=hours * 3600)

    first = http.get("Messages.json", params={"DateSent>": "2023-11-14", "PageSize": 1}).json()
    fake.say("now")
    second = http.get(fake.url + first["next_page_uri"]).json()

    assert [m["body"] for m in first["messages"] + second["messages"]] == ["evening", "morning"]
    assert second["next_page_uri"] is None
