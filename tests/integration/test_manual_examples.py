"""The README's exchange and the first guide, played on a real Pagr and a fake Telegram."""

import re
import subprocess

import pytest

from tests.unit import manual
from tools.drivers.phones.telegram import TelegramPhone
from tools.drivers.scratch import PAGR, wait_until

QUESTION = {
    "question": "Which database?",
    "header": "Store",
    "multiSelect": False,
    "options": [
        {"label": "SQLite", "description": "One file"},
        {"label": "Postgres", "description": "A server"},
    ],
}


@pytest.fixture
def phone():
    with TelegramPhone() as telegram:
        yield telegram


def without_ids(text):
    """A session's tag and a rule's id differ from one home to the next."""
    text = re.sub(r"session [a-z]{4}$", "session TAG", text.strip(), flags=re.MULTILINE)
    return re.sub(r"forget [0-9a-f]{6}\b", "forget ID", text)


def test_the_readmes_exchange_is_what_pagr_sends(pagr, phone):
    (exchange,) = manual.blocks(manual.README.read_text(), "text")
    to_request, to_question = re.findall(r"^> (.*)", exchange, re.MULTILINE)
    phone.link(pagr, phone.url, "--per-second", "100")
    pagr.scratch.pagr("away")

    hook = pagr.agent.ask("pnpm add zod")
    phone.wait_for("Wants to run")
    phone.say(to_request)
    assert hook.behavior() == "allow"
    phone.wait_for("Rule for")
    assert pagr.agent.ask("pnpm add zod").behavior() == "allow"

    hook = pagr.agent.event(
        "PermissionRequest", tool_name="AskUserQuestion", tool_input={"questions": [QUESTION]}
    )
    phone.wait_for("Which database?")
    _linked, prompt, receipt, question = (message.text for message in phone.received())
    phone.say(to_question)
    assert hook.decision()["updatedInput"]["answers"] == {"Which database?": "Postgres"}

    sent = f"{prompt}\n> {to_request}\n{receipt}\n\n{question}\n> {to_question}"
    assert without_ids(exchange) == without_ids(sent)


def test_getting_started_leads_to_a_first_answer(pagr, phone):
    guide = (manual.ROOT / "docs/getting-started.md").read_text()
    install, link, ask, *rest = "".join(manual.blocks(guide, "sh")).splitlines()
    assert install.endswith("pagr up")  # The fixture has done that.

    assert link == "pagr channel add telegram"
    phone.link(pagr, phone.url)

    command = [PAGR, *ask.split()[1:]]
    with subprocess.Popen(
        command, cwd=pagr.repo, env=pagr.scratch.env, stderr=subprocess.PIPE, text=True
    ) as asking:
        try:
            prompt = phone.wait_for("Wants to run")
            phone.press(prompt, "Approve")
            assert "Allowed" in asking.communicate(timeout=30)[1] and asking.returncode == 0
        finally:
            asking.kill()
    assert [without_ids(prompt.text)] == list(map(without_ids, manual.blocks(guide, "text")))
    wait_until(lambda: "Approved" in phone.latest(prompt).text, "the prompt to show its outcome")

    for line in rest:
        pagr.scratch.pagr(*line.split()[1:])
    assert pagr.endings() == [("allowed", "text")]
