"""The classifier's reading of generated scripts, against what bash does with them.

For a longer run, set `PAGR_BASH_SEEDS` to a range such as `0:20000`.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from actors.classifier.interpreter import Shell
from tests.unit.classifier.harmless_scripts import FILES, STAND_INS, ScriptWriter

BASH = shutil.which("bash")
SEEDS = range(*map(int, os.environ.get("PAGR_BASH_SEEDS", "0:400").split(":")))
# One write for each run, so that the stages of a pipeline do not interleave.
RECORDER = """#!/bin/sh
record=${0##*/}
for argument; do record="$record\x1f$argument"; done
printf '%s\x1e' "$record" >> "$RECORDS"
"""


class Sandbox:
    """A folder in which bash finds no program but the stand-ins."""

    def __init__(self, folder: Path, tools: Path) -> None:
        self._folder, self._tools = folder, tools
        tools.mkdir()
        for name in STAND_INS:
            (tools / name).write_text(RECORDER)
            (tools / name).chmod(0o755)
        self._reset()

    def run(self, script: str) -> tuple[set[tuple[str, ...]], bool]:
        """The programs that ran, with their arguments, and whether a file was written."""
        records = self._tools / "records"
        records.write_bytes(b"")
        held, inherited = os.pipe()
        environment = {"PATH": self._tools, "HOME": self._folder, "RECORDS": records}
        with open(held, "rb") as last_process_gone:
            subprocess.run(
                [BASH, "--norc", "-c", "--", script, "script"],
                cwd=self._folder,
                env={**environment, "TMPDIR": self._tools, "FUNCNEST": "3", "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[inherited],
                timeout=30,
            )
            os.close(inherited)
            last_process_gone.read()
        runs = records.read_bytes().decode(errors="replace").split("\x1e")[:-1]
        wrote = self._contents() != self._untouched
        if wrote:
            self._reset()
        return {tuple(run.split("\x1f")) for run in runs}, wrote

    def _reset(self) -> None:
        shutil.rmtree(self._folder)
        (self._folder / "sub").mkdir(parents=True)
        for name in FILES:
            (self._folder / name).write_text("text")
        self._untouched = self._contents()

    def _contents(self) -> dict[Path, int]:
        return {path: path.stat().st_size for path in self._folder.rglob("*")}


@pytest.fixture
def seen(monkeypatch):
    """Every argument list that the classifier has judged."""
    judged, invoke = set(), Shell.invoke

    def recording(shell, argv, stdin):
        judged.add(tuple(argv))
        return invoke(shell, argv, stdin)

    monkeypatch.setattr(Shell, "invoke", recording)
    return judged


@pytest.mark.skipif(BASH is None, reason="needs bash")
def test_the_classifier_sees_what_bash_does(rate, root, seen, tmp_path):
    sandbox = Sandbox(root, tmp_path / "stand-ins")
    misses, approved, elevated, writers = [], 0, 0, 0
    for seed in SEEDS:
        script = ScriptWriter(seed).script()
        seen.clear()
        tier = rate(script).tier
        ran, wrote = sandbox.run(script)
        ran_sudo = any(argv[0] == "sudo" for argv in ran)
        if tier == "A" and (wrote or not ran <= seen):
            misses.append(f"{seed}: A, but wrote={wrote}, unseen={ran - seen}: {script!r}")
        elif ran_sudo and tier != "C":
            misses.append(f"{seed}: {tier}, but ran sudo: {script!r}")
        approved += tier == "A" and bool(ran)
        elevated += ran_sudo
        writers += wrote
    print(f"{len(SEEDS)} scripts: {approved} were A, {elevated} ran sudo, {writers} wrote")
    assert not misses, "\n".join(misses)
    assert approved > len(SEEDS) / 10
    assert min(elevated, writers) > len(SEEDS) / 50
