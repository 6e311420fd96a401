"""`pagr replay` and `pagr log`, as an auditor runs them."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec.structs import replace

from events import stored
from events.messages import ProjectsSeen
from events.records import seal_batch
from pagr.audit.chain import segments
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR, wait_until
from tools.golden_log import API, LogWriter

GOLDEN = Path(__file__).parents[1] / "golden/format-1"
ROWS = [json.loads(line) for line in (GOLDEN / "replay.jsonl").read_bytes().splitlines()]
HOSTILE = "\x1b]0;owned\x07\x1b[2J\r\x9b\u202e[bold]\nOutcome   allowed"


@pytest.fixture
def golden(scratch):
    return shutil.copytree(GOLDEN / "log", scratch.state / "log")


@pytest.fixture
def log(scratch):
    writer = LogWriter(scratch.state / "log")
    writer.tell(ProjectsSeen((API,)))
    return writer


def in_terminal(scratch, *args, typed=b""):
    ours, theirs = pty.openpty()
    output = b""
    with subprocess.Popen([PAGR, *args], env=scratch.env, stdin=theirs, stdout=theirs):
        os.close(theirs)
        os.write(ours, typed)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while chunk := os.read(ours, 1 << 16):
                output += chunk
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", range(11)),
        ("--tier c --project SITE", [3, 9]),
        ("--outcome timed_out --outcome pending", [7, 10]),
        ("--since 2026-08-24T13:00Z --until 2026-08-24T14:01:30Z", [2, 3]),
        ("--until 9999w", []),
    ],
)
def test_filters(scratch, golden, options, expected):
    rows = scratch.json_lines("replay", *options.split())
    keys = ["approvalId", "project", "provider", "tier", "preview", "outcome", "decidedBy"]
    assert [[row[key] for key in keys] for row in rows] == [
        [ROWS[index][key] for key in keys] for index in expected
    ]


def test_a_time_without_a_zone_is_local(scratch, golden):
    scratch.env["TZ"] = "EAST-10"
    assert len(scratch.json_lines("replay", "--until", "2026-08-24T23:00")) == 2


def test_one_story(scratch, golden):
    start = ROWS[1]["approvalId"][4:10]
    told = scratch.pagr("replay", start, "--reclassify").stdout
    for words in [
        "to run this in /home/ada/checkout-api",
        "package.install (B)",
        "Shown     │ pnpm add zod",
        "after 20.0 s: allowed by text on telegram",
        "Agent     got the answer",
        "refused a decision to deny: the request had already ended",
        "Today     Tier B (same)",
        "Chain intact?     yes",
        "Decisions legal?  yes",
    ]:
        assert words in told
    (row,) = scratch.json_lines("replay", start, "--records")
    assert (row["channel"], row["delivered"], len(row["records"])) == ("telegram", True, 4)


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("replay apr_4", 5, "More than one"),
        ("replay apr_0000", 5, "no approval"),
        ("replay --since someday", 2, "not a time"),
        ("replay --since 1h --until 2h", 2, "later than"),
        ("replay apr_4 --summary", 2, "cannot be filtered"),
        ("log verify --head abc", 2, "not a hash"),
        ("log prune --yes", 2, "what to prune"),
        ("log prune --keep 1", 5, "Add --yes"),
    ],
)
def test_mistakes_get_a_sentence_and_a_hint(scratch, golden, command, code, words):
    run = scratch.pagr(*command.split(), expect=code)
    assert re.fullmatch(r"error: .*\nhint: .*\n", run.stderr) and words in run.stderr
    assert len(segments(golden)) == 4


def test_the_summary(scratch, golden):
    (summary,) = scratch.json_lines("replay", "--summary", "--reclassify")
    assert summary["tiers"] == {"A": 2, "B": 6, "C": 3}
    waits = {"answers": 5, "waits": 8, "medianMs": 12_000, "p90Ms": 600_000, "maxMs": 600_000}
    assert summary["timeToAnswer"]["all"] == waits
    assert (summary["rules"][0]["rule"], summary["rules"][0]["prompts"]) == ("package.install", 3)
    assert (summary["chain"]["intact"], summary["legal"]) == (True, True)
    assert sum(summary["today"].values()) == 11 and summary["today"]["cannot_tell"] >= 1


def test_an_intact_chain_can_hold_illegal_decisions(scratch, log):
    request = log.ask("pnpm add zod")
    log.wait(600)
    log.write(stored.Decided(request.approval_id, "allow", "smart"))

    scratch.pagr("log", "verify")
    told = scratch.pagr("replay", "--tier", "C", expect=1).stdout
    assert "Chain intact?     yes" in told and "no, 3 violations" in told
    run = scratch.pagr("replay", "--json", expect=1)
    assert len(json.loads(run.stdout)["violations"]) == run.stderr.count("! record 4") == 3


@pytest.mark.parametrize("harm", ["change", "remove", "swap", "segment", "tear"])
def test_harm_exits_1_and_names_the_record(scratch, golden, harm):
    path = segments(golden)[-1 if harm == "tear" else 1]
    first, second, third, *rest = path.read_bytes().splitlines(True)
    lines, words = {
        "change": ([first, second.replace(b"deny", b"denx"), third], "damaged at record 17 "),
        "remove": ([first, third], "damaged at record 17 "),
        "swap": ([first, third, second], "damaged at record 17 "),
        "segment": ([], "damaged at record 16 "),
        "tear": ([first, second, third[:-9]], "last write is torn at record 47 "),
    }[harm]
    path.write_bytes(b"".join(lines + rest))
    if harm == "segment":
        path.unlink()

    assert words in scratch.pagr("replay", expect=1).stderr
    run = scratch.pagr("log", "verify", "--json", expect=1)
    assert words in run.stderr and f" {json.loads(run.stdout)['firstBadRecord']} " in words


def test_an_unknown_format_says_to_upgrade(scratch, log):
    log.roll(replace(log.book.snapshot(0), format=2))
    for command in (["log", "verify"], ["replay"]):
        assert "Upgrade Pagr" in scratch.pagr(*command, expect=1).stderr


def test_a_noted_head_outlives_growth_but_not_a_cut(scratch, log):
    earlier = log.segment.read_bytes()
    log.ask("ls")
    (head,) = re.findall("[0-9a-f]{64}", scratch.pagr("log", "verify").stdout)
    log.ask("ls")
    assert "you noted is record 3" in scratch.pagr("log", "verify", "--head", head).stdout
    log.segment.write_bytes(earlier)
    assert "cut short" in scratch.pagr("log", "verify", "--head", head, expect=1).stderr


def test_prune_asks_in_a_terminal(scratch, golden):
    asked = in_terminal(scratch, "log", "prune", "--keep", "2", typed=b"\n")
    assert "Delete 2 segments" in asked and len(segments(golden)) == 4
    in_terminal(scratch, "log", "prune", "--keep", "2", typed=b"y\n")
    assert "Records 1 to 33 were pruned" in scratch.pagr("log", "verify").stdout
    assert "pruned" in scratch.pagr("replay", ROWS[1]["approvalId"]).stdout


def test_prune_beside_a_running_bridge(scratch, golden):
    with RunningPagr(scratch) as pagr:
        pagr.set("smart-approvals", "on")
        (pruned,) = scratch.json_lines("log", "prune", "--keep", "1", "--yes")
        pagr.agent.ask("git status").output()
        assert len(pruned["deleted"]) == 3
        assert pagr.endings()[-1] == ("allowed", "smart")


def test_tail_follows_into_a_new_segment(scratch, log, tmp_path):
    output = tmp_path / "output"
    with output.open("wb") as file:
        tail = subprocess.Popen([PAGR, "log", "tail", "-n1", "-f"], env=scratch.env, stdout=file)
    try:
        wait_until(output.read_bytes, "the first line")
        log.roll()
        log.ask("ls")
        wait_until(lambda: output.read_bytes().count(b"\n") == 3, "the new lines")
    finally:
        tail.kill()
        tail.wait()
    assert [json.loads(line)["seq"] for line in output.read_bytes().splitlines()] == [2, 3, 4]


def test_nothing_in_a_log_can_drive_the_terminal_or_cause_a_traceback(scratch, log):
    request = log.ask("echo " + HOSTILE)
    hostile = dict.fromkeys(["preview", "project", "branch", "session_id"], HOSTILE)
    reasons = (replace(request.reasons[0], rule=HOSTILE, phrase=HOSTILE),)
    request = replace(request, approval_id="apr_1" + HOSTILE, reasons=reasons, **hostile)
    log.write(replace(request, asked_ms=1 << 62))
    decided = stored.Decided(request.approval_id, "deny", "text", None, None, HOSTILE, HOSTILE)
    with log.segment.open("ab") as file:
        file.write(seal_batch([decided], log.head, HOSTILE)[0])

    for command in ["log tail", "replay", "replay apr_1", "replay --summary", "replay --records"]:
        shown = in_terminal(scratch, *command.split())
        plain = re.sub(r"\x1b\[\d+m", "", shown)
        assert "owned" in plain and plain.replace("\n", "").isprintable(), command
        assert (shown != plain) == ("--records" not in command), "only JSON has no colour"
        assert "\nOutcome   allowed" not in plain
        assert "Traceback" not in scratch.pagr(*command.split(), expect=None).stderr


def test_an_empty_home_is_left_empty(scratch):
    for command in ["replay", "replay --summary", "log verify", "log prune --keep 1"]:
        assert scratch.pagr(*command.split()).stdout
    assert not scratch.state.exists()


def test_a_copied_log_can_be_audited(scratch):
    assert scratch.json_lines("replay", "--log", str(GOLDEN / "log"))[0]["outcome"] == "allowed"
    assert "through record 47" in scratch.pagr("log", "verify", "--log", GOLDEN / "log").stdout
    assert "holds no log" in scratch.pagr("log", "verify", "--log", GOLDEN, expect=5).stderr


def test_a_story_that_damage_cuts_short_has_no_outcome(scratch, golden):
    first = segments(golden)[0]
    lines = first.read_bytes().splitlines(True)
    first.write_bytes(b"".join(lines[:10] + lines[11:]))
    assert "Outcome   unknown" in scratch.pagr("replay", "4b22", expect=1).stdout


def test_a_reader_that_leaves_early_is_not_taken_for_damage(scratch, golden):
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run([PAGR, "replay"], env=scratch.env, stdout=writing)
    os.close(writing)
    assert run.returncode == -signal.SIGPIPE
