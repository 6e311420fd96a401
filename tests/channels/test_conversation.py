"""Prompts, answers and receipts are the same on every channel."""

import re
import time
from dataclasses import replace

import pytest

from tools.drivers.dashboard_client import Dashboard

PASSWORD = "correct horse"
with_buttons = pytest.mark.parametrize("kind", ["telegram", "ntfy", "slack"])


def test_a_prompt_says_what_is_asked_and_each_outcome_is_told_once(pagr, chat, phone):
    hook, prompt, code = chat.ask("pnpm add zod")
    heading, wish, why, facts, *offer, how = prompt.text.split("\n")
    assert (heading, wish) == ("🔐 checkout-api · Claude Code", "Wants to run: pnpm add zod")
    assert re.fullmatch(r"Why: \S.+", why)
    assert re.fullmatch(f"#{code} · Tier B · on main · session [a-z]{{4}}", facts)
    assert how == "Reply approve or deny."
    assert offer == ([] if phone.kind == "sms" else ["Always: pnpm add zod …"])
    assert list(prompt.buttons)[:2] == (["Approve", "Deny"] if phone.has_buttons else [])

    chat.exchange("yes, but not yet", "not a clear answer")
    assert hook.is_waiting
    phone.say("yes")
    assert "pnpm add zod" in chat.outcome(prompt, "✅ Approved.").text
    assert hook.decision() == {"behavior": "allow"}

    hook, risky, _ = chat.ask("vercel --prod")
    assert "\n⚠️ This is a production-level action.\n" in risky.text
    phone.say("no, use staging")
    assert "vercel --prod" in chat.outcome(risky, "🚫 Denied.").text
    decision = hook.decision()
    assert decision["behavior"] == "deny"
    assert ("use staging" in decision["message"]) == (phone.kind != "sms")

    hook, dropped, _ = chat.ask("git push")
    hook.process.terminate()
    pagr.pending(0)
    assert pagr.endings()[:2] == [("allowed", "text"), ("denied", "text")]
    if phone.can_edit:
        assert not any(message.text[0] in "✅🚫" for message in phone.received())
        assert "production-level" in chat.edited(risky, "🚫 Denied.").text
        assert "Reply approve" not in chat.edited(dropped, "Withdrawn: what asked").text
        assert not any(phone.latest(message).buttons for message in (prompt, risky, dropped))


def test_with_several_pending_a_reply_lands_on_the_one_that_it_names(pagr, chat, phone):
    first, _, one = chat.ask("pnpm add one")
    second, _, two = chat.ask("pnpm add two")
    third, quoted, three = chat.ask("pnpm add three")
    fourth, _, four = chat.ask("pnpm add four")

    question = chat.exchange("yes", "Which one?").text
    assert f"#{one} checkout-api: pnpm add one\n#{two} checkout-api: pnpm add two" in question
    assert len(pagr.pending(4)) == 4
    phone.say(two)
    assert second.behavior() == "allow"

    phone.say(f"deny {one}")
    assert first.behavior() == "deny"

    phone.say("ok", quoting=quoted) if phone.can_quote else phone.say(f"ok {three}")
    assert third.behavior() == "allow"

    assert f"#{four} checkout-api: pnpm add four" in chat.exchange("status", "Waiting").text
    assert fourth.is_waiting


def test_one_verdict_answers_several_but_never_tier_c(pagr, chat, phone):
    first, _, one = chat.ask("pnpm add one")
    second, _, two = chat.ask("pnpm add two")
    risky, _, three = chat.ask("vercel --prod")

    said = chat.exchange(f"yes {one} {two} {three}", "Not all of that was done.").text

    assert f"#{three} still waits. It is Tier C" in said
    assert (first.behavior(), second.behavior(), risky.is_waiting) == ("allow", "allow", True)


def test_a_reply_that_is_late_or_early_or_a_strangers_approves_nothing(pagr, chat, phone):
    with chat.proxy.delaying_replies():
        time.sleep(-time.time() % 1)  # Dates are to the second, so a tie is the hardest case.
        phone.say("yes")
        phone.say("yes 1")
        first, prompt, code = chat.ask("pnpm add zod")
    assert code == "1"
    chat.settle()
    assert first.is_waiting

    before = len(phone.received())
    phone.meddle(prompt)
    chat.settle()
    assert first.is_waiting
    assert len(phone.received()) == before + 1, "a stranger was answered"

    first.process.terminate()
    pagr.pending(0)
    second, _, _ = chat.ask("git push")
    assert "pnpm add zod" in chat.exchange("yes 1", "already ended").text
    assert second.is_waiting
    assert [outcome for outcome, _ in pagr.endings()] == ["canceled", "pending"]


@with_buttons
def test_a_button_works_once_and_only_for_its_own_request(pagr, chat, phone):
    first, one, _ = chat.ask("pnpm add one")
    second, two, _ = chat.ask("pnpm add two")
    claim, seal = two.buttons["Approve"].rpartition(".")[::2]
    forgeries = [
        f"{claim}.{one.buttons['Approve'].rpartition('.')[2]}",
        f"{claim}.{two.buttons['Deny'].rpartition('.')[2]}",
        f"{claim}.{seal[:-1]}",
        claim,
    ]
    for forged in forgeries:
        phone.press(replace(two, buttons={"Approve": forged}), "Approve")

    phone.press(one, "Approve")
    assert first.behavior() == "allow"
    assert not chat.edited(one, "✅ Approved.").buttons
    for label in ("Approve", "Deny"):
        before = len(phone.received())
        phone.press(one, label)
        said = phone.wait_for("already ended", after=before).text
        assert said.startswith("Nothing was done.") and "earlier outcome: Approved." in said
    assert second.is_waiting

    phone.press(two, "Deny")
    assert second.behavior() == "deny"
    before = len(phone.received())
    again = pagr.agent.ask("pnpm add one")
    phone.wait_for("Wants to run: pnpm add one", after=before)
    phone.press(one, "Approve")
    phone.press(two, "Approve")
    chat.settle()
    assert again.is_waiting
    assert pagr.endings() == [("allowed", "text"), ("denied", "text"), ("pending", None)]


def test_with_step_up_an_approval_brings_a_link_and_a_deny_just_works(pagr, chat, phone):
    def answer(prompt, label, code):
        phone.press(prompt, label) if phone.has_buttons else phone.say(f"{label} {code}")

    pagr.scratch.pagr("password", "--stdin", stdin=PASSWORD)
    pagr.set("high-risk-by-text", "off")
    hook, prompt, code = chat.ask("vercel --prod")
    approval_id = pagr.pending()[0]["approvalId"]
    answer(prompt, "Approve", code)
    link = re.search(r"http\S+", phone.wait_for("can't take a text approval").text)[0]
    assert hook.is_waiting

    browser = Dashboard(link)
    browser.post(link, password=PASSWORD)
    browser.post(f"{link}/answer", approval=approval_id, decision="allow")
    browser.http.close()
    assert hook.behavior() == "allow"

    hook, prompt, code = chat.ask("npm publish")
    answer(prompt, "Deny", code)
    assert hook.behavior() == "deny"
    assert pagr.endings() == [("allowed", "step_up"), ("denied", "text")]
