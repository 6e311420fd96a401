"""Paths on a real disk, actions other than commands, and the evidence that a verdict leaves."""

import shutil

import msgspec
import pytest
from msgspec.structs import replace

from actors.classifier.core import classify
from actors.classifier.evidence import classify_with_evidence, reclassify
from events.actions import (
    AccessFiles,
    Fetch,
    FileAccess,
    OtherAction,
    RunCommand,
    UseTool,
    WidenSandbox,
)
from events.verdict import Evidence
from pagr.system.filesystem import LocalFilesystem


def files(op, *paths):
    return AccessFiles(tuple(FileAccess(path, op) for path in paths))


@pytest.mark.parametrize(
    ("action", "tier", "action_type"),
    [
        (RunCommand("ls"), "A", "command_execution"),
        (RunCommand("ls", leaves_sandbox=True), "B", "command_execution"),
        (files("read", "src/a.ts"), "A", "tool_use"),
        (files("read", "/etc/hosts"), "B", "tool_use"),
        (files("read", "~/.pagr/secrets.json"), "C", "tool_use"),
        (files("write", "src/a.ts", "package.json"), "A", "file_change"),
        (files("edit", "src/a.ts", ".github/workflows/ci.yml"), "C", "file_change"),
        (files("write", "src/../.mcp.json"), "C", "file_change"),
        (files("delete", "."), "C", "file_change"),
        (files("edit"), "B", "tool_use"),
        (Fetch("https://example.com/prod"), "B", "tool_use"),
        (Fetch("https://prod.example.com/"), "C", "tool_use"),
        (UseTool("mcp__notes__add", "{}"), "B", "tool_use"),
        (WidenSandbox(network=True), "B", "permission"),
        (WidenSandbox(files=(FileAccess("/", "write"),)), "C", "permission"),
        (OtherAction("leave plan mode"), "B", "other"),
    ],
)
def test_each_kind_of_action(rate, action, tier, action_type):
    verdict = rate(action)
    assert (verdict.tier, verdict.action_type) == (tier, action_type)


def test_symlinks_are_followed(rate, root, tmp_path):
    (root / "out").symlink_to(tmp_path)
    (root / "notes.txt").symlink_to(root / ".env")
    assert rate("ls out").tier == "B"
    assert rate("touch out/a").tier == "C"
    assert rate("touch out/../a").tier == "C"
    assert rate(files("write", "out/new/a")).tier == "C"
    assert rate("cat notes.txt").tier == "C"


def test_a_glob_is_judged_by_what_it_matches(rate, root):
    assert rate("sort *").tier == rate("cat src/*").tier == "A"
    (root / "-oout").touch()
    (root / "src" / "server.pem").touch()
    assert rate("sort *").tier == "B"
    assert rate("cat src/*").tier == "C"


def test_a_working_directory_outside_the_root_is_not_the_project(rate, place):
    outside = replace(place, cwd=place.home)
    assert rate("pnpm test", outside).tier == "B"
    assert rate("touch a", outside).tier == "C"


def test_a_fault_is_tier_c_with_a_safe_preview(place):
    class FailingDisk:
        def resolve(self, path):
            raise RuntimeError(path)

    command = f"cat > {place.root}/a --token hunter2hunter2 <<E\ncontents\nE"
    verdict = classify(RunCommand(command), place, FailingDisk())
    assert (verdict.tier, verdict.reasons[0].rule) == ("C", "request.fault")
    assert verdict.preview == "cat > [project]/a --token [masked] <<E\n[cut: more lines follow]"


def test_replay_needs_no_disk(place, root, tmp_path):
    (root / "src" / "out").symlink_to(tmp_path)
    verdict, evidence = classify_with_evidence(
        RunCommand("cd src; touch *"), place, LocalFilesystem()
    )
    shutil.rmtree(root)
    stored = msgspec.json.decode(msgspec.json.encode(evidence), type=Evidence)
    assert verdict.tier == "C"
    assert reclassify(stored) == verdict
    assert reclassify(replace(stored, facts=stored.facts[1:])) is None


@pytest.mark.parametrize(
    "action",
    [
        RunCommand("API_TOKEN=hunter2 ls"),
        RunCommand("cat \udcff"),
        RunCommand("echo " + "\x01" * 100_000),
        files("edit", *(f"src/{number}.ts" for number in range(2000))),
    ],
    ids=["secret", "surrogate", "long", "many"],
)
def test_altered_evidence_is_small_and_says_that_it_is_inexact(place, action):
    evidence = classify_with_evidence(action, place, LocalFilesystem())[1]
    stored = msgspec.json.encode(evidence)
    assert len(stored) < 33_000
    assert b"hunter2" not in stored
    assert not evidence.exact
    assert reclassify(evidence) is None
