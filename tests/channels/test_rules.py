"""Adding, listing and removing rules is the same on every channel that can be trusted with it."""

import re

import pytest

trusted = pytest.mark.parametrize("kind", ["telegram", "ntfy", "slack"])
BUTTONS = {
    "telegram": ["Approve", "Deny", "Always", "This session", "Never"],
    "slack": ["Approve", "Deny", "Always", "This session", "Never"],
    "ntfy": ["Approve", "Deny", "Always"],
}


def undoing(receipt):
    return re.search(r'"(forget \w+)"', receipt.text)[1]


def prompts(phone):
    return [message for message in phone.received() if "Wants to run" in message.text]


@trusted
def test_always_ends_the_texts_until_it_is_forgotten(pagr, chat, phone):
    hook, prompt, _ = chat.ask("uv run pytest -x")
    assert "\nAlways: uv run pytest …\n" in prompt.text
    assert list(prompt.buttons) == BUTTONS[phone.kind]
    phone.press(prompt, "Always")
    receipt = phone.wait_for("Rule for checkout-api: allow uv run pytest …")
    assert hook.behavior() == "allow"

    assert pagr.another_agent(pagr.repo).ask("uv run pytest tests/").behavior() == "allow"
    assert "allow uv run pytest … · checkout-api · used 1×" in chat.exchange("rules", "Your").text
    assert len(prompts(phone)) == 1

    chat.exchange(undoing(receipt), "Removed the rule: allow uv run pytest …")
    assert chat.ask("uv run pytest -q")[0].is_waiting
    chat.exchange("rules", "No machine has told Pagr of any rule")


@trusted
def test_session_holds_for_that_session_alone(pagr, chat, phone):
    hook, _, _ = chat.ask("uv run pytest -x")
    chat.exchange("for this session", "Rule for this session in checkout-api: allow uv run pytest")
    assert hook.behavior() == pagr.agent.ask("uv run pytest -q").behavior() == "allow"

    other = pagr.another_agent(pagr.repo).ask("uv run pytest -v")
    phone.wait_for("Wants to run: uv run pytest -v")
    assert other.is_waiting
    chat.exchange("undo", "Removed the rule")
    assert chat.ask("uv run pytest -s")[0].is_waiting


def test_never_denies_from_then_on_and_always_does_nothing_on_tier_c(pagr, chat, phone):
    hook, prompt, _ = chat.ask("vercel --prod")
    assert "Always" not in prompt.text
    assert list(prompt.buttons) == (["Approve", "Deny", "Never"] if phone.has_buttons else [])
    chat.exchange("always", "It is Tier C, which no rule can allow.")
    assert hook.is_waiting

    receipt = chat.exchange("never allow that", "Rule for checkout-api: deny vercel")
    assert hook.behavior() == pagr.agent.ask("vercel --prod").behavior() == "deny"
    assert "deny vercel" in chat.exchange("rules", "Your rules").text
    assert len(prompts(phone)) == 1

    is_forgeable = phone.kind == "sms"
    chat.exchange(undoing(receipt), "cannot be removed by SMS" if is_forgeable else "Removed the")
    assert ("vercel" in (pagr.home.root / "rules.toml").read_text()) == is_forgeable


@pytest.mark.parametrize("kind", ["sms"])
def test_a_sender_that_can_be_forged_adds_no_allow(pagr, chat, phone):
    hook, prompt, _ = chat.ask("uv run pytest -x")
    assert "Always" not in prompt.text and "always" not in chat.exchange("?", "lists what").text
    for text in ("always", "session"):
        chat.exchange(text, "cannot be added by SMS")
    assert hook.is_waiting
    assert "Rule" not in chat.exchange("yes", "Approved.").text
    assert chat.ask("uv run pytest -q")[0].is_waiting
