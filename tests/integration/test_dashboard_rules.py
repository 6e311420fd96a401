"""The person's rules in the real dashboard, over HTTP."""

import os
import re
import signal

import pytest

from events.standing import WrittenRule
from events.wire.reports import MAX_LISTED_RULES
from pagr.services import calls, locks
from pagr.state.rule_file import RuleFile
from tests.integration.test_dashboard import shown
from tools.drivers.dashboard_client import Dashboard, words
from tools.drivers.scratch import wait_until

PYTEST = "uv run pytest -x"


def add(pagr, *rules):
    RuleFile(pagr.home).edit(rules, [])
    calls.RULES_IN_FORCE(pagr.home)


def page_with(dashboard, path, text):
    return wait_until(lambda: text in (page := dashboard.read(path)) and page, repr(text))


def removal_form(dashboard):
    page_with(dashboard, "/rules", "Remove…")
    return dict(re.findall(r'name="(device|rule)" value="(\w+)"', dashboard.get("/rules").text))


def answers(dashboard):
    return re.findall(r'name="decision" value="(\w+)"', dashboard.get("/").text)


@pytest.mark.parametrize(
    ("option", "added", "listed", "outcome"),
    [
        ("always", "allow uv run pytest … in this project", "In checkout-api", "allowed"),
        ("sess", "allow uv run pytest … for this session", "For one session in", "allowed"),
        ("never", "deny uv run pytest", "In checkout-api", "denied"),
    ],
)
def test_an_answer_adds_the_rule_on_offer_and_its_link_leads_to_the_undoing(
    pagr, dashboard, option, added, listed, outcome
):
    hook, approval_id = shown(pagr, dashboard, PYTEST)
    assert answers(dashboard) == ["deny", "allow", "never", "sess", "always"]
    assert "Always allows uv run pytest … in this project" in dashboard.read("/")

    result = dashboard.post("/answer", approval=approval_id, decision=option)

    assert f"Rule added: {added}" in words(result)
    hook.output()
    pagr.agent.ask(PYTEST).output()
    assert pagr.endings() == [(outcome, "dashboard"), (outcome, "rule")]
    page_with(dashboard, "/history", f"{outcome.capitalize()} by your rule “uv run pytest")
    assert listed in page_with(dashboard, "/rules", "1 use")
    place = re.search(r'href="/rules#([\w-]+)">Undo in Rules', result.text)[1]
    assert f'id="{place}"' in dashboard.get("/rules").text

    after = words(dashboard.post("/rules/remove", **removal_form(dashboard)))

    assert "The rule is removed" in after and "No rules." in after
    assert RuleFile(pagr.home).load() == ()
    assert shown(pagr, dashboard, PYTEST)[0].is_waiting


def test_tier_c_offers_no_allow_and_takes_none(pagr, dashboard):
    hook, approval_id = shown(pagr, dashboard, "git push --force origin main")
    assert answers(dashboard) == ["deny", "allow", "never"]
    assert dashboard.post("/answer", approval=approval_id, decision="always").status_code == 404
    assert hook.is_waiting


def test_a_request_says_which_ask_rule_raised_it(pagr, dashboard):
    add(pagr, WrittenRule("ask", "pnpm test"))
    shown(pagr, dashboard, "pnpm test")
    assert "Raised by your ask rule: pnpm test …" in dashboard.read("/")


def test_a_pattern_stays_text_on_every_page(pagr, dashboard):
    command = "pnpm add '<img src=x>'"
    add(pagr, WrittenRule("ask", command))
    _, approval_id = shown(pagr, dashboard, command)
    pages = [dashboard.get("/"), dashboard.post("/answer", approval=approval_id, decision="deny")]
    page_with(dashboard, "/rules", "Everywhere")
    for page in (*pages, dashboard.get("/rules"), dashboard.get("/history")):
        assert "<img src=x" not in page.text and "&lt;img src=x" in page.text


def test_a_long_list_and_an_unreadable_file_are_said_to_be_so(pagr, dashboard):
    add(pagr, *(WrittenRule("deny", f"tool{n} run") for n in range(MAX_LISTED_RULES + 7)))
    page_with(dashboard, "/rules", "and 7 more")
    pagr.home.rules.write_text("= 1")
    calls.RULES_IN_FORCE(pagr.home)
    page_with(dashboard, "/rules", "cannot be read, so nothing is allowed automatically")

    refused = words(dashboard.post("/rules/remove", **removal_form(dashboard)))

    assert "was not removed" in refused and str(pagr.home.root) not in refused


def test_no_removal_is_claimed_that_its_machine_has_not_confirmed(pagr, dashboard):
    rule = WrittenRule("allow", "pnpm add")
    add(pagr, rule)
    form = removal_form(dashboard)
    assert Dashboard(dashboard.origin).post("/rules/remove", **form).url.path == "/sign-in"
    assert "no longer lists" in words(dashboard.post("/rules/remove", **form | {"rule": "x"}))

    os.kill(locks.holder(pagr.home, "bridge"), signal.SIGSTOP)
    assert "may still hold" in words(dashboard.post("/rules/remove", **form))

    pagr.kill("bridge")
    assert "Remove…" not in page_with(dashboard, "/rules", "what it last listed")
    assert "not removed: Pagr is offline" in words(dashboard.post("/rules/remove", **form))
    assert RuleFile(pagr.home).load() == (rule,)
