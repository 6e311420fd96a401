"""The keeper, both where orphans are adopted and where they must be remembered, as on macOS."""

import os
import subprocess
import sys
import time

import pytest

from pagr.runs import keeper
from tools.scratch import wait_until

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
        began = time.monotonic()

        (lifeline if cause == "lifeline" else process.stdin).close()

        assert process.wait(10) == (143 if cause == "lifeline" else 7)
        wait_until(lambda: not is_alive(orphan), "the orphan to end", patience=1)
        assert time.monotonic() - began < 5


def test_nothing_starts_in_a_root_that_became_a_symlink(scratch_home, tmp_path):
    (tmp_path / "root").symlink_to(scratch_home)
    process, lifeline = start(tmp_path / "root", tmp_path / "root")
    with process, lifeline:
        assert process.wait(10) == keeper.WRONG_FOLDER
