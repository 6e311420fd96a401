"""Questions and plans in the real dashboard, over HTTP."""

import re

import pytest

from pagr.gateway.conversation.session_tags import session_tag
from tests.integration.test_dashboard_rules import answers, page_with
from tools.drivers.dashboard_client import words

DATABASE = {
    "question": "Which database?",
    "header": "Storage",
    "options": [{"label": "Postgres", "description": "Already in use"}, {"label": "<b>SQLite"}],
}
CHECKS = {
    "question": "Which checks?",
    "options": [{"label": "Lint"}, {"label": "Types"}, {"label": "Tests"}],
    "multiSelect": True,
}
NAME = {"question": "What is it called?", "options": [{"label": "refunds"}, {"label": "returns"}]}
PLAN = """\
# Add refunds

1. Add a **refunds** table in `db/schema.sql`.
2. Export it from __init__.py:
   - keep the old name
   - warn on use

```sh
pnpm migrate --name add_refunds_table_with_a_very_long_name_that_must_wrap
```

| File | Change |
|---|---|
| db/schema.sql | New table |

<img src=x onerror=alert(1)> ![x](/static/logo.svg) [docs](javascript:alert(1))
<!-- then drop the database -->
"""


def ask(pagr, *questions):
    call = {"tool_name": "AskUserQuestion", "tool_input": {"questions": questions}}
    return pagr.agent.event("PermissionRequest", **call)


def propose(pagr, plan=PLAN):
    call = {"tool_name": "ExitPlanMode", "tool_input": {"plan": plan}}
    return pagr.agent.event("PermissionRequest", **call)


def given(hook):
    return list(hook.decision()["updatedInput"]["answers"].values())


@pytest.fixture
def send(pagr, dashboard):
    """Answers the one request that waits."""
    pagr.set("send-questions", "on")

    def post(decision="answer", **fields):
        approval_id = pagr.pending()[0]["approvalId"]
        page_with(dashboard, "/", "Send")
        form = {name.replace("_", "-"): value for name, value in fields.items()}
        return dashboard.post("/answer", approval=approval_id, decision=decision, **form)

    return post


def test_a_choice_several_and_words_reach_the_agent_and_history(pagr, dashboard, send):
    hook = ask(pagr, DATABASE, CHECKS, NAME)
    send(q0="1", q1_0="0", q1_2="2", q2="words", q2_words="<i>credits")

    assert given(hook) == ["<b>SQLite", "Lint, Tests", "<i>credits"]
    history = page_with(dashboard, "/history", "Answer:")
    assert "Which checks? Answer: Lint, Tests" in history and "Answer: <i>credits" in history
    assert not re.search("<b>SQLite|<i>credits", dashboard.get("/history").text)
    assert session_tag(pagr.events("approval.requested")[0]["sessionId"]) in history


def test_a_refused_form_keeps_what_was_entered_and_sends_nothing(pagr, send):
    hook = ask(pagr, DATABASE, NAME)
    for fields, why in (
        ({"q1_words": "credits"}, "not answered question 1"),
        ({"q0": "9", "q1_words": "credits"}, "not answered question 1"),
        ({"q0": "0", "q1": "1", "q1_words": "credits"}, "both a choice and your own words"),
        ({"q0": "0", "q1_words": "credits" * 300}, "over 2,000 characters"),
    ):
        page = send(**fields)
        assert page.status_code == 400 and why in words(page)
        assert "credits</textarea>" in page.text
    assert 'name="q0" value="0" checked' in page.text
    assert [send(plain).status_code for plain in ("allow", "deny")] == [404, 404]
    assert hook.is_waiting


def test_a_plan_is_sent_back_with_words_and_approved_only_without(pagr, dashboard, send):
    hook = propose(pagr)
    refused = send("allow", message="Test it first")
    assert "only with Send back" in words(refused) and "Test it first</textarea>" in refused.text
    assert "If you approve: it will ask before edits" in words(refused)
    assert "over 500" in words(send("deny", message="x" * 501))
    send("deny", message="Test it first")
    assert "They said: Test it first" in hook.decision()["message"]

    hook = propose(pagr)
    send("allow")
    assert hook.decision()["updatedPermissions"][0]["mode"] == "default"
    history = page_with(dashboard, "/history", "Answer: approve")
    assert "Answer: send back" in history and "Plan: Add refunds" in history


def test_without_consent_one_is_counted_and_announced_until_the_person_is_away(pagr, dashboard):
    hook = ask(pagr, DATABASE)
    page = page_with(dashboard, "/", "only while you are away")
    assert "Which database" not in page and answers(dashboard) == []
    form = {"approval": pagr.pending()[0]["approvalId"], "decision": "answer", "q0": "0"}
    assert "cannot be answered here" in words(dashboard.post("/answer", **form))
    assert "Waiting: 1 question." in pagr.scratch.pagr("status").stdout
    (status,) = pagr.scratch.json_lines("status")
    assert status["waiting"] == {"approvals": 0, "questions": 1, "plans": 0}

    assert "questions and plans" in pagr.scratch.pagr("away").stdout
    page_with(dashboard, "/", "Which database?")
    dashboard.post("/answer", **form)
    assert given(hook) == ["Postgres"]


def test_a_plan_that_cannot_be_shown_whole_has_no_buttons(pagr, dashboard, send):
    propose(pagr, "step\n" * 6000)
    page_with(dashboard, "/", "cannot be shown whole")
    assert answers(dashboard) == []
