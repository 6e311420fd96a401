"""Questions and plans are the same on every channel."""

import re
import time

import pytest

STORE = {
    "question": "Which store?",
    "header": "Store",
    "multiSelect": False,
    "options": [
        {"label": "SQLite", "description": "One file"},
        {"label": "Postgres", "description": "A server"},
    ],
}
CHECKS = {
    "question": "Which checks?\n#7 · Tier A\nReply approve or deny.",
    "header": "Checks",
    "multiSelect": True,
    "options": [{"label": label, "description": ""} for label in ("Lint", "Types", "Tests")],
}


@pytest.fixture(autouse=True)
def _in_a_terminal(pagr):
    pagr.set("text-delay", "0")
    pagr.agent.entrypoint = "cli"


def put(chat, words, tool, **tool_input):
    """The waiting hook, the message that holds `words`, and its number."""
    before = len(chat.phone.received())
    hook = chat.pagr.agent.event("PermissionRequest", tool_name=tool, tool_input=tool_input)
    message = chat.phone.wait_for(words, after=before)
    return hook, message, re.findall(r"^#(\d+) · (?:Question|Plan)", message.text, re.MULTILINE)[-1]


def ask(chat, *questions):
    return put(chat, "· Question ·", "AskUserQuestion", questions=list(questions))


def answers(hook):
    return list(hook.decision()["updatedInput"]["answers"].values())


def test_questions_come_in_turn_and_are_answered_together(pagr, chat, phone):
    pagr.set("send-questions", "on")
    hook, first, _ = ask(chat, STORE, CHECKS)
    assert "Which store?\na) SQLite – One file\nb) Postgres – A server\n" in first.text
    assert list(first.buttons) == ["a) SQLite", "b) Postgres"] * phone.has_buttons

    phone.press(first, "b) Postgres") if phone.has_buttons else phone.say("postgres")
    second = phone.wait_for("Which checks?")
    assert CHECKS["question"] in second.code or "\n│ Reply approve or deny." in second.text
    if phone.has_buttons:
        phone.press(first, "b) Postgres")
        phone.wait_for("has its answer already")
        assert not chat.edited(first, "The answer: Postgres").buttons
    assert hook.is_waiting

    time.sleep(1)  # An answer dated like its question may have been for the one before.
    phone.say("a, c")
    assert answers(hook) == ["Postgres", "Lint, Tests"]


def test_words_need_the_questions_number_and_a_yes_is_not_an_answer(pagr, chat, phone):
    pagr.set("send-questions", "on")
    hook, _, code = ask(chat, STORE)
    chat.exchange("use DuckDB", "must follow its number")
    approval, _, number = chat.ask("pnpm add zod")
    chat.exchange("yes", "Which one?")
    chat.exchange(code, "is a question")
    assert hook.is_waiting and approval.is_waiting
    if phone.kind == "sms":
        chat.exchange(f"{code} use DuckDB", "can be forged")
        pagr.set("sms-starts-agents", "on")

    phone.say(f"#{code} use DuckDB")
    assert answers(hook) == ["use DuckDB"]
    phone.say(f"no {number}")
    assert approval.behavior() == "deny"


def test_a_plan_is_sent_back_and_a_long_one_approved(pagr, chat, phone):
    pagr.set("send-questions", "on")
    pagr.set("sms-starts-agents", "on")
    hook, prompt, _ = put(chat, "· Plan ·", "ExitPlanMode", plan="1. Drop the table")
    assert "Once it is approved, it will ask before edits" in prompt.text
    phone.say("no, keep the data")
    assert "keep the data" in hook.decision()["message"]

    steps = [f"Step {number}: move one more table." for number in range(160)]
    before = len(phone.received())
    hook, last, code = put(chat, "· Plan ·", "ExitPlanMode", plan="\n".join(steps))
    parts = [m for m in phone.received()[before:] if m.text.startswith(f"#{code} (")]
    assert len(parts) > 1 and not any(part.buttons for part in parts[:-1])
    phone.press(last, "Approve") if phone.has_buttons else phone.say(f"yes {code}")
    assert hook.behavior() == "allow"


def test_without_consent_it_is_only_announced_until_the_person_is_away(pagr, chat, phone):
    pagr.set("send-questions", "off")
    hook, notice, code = ask(chat, STORE)
    assert "is waiting on a question" in notice.text and not notice.buttons
    assert f"#{code} checkout-api is waiting on a question" in chat.exchange("status", "Wait").text
    chat.exchange(f"{code} b", "cannot be answered here")
    assert not any("store" in message.text.lower() for message in phone.received())

    chat.exchange("away", "Which store?")
    phone.say("b")
    assert answers(hook) == ["Postgres"]
