"""What is particular to SMS, with the installed Pagr and a fake Twilio."""

import httpx
import pytest

from events.text import utf16_length
from pagr.services import control
from tools.drivers.phones.sms import SmsPhone
from tools.drivers.scratch import wait_until
from tools.fakes.fake_twilio import NUMBER, PERSON, STRANGER

PUBLIC = "https://gw.example.test"  # Only ever signed, never called.


@pytest.fixture
def phone(pagr):
    pagr.set("text-delay", "0")
    with SmsPhone() as started:
        yield started


def link(pagr, phone, *options):
    phone.link(pagr, phone.url, "--per-second", "50", *options)


def problem(pagr):
    return control.call(pagr.home, "gateway", "status")["channelProblems"].get("sms", "")


def settle(phone):
    """Returns once the gateway has dealt with everything said so far."""
    before = len(phone.received())
    phone.say("?")
    phone.wait_for("lists what is waiting", before)


def test_from_linking_to_an_answer(pagr, phone):
    phone.twilio.say("yes", ago=60)
    link(pagr, phone)
    assert "can be forged" in phone.printed and "high-risk-by-text off" in phone.printed

    hook = pagr.agent.ask("npm install " + "界" * 1400)
    phone.wait_for("Reply approve or deny")
    texts = [message.text for message in phone.received()]
    assert max(map(utf16_length, texts)) <= 640 and "".join(texts).count("界") == 1400
    phone.twilio.say("yes", sender=STRANGER)
    settle(phone)
    assert hook.is_waiting

    phone.say("no, run this instead")
    decision = hook.decision()
    assert decision["behavior"] == "deny" and "instead" not in decision["message"]
    logs = [path for path in pagr.scratch.state.rglob("*") if path.suffix in (".log", ".jsonl")]
    assert logs and not any(phone.secret in path.read_text() for path in logs)
    assert phone.secret not in phone.printed


def test_a_yes_after_opting_out_only_resubscribes(pagr, phone):
    link(pagr, phone)
    hook = pagr.agent.ask("pnpm add zod")
    phone.wait_for("pnpm add zod")
    phone.say("Unsubscribe")
    wait_until(lambda: "opted out" in problem(pagr), "the opt-out to show")

    phone.say("yes")

    phone.wait_for("That message approved nothing")
    assert hook.is_waiting and not problem(pagr)
    phone.say("yes")
    assert hook.behavior() == "allow"


def test_a_prompt_is_sent_once_through_a_500_and_one_that_is_lost_cannot_be_approved(pagr, phone):
    link(pagr, phone)
    phone.twilio.fail_next("create", 500, takes_effect=True)
    first = pagr.agent.ask("pnpm add zod")
    phone.wait_for("pnpm add zod")
    settle(phone)
    phone.say("yes")
    assert first.behavior() == "allow"
    assert sum("Wants to run" in message.text for message in phone.received()) == 1
    phone.wait_for("Approved")

    phone.twilio.delivery_error = 30007
    second = pagr.agent.ask("pnpm add left-pad")
    wait_until(lambda: "filtered" in problem(pagr), "the failure to show")
    phone.twilio.delivery_error = None
    phone.say("yes 2")
    settle(phone)
    assert second.is_waiting


def test_only_a_signed_webhook_counts_and_only_once(pagr, phone):
    twilio, signed_url = phone.twilio, f"{PUBLIC}/v1/sms"
    url = str(httpx.URL(pagr.sign_in_link()).join("/v1/sms"))
    pagr.set("public-url", PUBLIC)
    link(pagr, phone, "--webhook")
    assert signed_url in phone.printed
    old = twilio.say("yes", ago=7200)
    hook = pagr.agent.ask("pnpm add zod")
    phone.wait_for("pnpm add zod")
    yes = twilio.say("yes", listed=False)
    fields = twilio.webhook_fields(yes)

    for headers, body in [
        ({}, {"data": fields}),
        (twilio.sign(url, fields), {"data": fields}),
        (twilio.sign(signed_url, fields | {"Body": "no"}), {"data": fields}),
        ({"X-Twilio-Signature": b"\xff"}, {"data": fields}),
        (twilio.sign(signed_url, fields), {"content": b"\xff=\xfe"}),
    ]:
        assert httpx.post(url, headers=headers, trust_env=False, **body).status_code == 403
    assert twilio.call_webhook(url, old, signed_url).status_code == 200
    before = len(phone.received())
    twilio.call_webhook(f"{url}?a=b", twilio.say("?", listed=False), f"{signed_url}?a=b")
    phone.wait_for("lists what is waiting", before)
    assert hook.is_waiting

    reply = twilio.call_webhook(url, yes, f"{PUBLIC}:443/v1/sms")
    assert (reply.text, reply.headers["content-type"][:8]) == ("<Response></Response>", "text/xml")
    assert hook.behavior() == "allow"
    phone.wait_for("Approved")

    pagr.kill("bridge", "gateway")
    pagr.up()
    url = str(httpx.URL(pagr.sign_in_link()).join("/v1/sms"))
    later = pagr.agent.ask("pnpm add left-pad")
    phone.wait_for("pnpm add left-pad")
    before = len(phone.received())
    for message in (yes, twilio.say("?", listed=False)):
        assert twilio.call_webhook(url, message, signed_url).status_code == 200
    phone.wait_for("lists what is waiting", before)
    assert later.is_waiting


def test_each_failure_to_set_up_names_its_fix_and_stores_nothing(pagr, phone):
    twilio, env = phone.twilio, pagr.scratch.env

    def refused(status, *options):
        usual = ("--from", NUMBER, "--to", PERSON, "--api-url", twilio.url)
        run = pagr.scratch.pagr("channel", "add", "sms", *usual, *options, expect=status)
        assert twilio.token not in run.stdout + run.stderr and "Traceback" not in run.stderr
        return run.stderr

    assert "TWILIO_ACCOUNT_SID" in refused(2)
    assert "AC and 32" in refused(2, "--account-sid", twilio.token)
    env["TWILIO_ACCOUNT_SID"] = twilio.account_sid
    assert "PAGR_TWILIO_TOKEN" in refused(2)
    env["TWILIO_AUTH_TOKEN"] = "0" * 32
    assert "copy both from its console" in refused(1)
    env["TWILIO_AUTH_TOKEN"] = twilio.token
    assert "country code" in refused(2, "--to", "07700 900123")
    assert "--per-second" in refused(2, "--per-second", "nan")
    assert "set public-url" in refused(5, "--webhook")
    assert "give --from a number of this Twilio account" in refused(1, "--from", STRANGER)
    twilio.delivery_error = 30034
    assert "register it for A2P 10DLC" in refused(1)
    twilio.say("stop")
    assert "text START" in refused(1)
    twilio.is_trial = True
    assert "upgrade it" in refused(1)
    assert pagr.scratch.json_lines("channel", "list") == [[]]
