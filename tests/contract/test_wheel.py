"""The wheel, away from the checkout. An editable install hides what a wheel lacks."""

import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from tools.running_pagr import RunningPagr

CHECKOUT = Path(__file__).parents[2]


def test_the_wheel_does_the_main_job(scratch, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    environment = tmp_path / "an environment"
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    with zipfile.ZipFile(next((tmp_path / "dist").iterdir())) as wheel:
        wheel.extractall(packages)
    scratch.program = [environment / "bin/python", "-m", "_pagr_start"]

    with RunningPagr(scratch) as pagr:
        pagr.set("smart-approvals", "on")
        assert pagr.agent.ask("git status").behavior() == "allow"

    assert str(CHECKOUT) not in (scratch.home / ".claude/settings.json").read_text()
    assert not (packages / "tests").exists() and not (packages / "tools").exists()
