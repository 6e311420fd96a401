"""What is Slack's own, with the installed Pagr: set-up, threads, and a gateway that was away."""

import json
import os
import pty
import re
import select
import subprocess
import termios

import pytest

from tools.drivers.scratch import PAGR, wait_until
from tools.fakes import fake_claude
from tools.fakes.fake_slack import FakeSlack

LOUD = "<!channel> <@U0STRANGER> @here <https://a.example|docs> https://a.example/b a.com"


@pytest.fixture
def kind():
    return "slack"


@pytest.fixture
def scratch(scratch):
    fake_claude.put_on_path(scratch)
    return scratch


def test_the_manifest_needs_no_gateway_and_loads_no_channel(scratch):
    scratch.env["PYTHONPROFILEIMPORTTIME"] = "1"
    helped = scratch.pagr("channel", "add", "slack", "--help")
    assert set(re.findall(r"channels\.slack\.(\w+)", helped.stderr)) == {"spec", "setup"}

    manifest = json.loads(scratch.pagr("channel", "add", "slack", "--manifest").stdout)
    settings, home = manifest["settings"], manifest["features"]["app_home"]
    assert manifest["oauth_config"]["scopes"]["bot"] == ["chat:write", "im:history", "im:write"]
    assert settings["socket_mode_enabled"] and settings["interactivity"]["is_enabled"]
    assert settings["event_subscriptions"] == {"bot_events": ["message.im"]}
    assert home == {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False}


def test_a_token_that_is_missing_swapped_or_wrong_is_named_and_nothing_is_kept(pagr):
    def refusal(bot, app):
        pagr.scratch.env |= {"PAGR_SLACK_BOT_TOKEN": bot, "PAGR_SLACK_APP_TOKEN": app}
        run = pagr.scratch.pagr("channel", "add", "slack", "--api-url", fake.api_url, expect=None)
        assert run.returncode and '"socket_mode_enabled": true' in run.stdout
        assert not any(token in run.stdout + run.stderr for token in (bot, app) if token)
        return " ".join(run.stderr.split())

    with FakeSlack() as fake:
        bot, app = fake.bot_token, fake.app_token
        assert "PAGR_SLACK_APP_TOKEN" in refusal(bot, "")
        assert "may be swapped" in refusal(app, bot)
        assert "bot token is a user's token" in refusal("xoxp-1-2-abc", app)
        assert "app-level token is not one" in refusal(bot, "xapp-1 é")
        assert "does not accept the bot token" in refusal(f"{bot}0", app)
        assert "does not accept the app-level token" in refusal(bot, f"{app}0")
        fake.scopes.remove("connections:write")
        assert "app-level token lacks connections:write" in refusal(bot, app)
        fake.scopes.remove("im:history")
        assert "bot token lacks im:history" in refusal(bot, app)
    assert pagr.scratch.json_lines("channel", "list") == [[]]


def test_it_is_linked_at_a_terminal_tested_and_removed(pagr, dashboard):
    keyboard, terminal = pty.openpty()
    screen = bytearray()

    def shows(pattern):
        if select.select([keyboard], [], [], 0)[0]:
            screen.extend(os.read(keyboard, 65536))
        return re.search(pattern, screen.decode(errors="replace"))

    with FakeSlack() as fake:
        command = [PAGR, "channel", "add", "slack", "--api-url", fake.api_url]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        adding = subprocess.Popen(command, env=pagr.scratch.env, start_new_session=True, **streams)
        try:
            for question, token in (
                (r"\(xoxb-…\):", fake.bot_token),
                (r"\(xapp-…\):", fake.app_token),
            ):
                wait_until(lambda: shows(question) and not echoes(terminal), question, 60)  # noqa: B023
                os.write(keyboard, f" {token}\n".encode())
            code = wait_until(
                lambda: shows(r"In Acme, find pagr(?s:.*)(\d{4} \d{4} \d{4})"), "the code", 60
            )
            fake.say(code[1])
            wait_until(lambda: shows("Slack is linked"), "the link", 60)
        finally:
            adding.kill()
            adding.wait()
            os.close(keyboard)
            os.close(terminal)
        assert fake.bot_token.encode() not in screen and fake.app_token.encode() not in screen

        assert "Slack Linked" in dashboard.read("/channels")
        pagr.scratch.pagr("channel", "test", "slack")
        assert any("This is a test" in sent["text"] for sent in fake.sent)
        fake.revoked.add(fake.bot_token)
        assert "token_revoked" in pagr.scratch.pagr("channel", "test", expect=1).stderr
        assert "token_revoked" in pagr.scratch.json_lines("channel", "list")[0][0]["problem"]

        pagr.scratch.pagr("channel", "remove", "slack")
        wait_until(lambda: not fake.sockets.peers, "its connection to close")
        assert fake.violations == []


def echoes(terminal):
    return termios.tcgetattr(terminal)[3] & termios.ECHO


def test_an_agent_mentions_nobody_and_gets_a_reason_as_it_was_typed(pagr, chat, phone):
    hook, prompt, _ = chat.ask(f"pnpm add '{LOUD}'")
    reason = "see https://a.example/?b=1&c=2, then setup.py && x <y> &amp;"
    phone.say(f"no, {reason}", quoting=prompt)
    assert reason in hook.decision()["message"]
    assert LOUD in chat.edited(prompt, "🚫 Denied.").text
    assert phone.links() == []

    hook, _, code = chat.ask("git push")
    phone.say(f"👍 {code}")
    assert hook.behavior() == "allow"

    pagr.scratch.pagr("password", "--stdin", stdin="correct horse")
    pagr.set("high-risk-by-text", "off")
    phone.press(chat.ask("vercel --prod")[1], "Approve")
    link = re.search(r"http\S+", phone.wait_for("can't take a text approval").text)[0]
    assert phone.links() == [link]


def test_what_was_typed_while_the_gateway_was_down_counts_once(pagr, chat, phone):
    fake = phone.fake
    first, quoted, _ = chat.ask("pnpm add one")
    second, _, two = chat.ask("pnpm add two")
    bystander, _, three = chat.ask("pnpm add three")
    wait_until(lambda: f"#{three} " in chat.exchange("status", "aiting").text, "it to be listed")
    chat.settle()

    pagr.kill("gateway")
    wait_until(lambda: not fake.sockets.peers, "its connection to close")
    phone.say("yes", quoting=quoted)
    phone.say(f"no {two}")
    fake.say(f"yes {three}", edited={"user": "U0PERSON01"})
    fake.sockets.give_up()
    pagr.up()
    assert (first.behavior(60), second.behavior(60)) == ("allow", "deny")

    chat.settle()
    pagr.kill("gateway")
    before = len(phone.received())
    repeats = [fake.sockets.deliver(d.type, d.payload) for d in list(fake.sockets.deliveries)]
    pagr.up()
    wait_until(lambda: all(d.is_acknowledged for d in repeats), "the repeats to be heard", 60)
    chat.exchange("rules", "No machine has told")
    assert bystander.is_waiting and len(pagr.events("approval.decided")) == 2
    answers = [message.text for message in phone.received()[before:]]
    assert not any(re.search("Nothing was done|Waiting for|Linked", text) for text in answers)


def test_a_run_is_started_and_carried_on_in_its_thread(scratch, chat):
    closing = chat.exchange(f"start claude on checkout-api: say {LOUD} HERE", f"{LOUD} [project]")
    chat.phone.say("say a && b.py HERE", quoting=closing)
    chat.phone.wait_for("a && b.py [project]", patience=60)
    chat.exchange("tell checkout-api: say <b> HERE", "<b> [project]")

    told = [f"say {words} HERE" for words in (LOUD, "a && b.py", "<b>")]
    assert fake_claude.notes(scratch, "told") == told
    assert chat.phone.links() == []
