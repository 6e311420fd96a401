"""Pagr itself, and the agents that it watches."""

from actors.classifier.judging.common import CONTROL, CREDENTIALS
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject

PAGR = Rule("pagr.change", "C", "changes Pagr's settings or signs in to it")
PAGR_LOG = Rule("pagr.log", "C", "gives up part of what Pagr's log can prove")
PAGR_READ = Rule("pagr.read", "B", "asks Pagr something")
AGENT = Rule("agent.run", "B", "starts another agent")
UNGUARDED_AGENT = Rule("agent.unguarded", "C", "starts an agent that asks no permission")

SUBJECT = Subject(
    rows=(
        Row("pagr", PAGR),
        Row("pagr status|classify|replay|log|doctor|ask|settings", PAGR_READ, "*", "data"),
        Row("pagr rules list|suggest|try", PAGR_READ),
        Row("pagr project|channel list", PAGR_READ),
        Row("pagr --help|-h|--version", PAGR_READ),
        Row("pagr * --help|-h|--version", PAGR),
        Row("pagr settings set", PAGR),
        Row("pagr log accept|prune|set-aside", PAGR_LOG),
        Row("pagr sessions", PAGR_READ, "--json"),
        Row("pagr sessions *", PAGR),
        Row("claude|codex", AGENT, "", "data", stdin="data"),
        Row("claude|codex config|mcp|plugin set|add*|remove|install|enable", CONTROL),
        Row("claude --dangerously-skip-permissions", UNGUARDED_AGENT),
        Row("codex --dangerously-bypass-approvals-and-sandbox|--yolo", UNGUARDED_AGENT),
        Row("claude|codex login|logout|setup-token", CREDENTIALS),
        Row("claude auth login|logout", CREDENTIALS),
        Row("claude ... bypassPermissions --permission-mode", UNGUARDED_AGENT),
        Row("codex ... danger-full-access -s|--sandbox", UNGUARDED_AGENT),
        Row("gemini|qwen --yolo|-y", UNGUARDED_AGENT),
        Row("gemini|qwen ... yolo --approval-mode", UNGUARDED_AGENT),
        Row("copilot --yolo|--allow-all|--allow-all-tools", UNGUARDED_AGENT),
        Row("opencode --pure", UNGUARDED_AGENT),  # It loads no plugin, so not Pagr's.
    ),
)
