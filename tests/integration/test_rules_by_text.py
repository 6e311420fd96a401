"""The person's rules, between the installed bridge and gateway and a fake Telegram."""

import re

from tools.drivers.hook_runner import bash
from tools.drivers.scratch import wait_until


def exchange(telegram, text, words):
    before = len(telegram.sent)
    telegram.say(text)
    return telegram.wait_for(words, after=before)["text"]


def write_rules(pagr, text):
    (pagr.home.root / "rules.toml").write_text(text)


def test_an_ask_rule_has_tier_a_texted_even_with_smart_approvals(pagr, telegram):
    pagr.set("smart-approvals", "on")
    write_rules(pagr, '[everywhere]\nask = ["git status"]\n')
    hook = pagr.agent.ask("git status")
    prompt = telegram.wait_for("Tier A · on main")["text"]
    assert "\nYour rule asks: git status …\n" in prompt

    exchange(telegram, "always", "A rule of yours says to ask about it every time.")
    telegram.say("yes")
    assert hook.behavior() == "allow"
    exchange(telegram, "rules", "ask git status … · everywhere · used 1×")


def test_an_unreadable_file_is_reported_and_a_rule_that_is_not_saved_says_so(pagr, telegram):
    write_rules(pagr, '[everywhere]\ndeny = ["terraform"]\n')
    assert pagr.agent.ask("terraform plan").behavior() == "deny"
    write_rules(pagr, "[everywhere\n")
    hook = pagr.agent.ask("pnpm add zod")
    assert "Always" not in telegram.wait_for("Wants to run")["text"]
    exchange(telegram, "status", "cannot be read, so nothing is allowed automatically")
    listed = exchange(telegram, "rules", "cannot be read, so nothing is allowed automatically")

    kept = re.search(r"(\w+) deny terraform", listed)[1]
    exchange(telegram, f"forget {kept}", "That rule was not removed.")
    exchange(telegram, "never", "could not be saved, so it lasts 12 hours at most")
    assert hook.behavior() == pagr.agent.ask("pnpm add zod").behavior() == "deny"


def test_a_rule_outlives_both_processes_and_is_not_removed_while_offline(pagr, telegram):
    hook = pagr.agent.ask("uv run pytest")
    keys = telegram.wait_for("Wants to run")["reply_markup"]["inline_keyboard"]
    assert [len(row) for row in keys] == [2, 3]
    exchange(telegram, "don't ask again", "Rule for checkout-api")
    assert hook.behavior() == "allow"
    wait_until((pagr.home.root / "rules.toml").exists, "the rule to be saved")

    pagr.kill("bridge")
    wait_until(lambda: "offline" in exchange(telegram, "rules", "Your rules"), "the link to drop")
    exchange(telegram, "undo", "not removed: Pagr is offline on its machine")

    pagr.kill("gateway")
    pagr.up()
    assert pagr.agent.ask("uv run pytest -x").behavior() == "allow"
    assert pagr.endings()[-1] == ("allowed", "rule")


def test_in_bypass_mode_the_hook_asks_only_for_a_rule_or_tier_c(pagr, telegram):
    def is_asked(command):
        call = bash(command) | {"permission_mode": "bypassPermissions", "tool_use_id": command}
        return b'"permissionDecision":"ask"' in pagr.agent.event("PreToolUse", **call).output()

    write_rules(pagr, '[everywhere]\ndeny = ["terraform"]\nask = ["git status"]\n')
    pagr.set("guard-every-mode", "on")
    force = "git push --force origin main"
    assert all(map(is_asked, (force, "terraform plan", "git status")))
    assert not any(map(is_asked, ("git log", "pnpm add zod")))
    pagr.agent.ask(force, permission_mode="bypassPermissions")
    telegram.wait_for(f"Wants to run: {force}")


def test_a_stalled_session_sends_one_notice_which_takes_no_answer(pagr, telegram):
    other = pagr.another_agent(pagr.repo).ask("pnpm add zod")
    telegram.wait_for("Wants to run")
    stalled = [pagr.agent.ask("git status"), pagr.agent.ask("git log")]
    notice = telegram.wait_for("is waiting on a low-risk")
    assert "reply_markup" not in notice and not re.search("git|#", notice["text"])
    assert "dashboard" in notice["text"] and "smart-approvals on" in notice["text"]

    pagr.pending(3)
    exchange(telegram, "yes", "Which one?")
    assert all(hook.is_waiting for hook in (other, *stalled))
    assert sum("low-risk" in sent["text"] for sent in telegram.sent) == 1
