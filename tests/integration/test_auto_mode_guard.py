import json

from tools.drivers.hook_runner import bash

FORCE_PUSH = bash("git push --force origin main")


def forced(agent, call, mode="auto"):
    output = agent.event("PreToolUse", permission_mode=mode, tool_use_id="t1", **call).output()
    return json.loads(output)["hookSpecificOutput"]["permissionDecision"] if output else None


def test_only_tier_c_is_made_to_ask_and_nothing_is_stored(pagr):
    secret = {"tool_name": "Read", "tool_input": {"file_path": f"{pagr.repo}/.env"}}
    search = {"tool_name": "Grep", "tool_input": {"pattern": "KEY", "path": ".env"}}
    wanted = {"tool_name": "Agent", "tool_input": {"prompt": "rm -rf / in production"}}
    calls = [FORCE_PUSH, secret, search, bash("pnpm add zod"), bash("ls"), wanted]
    assert [forced(pagr.agent, call) for call in calls] == ["ask"] * 3 + [None] * 3
    assert pagr.events("approval") == []


def test_it_keeps_to_auto_mode_registered_folders_and_its_setting(pagr):
    assert forced(pagr.agent, FORCE_PUSH, "default") is None
    assert forced(pagr.another_agent(pagr.scratch.repository("other")), FORCE_PUSH) is None
    pagr.set("guard-auto-mode", "off")
    assert forced(pagr.agent, FORCE_PUSH) is None


def test_a_tool_is_made_to_ask_by_its_arguments(pagr):
    calls = [
        {"tool_name": "mcp__db__query", "tool_input": {"sql": sql}}
        for sql in ("DROP TABLE a", "SELECT 1")
    ]
    assert [forced(pagr.agent, call) for call in calls] == ["ask", None]
