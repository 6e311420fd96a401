"""Running a generated script in real bash, where every program is a stand-in that takes notes."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from tests.unit.classifier.harmless_scripts import FILES

BASH = shutil.which("bash")
# One write for each run, so that the stages of a pipeline do not interleave.
_RECORDER = """#!/bin/sh
record="$PWD\x1f$(export -p)\x1f$0"
for argument; do record="$record\x1f$argument"; done
printf '%s\x1e' "$record" >> '{records}'
"""
_EXPORTED = re.compile(r"""^export (\w+)=['"]?(.*?)['"]?$""", re.MULTILINE)
_SET_BY_SHELLS = ("PWD", "OLDPWD", "SHLVL", "_")


class Ran(NamedTuple):
    argv: tuple[str, ...]  # A program that was not on the PATH keeps its path.
    folder: str
    variables: tuple[str, ...]  # Those that the script added or changed.


class Sandbox:
    """A folder in which bash finds no program but the stand-ins."""

    def __init__(
        self,
        folder: Path,
        tools: Path,
        stand_ins: Mapping[str, str],
        files: Iterable[str] = FILES,
        own_programs: Iterable[str] = (),
    ) -> None:
        """Each stand-in has what it does once it has taken its note. Paths count from `folder`."""
        self._folder, self._tools, self._records = folder, tools, tools / "records"
        self._recorder = _RECORDER.format(records=self._records)
        self._files, self._own_programs = tuple(files), tuple(own_programs)
        self._environment = {
            "PATH": str(tools),
            "HOME": str(folder),
            "TMPDIR": str(tools),
            "FUNCNEST": "3",
            "LC_ALL": "C",
        }
        for name, then in stand_ins.items():
            _write(tools / name, self._recorder + then, 0o755)
        self._reset()

    def run(self, script: str, start: Path | None = None) -> tuple[set[Ran], bool]:
        """The programs that ran, and whether a file was written."""
        self._records.write_bytes(b"")
        held, inherited = os.pipe()
        with open(held, "rb") as last_process_gone:
            subprocess.run(
                [BASH, "--norc", "-c", "--", script, "script"],
                cwd=start or self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[inherited],
                timeout=30,
            )
            os.close(inherited)
            last_process_gone.read()
        records = self._records.read_bytes().decode(errors="replace").split("\x1e")[:-1]
        wrote = self._contents() != self._untouched
        if wrote:
            self._reset()
        return set(map(self._read, records)), wrote

    def _read(self, record: str) -> Ran:
        folder, exported, program, *args = record.split("\x1f")
        variables = (
            name
            for name, value in _EXPORTED.findall(exported)
            if name not in _SET_BY_SHELLS and value != self._environment.get(name)
        )
        return Ran((program.removeprefix(f"{self._tools}/"), *args), folder, tuple(variables))

    def _reset(self) -> None:
        shutil.rmtree(self._folder)
        for name in self._files:
            _write(self._folder / name, "text", 0o644)
        for name in self._own_programs:
            _write(self._folder / name, self._recorder, 0o755)
        self._untouched = self._contents()

    def _contents(self) -> dict[Path, int]:
        return {path: path.stat().st_size for path in self._folder.rglob("*")}


def _write(path: Path, text: str, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)
