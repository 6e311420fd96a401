"""`pagr rules add`, `list` and `remove`, and what `pagr classify` says of rules."""

import json
import socket
import subprocess
import threading

import pytest

from events.messages import ProjectsSeen
from events.projects import Project
from pagr.services.control import RESTART_AFTER_UPGRADE
from pagr.state.home import Home
from pagr.system.clock import SystemClock
from tools.drivers.running_pagr import RunningPagr
from tools.golden_log import LogWriter


@pytest.fixture
def repo(scratch):
    folder = scratch.repository("shop")
    scratch.pagr("project", "add", folder)
    return folder


def listed(scratch, *keys):
    [rules] = scratch.json_lines("rules", "list")
    return [tuple(rule[key] for key in keys) for rule in rules]


def verdicts(scratch, folder, *commands):
    lines = "".join(json.dumps({"command": command}) + "\n" for command in commands)
    run = scratch.pagr("classify", "--batch", "--project", folder, stdin=lines)
    return [(one["byRules"], one["offers"]) for one in map(json.loads, run.stdout.splitlines())]


def test_add_list_and_remove(scratch, repo):
    added = scratch.pagr("rules", "add", "allow", "uv", "run", "pytest", cwd=repo).stdout
    again = scratch.pagr("rules", "add", "allow", "uv run pytest *", "--project", "SHOP").stdout
    scratch.pagr("rules", "add", "deny", "rm", "-rfh", "--everywhere", "--reason", "Ask me")
    assert listed(scratch, "effect", "pattern", "project", "session", "reason") == [
        ("allow", "uv run pytest", "shop", None, None),
        ("deny", "rm -rfh", None, None, "Ask me"),
    ]
    (rule_id,), _ = listed(scratch, "id")
    assert f"pagr rules remove {rule_id}" in added and "already have" in again
    assert "@local-work is not in use" in scratch.pagr("rules", "list").stdout
    scratch.pagr("rules", "remove", rule_id[:9])
    assert listed(scratch, "effect") == [("deny",)]
    assert "No rule has" in scratch.pagr("rules", "remove", rule_id, expect=5).stderr
    scratch.pagr("rules", "remove", "", expect=5)


@pytest.mark.parametrize("registered", [False, True])
def test_a_worktree_counts_as_its_project_registered_or_not(scratch, registered):
    repo, tree = scratch.repository("shop"), scratch.home / "tree"
    git = ["git", "-C", repo, "-c", "user.name=a", "-c", "user.email=a@example.test"]
    for words in (["commit", "--allow-empty", "-m", "a"], ["worktree", "add", tree]):
        subprocess.run([*git, *words], env=scratch.env, check=True, capture_output=True)
    if registered:
        scratch.pagr("project", "add", repo)
    run = scratch.pagr("rules", "add", "allow", "make dev", cwd=tree)
    assert ("not registered" in run.stderr) != registered
    assert '[project."~/shop"]' in (scratch.state / "rules.toml").read_text()
    assert listed(scratch, "registered") == [(registered,)]
    for folder in (repo, tree):
        found = verdicts(scratch, folder, "make dev", "npm run seed", "ls")
        assert found == [("allow", []), (None, ["npm run seed"]), (None, [])]
    assert verdicts(scratch, scratch.repository("other"), "make dev") == [(None, ["make dev"])]


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["ls"], 5, "is in no project or repository"),
        (["ls", "--project", "nowhere"], 5, "No project is called"),
        (["ls", "--project", "~"], 5, "cannot be a project"),
        (["ls", "--project", "a", "--everywhere"], 2, "either"),
        (["terraform", "--everywere"], 2, "Write --everywhere"),
        (["a | sh", "--everywhere"], 2, "names one command"),
        (["Bash(npm test:*)", "--everywhere"], 2, "Give just this: 'npm test'"),
        (["https://docs.rs/serde", "--everywhere"], 2, "Give just this: docs.rs"),
        (["a\x1b[2J", "--everywhere"], 2, "invisible"),
        (["a.md", "b.md", "--everywhere"], 2, "expanded a glob"),
        (["ls", "--everywhere", "--reason", "a" * 501], 2, "at most 500"),
    ],
)
def test_a_mistake_adds_nothing(scratch, words, code, said):
    for name in ("a.md", "b.md"):
        (scratch.home / name).touch()
    run = scratch.pagr("rules", "add", "deny", *words, expect=code)
    assert said in run.stderr and "hint: " in run.stderr
    assert not (scratch.state / "rules.toml").exists()


@pytest.mark.parametrize(
    ("pattern", "note"),
    [
        ("git push --force", "never applies to Tier C"),
        ("python -c", "run anything"),
        ("npm install", "run anything"),
        ("make dev", "overridden by the rule"),
        ("*", "every file"),
        ("npm run seed:*", "not `seed:other`"),
        ("uv run pytest", ""),
    ],
)
def test_a_surprising_allow_gets_a_note(scratch, repo, pattern, note):
    (scratch.state / "rules.toml").write_text('project.shop.ask = ["make"]')
    said = scratch.pagr("rules", "add", "allow", pattern, "--everywhere").stderr
    assert note in said and bool(said) == bool(note)


def test_a_denied_path_is_said_to_leave_reads_alone(scratch):
    assert "not reading" in scratch.pagr("rules", "add", "deny", ".env", "--everywhere").stdout


def test_a_rule_in_two_spellings_is_one(scratch, repo):
    file = scratch.state / "rules.toml"
    file.write_text(
        '[project.shop]  # Mine\nallow = ["make dev", "make  dev *"]\n'
        f'[project."{repo}"]\nallow = ["make dev:*", "make up"]\n'
    )
    scratch.pagr("rules", "add", "allow", "make dev", "--reason", "Safe", cwd=repo)
    (rule_id, *rest), _ = listed(scratch, "id", "pattern", "reason")
    assert rest == ["make dev", "Safe"]
    scratch.pagr("rules", "remove", rule_id)
    assert listed(scratch, "pattern") == [("make up",)] and "# Mine" in file.read_text()


def test_an_unreadable_file_allows_nothing_and_its_line_is_named(scratch, repo):
    (scratch.state / "rules.toml").write_text('[everywhere]\nallow = ["make dev"]\ndenny = []\n')
    run = scratch.pagr("classify", "--json", "--", "make dev", cwd=repo)
    assert json.loads(run.stdout)["byRules"] is None and "line 3" in run.stderr
    assert "line 3" in scratch.pagr("rules", "list", expect=1).stderr


def test_classify_knows_where_a_linked_file_is(scratch, repo):
    (repo / "mine.toml").write_text('everywhere.deny = [{ pattern = "ls", reason = "\\u001b[2J" }]')
    (scratch.state / "rules.toml").symlink_to(repo / "mine.toml")
    assert scratch.pagr("classify", "--", "touch mine.toml", cwd=repo).stdout.startswith("Tier C")
    for words in (["classify", "ls"], ["rules", "list"]):
        assert "\\x1b[2J" in scratch.pagr(*words, cwd=repo).stdout


def test_a_rule_counts_at_once_and_its_uses_are_listed(pagr):
    scratch = pagr.scratch
    scratch.pagr("rules", "add", "allow", "make dev", cwd=pagr.repo)
    scratch.pagr("ask", "--", "make dev", cwd=pagr.repo)
    [(rule_id, uses)] = listed(scratch, "id", "uses")
    [row] = scratch.json_lines("replay")
    assert (uses, row["decidedBy"], row["rules"][0]["id"]) == (1, "rule", rule_id)
    scratch.pagr("rules", "remove", rule_id)
    assert pagr.events("rules.changed")[-1]["removed"] == [rule_id]


def test_a_sessions_rule_is_listed_and_removed_through_the_bridge(scratch):
    running = RunningPagr(scratch)
    [record] = scratch.json_lines("project", "add", str(running.repo))
    project = Project(record["projectId"], record["displayName"])
    log = LogWriter(scratch.state / "log")
    log.now = SystemClock().now()
    log.tell(ProjectsSeen((project,)))
    asked = log.ask("make dev", project, with_rules=True)
    log.answer(asked, "allow", option="sess")
    log.deliver(asked)
    with running:
        [(rule_id, *rest)] = listed(scratch, "id", "project", "session", "saved")
        assert rest == ["checkout-api", asked.session_id, False]
        scratch.pagr("rules", "remove", rule_id)
        assert listed(scratch, "id") == []


def test_a_bridge_of_the_earlier_release_needs_a_restart(scratch):
    home = Home(scratch.state)
    home.create()
    refusal = {"message": "It does not know this request.", "hint": RESTART_AFTER_UPGRADE}

    def answer(server):
        for _ in range(3):
            with server.accept()[0] as connection:
                connection.recv(4096)
                connection.sendall(json.dumps({"error": refusal}).encode() + b"\n")

    with socket.socket(socket.AF_UNIX) as server:
        home.socket("bridge").parent.mkdir(0o700, exist_ok=True)
        server.bind(str(home.socket("bridge")))
        server.listen()
        threading.Thread(target=answer, args=[server], daemon=True).start()
        added = scratch.pagr("rules", "add", "deny", "ls", "--everywhere", "--json")
        shown = scratch.pagr("rules", "list")
        removed = scratch.pagr("rules", "remove", json.loads(added.stdout)["id"])
    home.socket("bridge").unlink()
    assert all("Restart it with `pagr up`" in run.stderr for run in (added, shown, removed))
