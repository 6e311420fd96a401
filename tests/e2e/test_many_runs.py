"""Both real agents at once, in two repositories and a worktree."""

import subprocess
from contextlib import ExitStack

import pytest

from tools.drivers import claude_driver, codex_driver
from tools.drivers.claude_driver import ClaudeDriver
from tools.drivers.codex_driver import CodexDriver
from tools.drivers.scratch import wait_until
from tools.fakes.scripted_openai import shell

REASON = claude_driver.unavailable_reason() or codex_driver.unavailable_reason()
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))


def command(run):
    return f"python3 -c \"open('made-{run}', 'a').write('x')\""


def test_every_answer_lands_on_its_own_request(pagr, telegram):
    scratch, api = pagr.scratch, pagr.repo
    web, worktree = scratch.repository("web"), scratch.home / "api-fix"
    git = ["git", "-C", api, "-c", "user.name=Sam", "-c", "user.email=sam@example.com"]
    for arguments in (["commit", "--allow-empty", "-m", "Start"], ["worktree", "add", worktree]):
        subprocess.run([*git, *arguments], env=scratch.env, check=True, capture_output=True)
    scratch.pagr("project", "add", web)
    pagr.set("text-delay", "0")
    runs = {
        "one": (api, "checkout-api · Codex", "yes"),
        "two": (worktree, "checkout-api · Codex", "no"),
        "three": (web, "web · Codex", "yes"),
        "four": (worktree, "checkout-api · Claude Code", "yes"),
        "five": (web, "web · Claude Code", "no"),
    }
    for_codex = {f"do {run}": [[shell(command(run))]] for run in runs}
    for_claude = {
        f"do {run}": [[{"name": "Bash", "input": {"command": command(run)}}]] for run in runs
    }

    with ExitStack() as stack:
        codex = stack.enter_context(CodexDriver(scratch, [api, web, worktree], for_codex))
        in_worktree = stack.enter_context(ClaudeDriver(scratch, worktree, for_claude))
        in_web = stack.enter_context(ClaudeDriver(scratch, web, for_claude))
        scratch.pagr("hook", "install")
        codex.trust_hooks()
        codex.start_server()
        terminals = [codex.start_terminal("do one"), codex.start_terminal("do two", repo=worktree)]
        headless = [codex.start_exec("do three", repo=web), in_worktree.start_headless("do four")]
        in_web.start_terminal("do five")
        prompts = {run: telegram.wait_for(f"made-{run}", patience=90) for run in runs}
        pagr.pending(5)

        for run in ("five", "two", "four", "one", "three"):
            telegram.say(runs[run][2], reply_to=prompts[run]["message_id"])

        for terminal in terminals:
            terminal.wait_for("DONE")
        for process in headless:
            process.result()
        wait_until(in_web.tool_results, "the refused turn to go on")

    made = {path: path.read_text() for path in scratch.home.glob("*/made-*")}
    assert made == {api / "made-one": "x", web / "made-three": "x", worktree / "made-four": "x"}
    for run, (_, heading, _) in runs.items():
        assert prompts[run]["text"].startswith(f"🔐 {heading}\n")
    rows = scratch.json_lines("replay")
    assert sorted((row["preview"], row["outcome"], row["decidedBy"]) for row in rows) == sorted(
        (command(run), "allowed" if answer == "yes" else "denied", "text")
        for run, (_, _, answer) in runs.items()
    )
