"""The keeper, both where orphans are adopted and where they must be remembered, as on macOS."""

import os
import subprocess
import sys

import pytest

from pagr.runs import keeper
from tools.drivers.scratch import wait_until

# It ignores SIGTERM, leaves its session, and later loses its parent.
AGENT = """
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if not os.fork():
    os.setsid()
    if os.fork():
        time.sleep(1.5)
        os._exit(0)
    time.sleep(1.7)
    print(os.getpid(), flush=True)
    time.sleep(60)
os.read(0, 1)
os._exit(7)
"""
WITHOUT_ADOPTING = (
    "import runpy,sys;keep=runpy.run_path(sys.argv[1])['keep'];"
    "sys.exit(keep(int(sys.argv[2]),sys.argv[3],sys.argv[4:],False))"
)


def start(folder, root, *python):
    theirs, lifeline = os.pipe()
    command = [sys.executable, "-I", "-S", *python, keeper.__file__, str(theirs), str(root)]
    process = subprocess.Popen(
        [*command, sys.executable, "-c", AGENT],
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=[theirs],
        start_new_session=True,
    )
    os.close(theirs)
    return process, open(lifeline, "wb")


def is_alive(pid):
    return pid in [process.pid for process in keeper.table_from_ps()]


@pytest.mark.parametrize("python", [(), ("-c", WITHOUT_ADOPTING)], ids=["native", "remembering"])
@pytest.mark.parametrize("cause", ["lifeline", "exit"])
def test_an_orphan_in_another_session_is_ended(scratch_home, python, cause):
    process, lifeline = start(scratch_home, scratch_home, *python)
    with process, lifeline:
        orphan = int(process.stdout.readline())
        assert is_alive(orphan)

        (lifeline if cause == "lifeline" else process.stdin).close()

        assert process.wait(10) == (143 if cause == "lifeline" else 7)
        wait_until(lambda: not is_alive(orphan), "the orphan to end", patience=10)


def test_nothing_starts_in_a_root_that_became_a_symlink(scratch_home, tmp_path):
    (tmp_path / "root").symlink_to(scratch_home)
    process, lifeline = start(tmp_path / "root", tmp_path / "root")
    with process, lifeline:
        assert process.wait(10) == keeper.WRONG_FOLDER


def stand_in_ps(folder, script):
    (folder / "ps").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "ps").chmod(0o755)
    return str(folder / "ps")


def test_a_macs_table_is_read_and_a_ps_that_fails_makes_nobody_forgotten(tmp_path, monkeypatch):
    def ps_prints(*rows):
        lines = "\n".join(f"{row}   Mon Jan  5 09:00:00 2026    " for row in rows)
        monkeypatch.setattr(keeper, "_PS", stand_in_ps(tmp_path, f"echo '{lines}'"))

    family, me = keeper.Family(adopts=False), os.getpid()
    launchd, child, orphan = "    1     0     1 Ss", 9_000_001, 9_000_002
    ps_prints(launchd, f"{child} {me} 7 S+", f"{orphan} {child} 8 U", f"9000003 {me} 7 Z+")
    assert family.living() == {child, orphan}

    stand_in_ps(tmp_path, "exit 1")
    assert family.living() is None

    ps_prints(launchd, f"{orphan}     1 8 Ss")
    assert family.living() == {orphan}


def test_the_agent_is_ended_though_ps_never_works(scratch_home):
    as_on_a_mac = (
        "import runpy,sys;keep=runpy.run_path(sys.argv[1])['keep'];"
        f"keep.__globals__.update(_PS={stand_in_ps(scratch_home, 'exit 1')!r},"
        "_SWEEP_SECONDS=0.1,_prctl=lambda *_:False);"
        "agent=[sys.executable,'-c','import os;print(os.getpid(),flush=True);os.read(0,1)'];"
        "sys.exit(keep(int(sys.argv[2]),sys.argv[3],agent,False))"
    )
    process, lifeline = start(scratch_home, scratch_home, "-c", as_on_a_mac)
    with process, lifeline:
        agent = int(process.stdout.readline())
        lifeline.close()
        assert process.wait(30) == 143
        wait_until(lambda: not is_alive(agent), "the agent to end")
