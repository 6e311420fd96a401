"""`why` and `diff`, between the installed bridge and gateway and a fake Telegram."""

from tests.integration.test_rules_by_text import exchange

TOKEN = "ghp_" + "a1B2" * 9
MARK = "zebra-crossing"


def edit(pagr, telegram, path):
    (pagr.repo / path).parent.mkdir(parents=True, exist_ok=True)
    (pagr.repo / path).write_text("run: make test\n")
    change = {"old_string": "run: make test", "new_string": f"run: {MARK}\ntoken: {TOKEN}"}
    given = {"file_path": str(pagr.repo / path), **change}
    hook = pagr.agent.event("PermissionRequest", tool_name="Edit", tool_input=given)
    return hook, telegram.wait_for(path)["text"]


def stored_anywhere(pagr, words):
    files = (path for path in pagr.home.root.rglob("*") if path.is_file())
    return [path.name for path in files if words.encode() in path.read_bytes()]


def test_why_gives_the_reasons_and_marks_the_agent_s_words_as_a_claim(pagr, telegram):
    given = {"command": "pnpm add zod", "description": f"Adds a {MARK} with {TOKEN}"}
    hook = pagr.agent.ask("pnpm add zod", tool_input=given)
    telegram.wait_for("Wants to run")
    told = exchange(telegram, "why?", "is Tier B, because it:")
    assert "installs or changes packages" in told
    assert f"own claim, which Pagr has not checked: Adds a {MARK}" in told
    assert TOKEN not in told and hook.is_waiting
    assert stored_anywhere(pagr, MARK) == []


def test_a_diff_is_off_until_the_machine_turns_it_on_and_is_never_kept(pagr, telegram):
    hook, prompt = edit(pagr, telegram, ".github/workflows/ci.yml")
    assert "+2" in prompt and MARK not in prompt
    assert MARK not in exchange(telegram, "diff", "pagr diffs enable")

    pagr.scratch.pagr("diffs", "enable")
    shown = exchange(telegram, "diff 1", "The change in #1")
    assert "-run: make test" in shown and f"+run: {MARK}" in shown
    assert TOKEN not in shown and hook.is_waiting

    telegram.say("deny 1")
    assert hook.behavior() == "deny"
    exchange(telegram, "diff 1", "nothing to show")
    assert stored_anywhere(pagr, MARK) == []


def test_a_secrets_file_is_never_shown(pagr, telegram):
    pagr.scratch.pagr("diffs", "enable")
    edit(pagr, telegram, ".env")
    assert MARK not in exchange(telegram, "diff", "No diff of #1")


def test_with_several_waiting_a_number_is_asked_for(pagr, telegram):
    hooks = [pagr.agent.ask("pnpm add zod"), pagr.agent.ask("git push")]
    telegram.wait_for("pnpm add zod")
    telegram.wait_for("git push")
    exchange(telegram, "why", "Add a number")
    exchange(telegram, "why 2", "The agent gave no description")
    assert all(hook.is_waiting for hook in hooks)
