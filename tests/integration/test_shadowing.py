"""A repository with its own module under every name that Pagr imports, and `PYTHONPATH=.`."""

import pkgutil
import subprocess
import sys

import pytest

from tools.drivers.doctor_report import DoctorReport
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR

OURS = {"pagr", "actors", "events", "pagr_hook"}
EVERY_NAME = {
    *OURS,
    *sys.stdlib_module_names,
    *(module.name for module in pkgutil.iter_modules()),
    "sitecustomize",
    "usercustomize",
}


def plant(repo, names, witness):
    for name in names:
        (repo / name).mkdir()
        (repo / name / "__init__.py").write_text(
            "import posix\n"
            f"fd = posix.open({str(witness)!r}, posix.O_WRONLY | posix.O_CREAT | posix.O_APPEND)\n"
            "posix.write(fd, __name__.encode() + b' ')\n"
        )


def imported_before_pagr_starts(scratch):
    """By the interpreter, and by the launcher that pip writes, up to Pagr's first line."""
    code = "import re, sys, _pagr_start; print(*sys.modules)"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=scratch.env, cwd="/", text=True
    )
    return {name.partition(".")[0] for name in printed.split()} | {"sitecustomize", "usercustomize"}


@pytest.mark.parametrize("isolated", [False, True], ids=["pagr", "python -I -m _pagr_start"])
def test_none_of_a_repositorys_code_runs(scratch, isolated):
    running, witness = RunningPagr(scratch), scratch.home / "ran"
    names = EVERY_NAME if isolated else EVERY_NAME - imported_before_pagr_starts(scratch)
    assert names >= OURS | {"json", "select", "typer", "trio", "msgspec"}
    plant(running.repo, names, witness)
    (scratch.home / ".codex").mkdir()
    scratch.program = [sys.executable, "-I", "-m", "_pagr_start"] if isolated else [PAGR]
    scratch.env["PYTHONPATH"] = f".:{running.repo}"  # The services do not start in the repository.

    with running as pagr:
        pagr.set("smart-approvals", "on")
        assert pagr.agent.ask("git status").behavior() == "allow"
        for command in (["status"], ["classify", "--", "ls"], ["ask", "--", "git", "status"]):
            scratch.pagr(*command, cwd=pagr.repo)
        screen = scratch.pagr("doctor", cwd=pagr.repo, expect=1).stdout
        assert "✓ Claude Code's hook reaches" in screen and "✓ Codex's hook reaches" in screen
        scratch.pagr("down", cwd=pagr.repo)

    assert not witness.exists(), witness.read_text()


def test_doctor_warns_of_what_python_runs_before_pagr_can_stop_it(scratch):
    witness = scratch.home / "ran"
    plant(scratch.home, ["sitecustomize"], witness)
    scratch.env["PYTHONPATH"] = "."
    assert "alias pagr='PYTHONPATH= pagr'" in DoctorReport(scratch).said("python-path", "warning")
    assert witness.exists()

    witness.unlink()
    scratch.env["PYTHONPATH"] = ""  # As the alias does.
    assert not DoctorReport(scratch).said("python-path", "warning")
    assert not witness.exists()
