"""What `pagr up` tells the person that they could not guess."""

from pagr.gateway.setting_names import SANDBOX_CAUTION


def test_what_reaches_the_phone_in_auto_mode(pagr):
    assert "only Tier C" in pagr.up().stdout
    pagr.set("guard-auto-mode", "off")
    said = pagr.up().stdout
    assert "nothing reaches your phone" in said and "only Tier C" not in said


def test_smart_approvals_come_with_the_word_on_codexs_sandbox(pagr):
    switch = ("settings", "set", "smart-approvals")
    assert SANDBOX_CAUTION in pagr.up().stdout
    assert SANDBOX_CAUTION in pagr.scratch.pagr(*switch, "on").stdout
    assert SANDBOX_CAUTION not in pagr.scratch.pagr(*switch, "off").stdout


def test_an_agent_is_mentioned_only_once_it_is_installed(pagr):
    assert pagr.scratch.json_lines("status")[0]["problems"] == []
    assert not (pagr.scratch.home / ".codex").exists()
    (pagr.scratch.home / ".codex").mkdir()
    (problem,) = pagr.scratch.json_lines("status")[0]["problems"]
    assert "pagr hook install codex" in problem

    assert "Hooks need review" in pagr.up().stderr

    assert pagr.scratch.json_lines("status")[0]["problems"] == []


def test_one_agents_unreadable_settings_stop_nothing_else(pagr):
    (pagr.scratch.home / ".codex").mkdir()
    (pagr.scratch.home / ".claude/settings.json").write_text("{,}")
    run = pagr.up()
    assert "Claude Code's hooks were not installed" in run.stderr and "column 2" in run.stderr
    assert "added Codex's hooks" in run.stdout and "auto mode" not in run.stdout


def test_a_torn_write_is_reported_by_the_start_that_found_it(pagr):
    pagr.agent.ask("pnpm add zod")
    pagr.pending()
    pagr.kill("bridge")
    (segment,) = pagr.home.event_log.iterdir()
    with segment.open("ab") as file:
        file.write(b'{"seq":')

    said = pagr.up().stderr

    (kept,) = pagr.home.event_log.glob("*.torn")
    assert f"set aside in {kept}. Pagr denied the 1 request left waiting." in said
    assert "was torn" not in pagr.up().stderr
    pagr.scratch.pagr("down")
    assert "was torn" not in pagr.up().stderr
