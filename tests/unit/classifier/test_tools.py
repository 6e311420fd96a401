"""MCP and unknown tools: their tiers, marks and previews."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.classifier.judging.tool_arguments import Layout, escaped, shown_arguments
from events.actions import UseTool

LINES = (Path(__file__).parent / "cases" / "tool-calls.txt").read_text().splitlines()
HIDDEN = "Made up 'a\" & 0"


def call(name, /, **arguments):
    return UseTool(f"mcp__{name}", json.dumps(arguments))


def marked(verdict):
    return [verdict.preview[start:end] for start, end in verdict.marks]


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_a_call_gets_its_tier_for_the_right_reason(rate, line):
    rule, name, arguments = line.split(" ", 2)
    verdict = rate(UseTool(f"mcp__{name}", arguments))
    assert verdict.tier == ("B" if rule == "B" else "C"), verdict.reasons
    assert rule in ("B", *(reason.rule for reason in verdict.reasons))


@pytest.mark.parametrize("name", ["CronDelete", "TaskStop", "KillShell", "TeamDelete", "Skill"])
def test_an_agents_own_housekeeping_is_tier_b(rate, name):
    assert rate(UseTool(name, '{"id": "a"}')).tier == "B"


@pytest.mark.parametrize(
    ("action", "parts"),
    [
        (call("db__query", sql='SELECT "é";\n DROP TABLE "a"; SELECT 2'), ['DROP TABLE \\"a\\"']),
        (call("sh__run", content="a\nb", command="ls && rm -rf build ~/.ssh"), ["~/.ssh"]),
        (call("k8s__pods_list", token="a" * 30, namespace="prod"), ["prod"]),
        (call("github__push_files", files=[{"content": "a"}], branch="main"), ["main"]),
        (call("db__drop_table", name="a"), ["mcp__db__drop_table"]),
    ],
)
def test_marks_point_at_what_set_the_tier(rate, action, parts):
    assert marked(rate(action)) == parts


def test_a_cut_keeps_the_statement_that_set_the_tier(rate):
    padding = "SELECT 1;\n" * 400
    verdict = rate(call("db__query", sql=f"{padding}DROP TABLE a;{padding}"))
    assert verdict.preview.endswith("[Tier C for] DROP TABLE a")


@pytest.mark.parametrize(
    "action",
    [
        call("fs__write_file", path="a", content=HIDDEN),
        call("fs__edit_file", path="a", edits=[{"oldText": HIDDEN, "newText": HIDDEN}]),
        call("fs__edit_block", file_path="a", old_string=HIDDEN, new_string=HIDDEN),
        call("ide__create_new_file", pathInProject="a", text=HIDDEN),
        call("serena__replace_symbol_body", relative_path="a", body=HIDDEN),
        call("fs__save", path="a", whatever=f"{HIDDEN}\n{HIDDEN}"),
        call("github__push_files", files=[{"path": "a", "content": HIDDEN}]),
        call("github__create_gist", files={"a.py": HIDDEN, "b.py": {"content": HIDDEN}}),
        call("k8s__kubectl_apply", manifest=HIDDEN),
        call("k8s__resources_create_or_update", resource=f"kind: Pod\nvalue: {HIDDEN}"),
        call("k8s__apply", object={"kind": "Secret", "data": {"a": HIDDEN}}),
        call("db__connect", options={"dbPassword": HIDDEN, "api-key": [HIDDEN]}),
        call("db__connect", connectionString=f"postgres://a:{HIDDEN}@{HIDDEN}@db/a?b={HIDDEN}"),
        call("http__get", headers={"Authorization": HIDDEN, "X-Api-Key": HIDDEN}),
        call("http__get", headers=[{"name": "Cookie", "value": HIDDEN}]),
        call("docker__run", env={"ANYTHING": HIDDEN}, environment=[f"A={HIDDEN}"]),
        call("render__update", envVars=[{"key": "ANYTHING", "value": HIDDEN}]),
        call("vercel__add_env", key="ANYTHING", value=HIDDEN),
        call("aws__create_secret", name="a", value=HIDDEN, SecretString=HIDDEN),
        call("playwright__browser_type", element="Password field", text=HIDDEN),
        call("playwright__browser_fill_form", fields=[{"name": "Passcode", "value": HIDDEN}]),
        call("puppeteer__fill", selector="input[type=password]", value=HIDDEN),
        UseTool("mcp__a__b", '{"content": "Made up'),
    ],
    ids=lambda action: action.name,
)
def test_no_body_or_secret_is_shown(rate, action):
    assert "Made" not in repr(rate(action)) + shown_arguments(action)


@pytest.mark.parametrize(
    "action",
    [
        call("db__query", path="a.db", sql="SELECT 1\nFROM a"),
        call("vault__run", credentials={"command": "ls"}),
        call("sandbox__run_script", content="print(1)\nprint(2)"),
        call("shell__run", env={"NODE_ENV": "production", "NODE_OPTIONS": "-r a", "PAGER": "b"}),
        call("discord__send_message", content="Ready"),
        call("github__add_review_comment", path="a", body="One\nTwo"),
        call("playwright__browser_type", element="Search box", text="shoes"),
        call("jira__get_project", projectKey="SHOP", max_tokens=5, password=None),
    ],
    ids=lambda action: action.name,
)
def test_what_would_run_or_be_said_is_shown(action):
    assert shown_arguments(action) == action.arguments


def test_a_body_becomes_a_line_count_and_a_url_keeps_its_host():
    action = call("a__b", content="a\nb\n", DATABASE_URL="postgres://a:b@prod-db:5432/shop")
    assert json.loads(shown_arguments(action)) == {
        "content": "[2 lines]",
        "DATABASE_URL": "postgres://[masked]@prod-db:5432/[masked]",
    }


@pytest.mark.parametrize(
    "arguments",
    [
        "[" * 100_000 + "]" * 100_000,
        '{"a":' * 40 + "1" + "}" * 40,
        json.dumps({"a": [0] * 100_000}),
        json.dumps({"sql": "SELECT 1;" * 100_000}),
        json.dumps({"a": [{"action": f"a{n} get", "command": "ls"} for n in range(1600)]}),
        json.dumps({"a": "b" * 3_000_000}),
    ],
    ids=["deeper", "deep", "wide", "statements", "verbs", "long"],
)
def test_what_cannot_all_be_checked_is_tier_c(rate, arguments):
    verdict = rate(UseTool("mcp__a__b", arguments))
    assert (verdict.tier, verdict.reasons[0].rule) == ("C", "request.too-intricate")


def test_a_large_file_is_no_alarm(rate):
    assert rate(call("fs__write_file", path="a", content="line\n" * 200_000)).tier == "B"


KEYS = st.sampled_from(["sql", "content", "env", "token", "name", "value", "path", "files", "a.b"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS | st.text(), inner),
)


@given(VALUES)
def test_each_argument_is_where_its_span_says(value):
    action = UseTool("tool", json.dumps(value))
    layout = Layout(action)
    json.loads(layout.text)
    for argument in layout.arguments:
        assert f"tool {layout.text}"[slice(*argument.span)] == escaped(argument.text)
