"""A service that misbehaves, a gateway that dies, and a token that stops working."""

import itertools
import os
import re
import subprocess

from tools.drivers.scratch import wait_until

SEED = int(os.environ.get("FAULT_SEED", "1"))


def test_faults_lose_no_prompt_and_misplace_no_reply(pagr, chat, phone):
    """One request is never answered, so that a reply which strays has somewhere to land."""
    expected = []

    def answer(hook, prompt, code, decision, way):
        word = "Approve" if decision == "allow" else "Deny"
        if way == "button" and phone.has_buttons:
            phone.press(prompt, word)
        else:
            phone.say(word if way == "bare" else f"{word} {code}")
        expected.append(("allowed" if decision == "allow" else "denied", "text"))

    def confirmed(code):
        """A typed reply counts once Pagr knows that the prompt went, so wait for a retry."""
        listed = f"#{code} checkout-api"
        wait_until(lambda: listed in chat.exchange("status", "aiting").text, "the prompt", 60)

    hook, prompt, code = chat.ask("pnpm add first")
    answer(hook, prompt, code, "allow", "bare")
    assert hook.behavior() == "allow"
    bystander, _, _ = chat.ask("pnpm add bystander")
    expected.append(("pending", None))
    chat.proxy.fail_next("poll", "repeat")
    chat.proxy.inject(SEED)

    for number in itertools.count():
        if number > 3 and not chat.proxy.faults_left():
            break
        assert number < 20, chat.proxy.faults_left()
        chat.proxy.cut_polls()
        hook, prompt, code = chat.ask(f"pnpm add package-{number}")
        decision, way = ("allow", "deny")[number % 2], ("button", "code", "code")[number % 3]
        if way != "button" or not phone.has_buttons:
            confirmed(code)
        if number == 2:
            pagr.kill("gateway")
        answer(hook, prompt, code, decision, way)
        if number == 2:
            pagr.up()
        assert hook.behavior(60) == decision, f"seed {SEED}"

    chat.settle()
    assert bystander.is_waiting
    assert pagr.endings() == expected
    assert len(pagr.events("approval.decided")) == len(expected) - 1
    texts = [message.text for message in phone.received()]
    assert not any(re.search("already ended|already said|Which one", text) for text in texts)


def test_a_gateway_killed_while_sending_sends_again(pagr, chat, phone):
    chat.proxy.fail_next("prompt", "timeout after")
    hook, prompt, code = chat.ask("pnpm add zod")

    pagr.kill("gateway")
    pagr.up()

    wait_until(lambda: f"#{code} " in chat.exchange("status", "aiting").text, "it to be listed")
    copies = [m for m in phone.received() if "Wants to run" in m.text]
    assert len(copies) == 1 or [m.text.startswith("Sent again") for m in copies] == [False, True]
    phone.press(prompt, "Approve") if phone.has_buttons else phone.say("yes")
    assert hook.behavior() == "allow"
    assert pagr.endings() == [("allowed", "text")]


def test_a_broken_channel_is_shown_and_another_carries_on(pagr, dashboard, open_chat, chat, phone):
    other = open_chat("sms" if phone.kind == "telegram" else "telegram").link()
    assert chat.problem() is None

    chat.proxy.rejects_token = True
    chat.proxy.cut_polls()
    hook, _, _ = other.ask("pnpm add zod")
    other.phone.say("yes")
    assert hook.behavior() == "allow"

    wait_until(lambda: "token" in (chat.problem() or ""), "the problem to show")
    assert other.problem() is None
    doctor = pagr.scratch.pagr("doctor", expect=1)
    status = pagr.scratch.pagr("status", expect=None)
    failed_test = pagr.scratch.pagr("channel", "test", phone.kind, expect=1)
    page = dashboard.read("/channels")
    assert re.search(f"{phone.kind} is failing: .*token", " ".join(doctor.stdout.split()))
    assert re.search(f"{phone.kind}: .*token", status.stdout + status.stderr)
    assert re.search(f"{phone.kind} Not working", page, re.IGNORECASE)
    assert page.count("Not working") == 1

    files = [p for p in pagr.home.root.rglob("*") if p.is_file() and "gateway.db" not in p.name]
    written = "".join(path.read_text(errors="replace") for path in files)
    assert "channel trouble" in written
    said = "".join(run.stdout + run.stderr for run in (doctor, status, failed_test))
    command_lines = subprocess.check_output(["ps", "-Aww", "-o", "args"], errors="replace")
    assert "pagr" in command_lines
    more = [getattr(phone, name) for name in ("topic", "app_token") if hasattr(phone, name)]
    for secret in (phone.secret, other.phone.secret, *more):
        for place, text in enumerate((written, said, page, command_lines)):
            assert secret not in text, place

    chat.proxy.rejects_token = False
    hook, _, code = chat.ask("git push")
    phone.say(f"no {code}")
    assert hook.behavior(60) == "deny"
