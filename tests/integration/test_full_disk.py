"""Pagr's folder on a small tmpfs that really fills up.

Mounting needs a namespace, so each scenario runs in a pytest of its own under `unshare`.
"""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
import time

import pytest

from tools.drivers.scratch import PAGR, wait_until

UNSHARE = ["unshare", "-rm"]
INSIDE = "IN_MOUNT_NAMESPACE"


class Disk:
    def __init__(self, folder):
        self._filler = folder / "filler"

    def fill(self):
        # A gateway that is still writing would fail first, and its exit would free some room.
        journal = self._filler.with_name("gateway.db-wal")
        wait_until(
            lambda: not journal.exists() or time.time() - journal.stat().st_mtime > 2, "rest"
        )
        with self._filler.open("ab", buffering=0) as filler, pytest.raises(OSError) as full:
            while True:
                filler.write(bytes(4096))
        assert full.value.errno == errno.ENOSPC

    def free(self):
        self._filler.unlink()


@pytest.fixture
def disk(scratch):
    scratch.state.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", scratch.state], check=True)
    return Disk(scratch.state)


def assert_names_the_cause(run):
    assert run.returncode
    assert "Traceback" not in run.stderr
    assert "no space left on device" in run.stderr.lower()
    assert "hint: Free " in run.stderr


def assert_no_traceback_is_kept(pagr):
    for file in pagr.home.diagnostics.iterdir():
        assert "Traceback" not in file.read_text(), file.name


def assert_recovers(pagr, telegram, disk):
    disk.free()
    pagr.up()
    hook = pagr.agent.ask("pnpm add afterwards")
    telegram.say("yes", reply_to=telegram.wait_for("run: pnpm add afterwards")["message_id"])
    assert hook.behavior() == "allow"
    pagr.pending(0)
    pagr.scratch.pagr("log", "verify")
    assert pagr.scratch.json_lines("status")[0]["problems"] == []
    assert_no_traceback_is_kept(pagr)


def begin_work(pagr):
    """Or that news would end the gateway first, and its exit would make room for the log."""
    pagr.agent.ask("pnpm test")
    pagr.pending()


def overflow_the_log(pagr):
    """Its record is larger than what can be left of the log's last page."""
    return pagr.agent.ask("touch " + " ".join(f"file-{number}" for number in range(150)))


@pytest.mark.usefixtures("disk")
class Scenarios:
    __test__ = INSIDE in os.environ

    def test_waiters_are_denied_and_nothing_is_allowed(self, disk, pagr, telegram):
        pagr.set("smart-approvals", "on")
        assert overflow_the_log(pagr).behavior() == "allow"
        waiting = pagr.agent.ask("pnpm add zod")
        telegram.wait_for("pnpm add zod")
        disk.fill()

        harmless = overflow_the_log(pagr)

        for decision in (harmless.decision(), waiting.decision()):
            assert decision["behavior"] == "deny"
            assert "cannot write its log. Nobody refused it." in decision["message"]
        pagr.await_exit("bridge")
        pagr.kill("gateway")  # Hearing why can end it, and that frees some room.
        disk.fill()
        assert pagr.agent.ask("git status").output() == b""
        assert_names_the_cause(pagr.scratch.pagr("status", expect=3))
        assert_names_the_cause(pagr.scratch.pagr("up", "--yes", cwd=pagr.repo, expect=1))
        assert_recovers(pagr, telegram, disk)
        assert [outcome for outcome, _ in pagr.endings()].count("allowed") == 2

    def test_the_person_is_told_once_and_again_when_there_is_room(self, disk, pagr, telegram):
        begin_work(pagr)
        disk.fill()
        assert overflow_the_log(pagr).behavior() == "deny"
        telegram.wait_for("has a full disk")
        pagr.kill("bridge", "gateway")
        for _ in range(2):  # As a supervisor would.
            disk.fill()
            command = [PAGR, "daemon", "gateway", "--port", "0", "--quiet"]
            telegram.say("status")
            subprocess.run(command, env=pagr.scratch.env, capture_output=True, timeout=60)
        disk.free()
        pagr.up()
        telegram.wait_for("has room again")
        assert sum("has a full disk" in sent["text"] for sent in telegram.sent) == 1

    def test_a_bridge_says_why_it_leaves(self, disk, pagr, telegram):
        pagr.scratch.pagr("down")
        kept = shutil.copytree(pagr.home.event_log, pagr.scratch.home / "log")
        small = ["mount", "-t", "tmpfs", "-o", "size=256k,mode=700", "tmpfs", pagr.home.event_log]
        subprocess.run(small, check=True)
        shutil.copytree(kept, pagr.home.event_log, dirs_exist_ok=True)
        pagr.up()
        Disk(pagr.home.event_log).fill()
        assert overflow_the_log(pagr).behavior() == "deny"
        telegram.wait_for("has a full disk")
        pagr.await_exit("bridge")
        telegram.say("status")
        telegram.wait_for("with its disk full")

    def test_down_claims_no_deny_that_it_cannot_record(self, disk, pagr):
        hook = overflow_the_log(pagr)
        pagr.pending()
        pagr.kill("bridge", "gateway")
        (segment,) = pagr.home.event_log.iterdir()
        with segment.open("ab") as file:  # A torn write cannot be set aside without room.
            file.write(b'{"seq":')
        disk.fill()

        down = pagr.scratch.pagr("down")

        assert "is denied" not in down.stdout and "No space left on device" in down.stderr
        assert "will allow none" in down.stderr and hook.behavior() == "deny"

    def test_the_cause_is_still_known_once_there_is_room(self, disk, pagr):
        begin_work(pagr)
        disk.fill()
        assert overflow_the_log(pagr).behavior() == "deny"
        pagr.await_exit("bridge")

        disk.free()

        assert_names_the_cause(pagr.scratch.pagr("status", expect=3))

    def test_a_reply_that_cannot_be_stored_counts_after_recovery(self, disk, pagr, telegram):
        hook = pagr.agent.ask("pnpm add zod")
        prompt = telegram.wait_for("pnpm add zod")
        telegram.say("help")
        telegram.wait_for("lists what is waiting")
        disk.fill()

        telegram.say("yes", reply_to=prompt["message_id"])

        pagr.await_exit("gateway")
        assert "no space left on device" in pagr.scratch.pagr("status").stderr.lower()
        assert hook.is_waiting
        assert_recovers(pagr, telegram, disk)
        assert hook.behavior() == "allow"
        assert sum("run: pnpm add zod" in sent["text"] for sent in telegram.sent) == 1

    def test_a_report_that_cannot_be_stored_stops_the_gateway(self, disk, pagr, telegram):
        pagr.scratch.pagr("down")
        roomy = shutil.copytree(pagr.home.event_log, pagr.scratch.home / "log")
        subprocess.run(["mount", "--bind", roomy, pagr.home.event_log], check=True)
        pagr.up()
        disk.fill()

        hook = pagr.agent.ask("pnpm add zod")

        pagr.await_exit("gateway")
        assert "no space left on device" in pagr.scratch.pagr("status").stderr.lower()
        disk.free()
        pagr.up()
        telegram.say("yes", reply_to=telegram.wait_for("pnpm add zod")["message_id"])
        assert hook.behavior() == "allow"
        assert_no_traceback_is_kept(pagr)

    def test_commands_name_the_cause(self, disk, pagr, telegram):
        other = pagr.scratch.repository("other")
        writers = [
            ("settings", "set", "smart-approvals", "on"),
            ("project", "add", other),
            ("channel", "remove", "telegram"),
        ]
        disk.fill()
        for command in writers:
            assert_names_the_cause(pagr.scratch.pagr(*command, expect=1))
        assert "no space left on device" in pagr.scratch.pagr("status").stderr.lower()

        pagr.scratch.pagr("down")
        disk.fill()
        for command in [*writers, ("up", "--yes"), ("daemon", "gateway", "--port", "0")]:
            assert_names_the_cause(pagr.scratch.pagr(*command, cwd=pagr.repo, expect=1))
        assert_recovers(pagr, telegram, disk)

    def test_output_to_a_full_disk_names_the_cause(self, disk, pagr):
        with (pagr.home.root / "export").open("wb") as export:
            disk.fill()
            for command in (["log", "tail", "--json"], ["log", "tail"], ["replay"]):
                streams = {"stdout": export, "stderr": subprocess.PIPE, "text": True}
                run = subprocess.run([PAGR, *command], env=pagr.scratch.env, **streams)
                assert_names_the_cause(run)
                assert (run.returncode, len(run.stderr.splitlines())) == (1, 2), run.stderr

    def test_a_bridge_in_a_terminal_names_the_cause(self, disk, pagr):
        pagr.scratch.pagr("down")
        command = [PAGR, "daemon", "run"]
        with subprocess.Popen(command, env=pagr.scratch.env, stderr=subprocess.PIPE) as bridge:
            try:
                wait_until(pagr.home.socket("bridge").exists, "the bridge to listen")
                disk.fill()
                assert overflow_the_log(pagr).behavior() == "deny"
                errors = bridge.communicate(timeout=30)[1].decode()
            finally:
                bridge.kill()
        assert_names_the_cause(subprocess.CompletedProcess(command, bridge.returncode, "", errors))

    def test_a_first_start_names_the_cause_and_can_be_repeated(self, disk, scratch):
        repo = scratch.repository()
        disk.fill()
        try:
            for folder in (scratch.home, repo):
                run = scratch.pagr("up", "--yes", "--port", "0", cwd=folder, expect=1)
                assert_names_the_cause(run)
            disk.free()
            scratch.pagr("up", "--yes", "--port", "0", cwd=repo)
            scratch.pagr("log", "verify")
        finally:
            scratch.pagr("down")


@pytest.fixture(scope="module")
def can_mount(tmp_path_factory):
    probe = [*UNSHARE, "mount", "-t", "tmpfs", "tmpfs", tmp_path_factory.mktemp("probe")]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("a full disk needs a Linux mount namespace")


@pytest.mark.usefixtures("can_mount")
@pytest.mark.parametrize("name", [name for name in vars(Scenarios) if name.startswith("test_")])
def test_on_a_full_disk(name):
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # Keeps the sockets on the tmpfs.
        options = ["-q", "-p", "no:cacheprovider", f"--basetemp={short}"]
        run = subprocess.run(
            [*UNSHARE, sys.executable, "-m", "pytest", *options, f"{__file__}::Scenarios::{name}"],
            env=os.environ | {INSIDE: "1"},
            capture_output=True,
            text=True,
        )
    assert run.returncode == 0, run.stdout + run.stderr
