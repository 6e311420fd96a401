"""Having a release write its fixture, in namespaces where nothing of this machine shows."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from tools.drivers import namespace
from tools.fakes.fake_telegram import FakeTelegram
from tools.release import story
from tools.release.installing import Environment, build_release
from tools.release.machine import HOOK_FILES, UNIT, Machine
from tools.release.public_names import public_names

_BOOT_ID = "00000000-0000-4000-8000-000000000000"
_WRITTEN_FOR_OTHERS = {
    "claude-settings.json": HOOK_FILES["claude"],
    "codex-hooks.json": HOOK_FILES["codex"],
    "pagr.service": UNIT,
    "dev.pagr.daemon.plist": "Library/LaunchAgents/dev.pagr.daemon.plist",
}
_LISTINGS = ("log verify", "replay", "replay --runs", "sessions", "project list", "settings")


def write_fixture(commit: str, target: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        built, written = build_release(commit, Path(temporary, "built")), Path(temporary, "written")
        apart = ["unshare", "--map-root-user", "--mount", "--uts", "--net", "--pid", "--fork"]
        command = [*apart, "--kill-child", "--mount-proc", sys.executable, "-m", __name__]
        subprocess.run(
            [*command, built, written], cwd=namespace.CHECKOUT, env={"PATH": os.defpath}, check=True
        )
        _refuse_traces(written, [temporary, namespace.CHECKOUT, sys.prefix, sys.base_prefix])
        shutil.copytree(written, target, copy_function=shutil.copyfile)


def _refuse_traces(folder: Path, paths: list[str | Path]) -> None:
    traces = list(map(os.fsencode, paths))
    for file in filter(Path.is_file, folder.rglob("*")):
        if found := [trace for trace in traces if trace in file.read_bytes()]:
            sys.exit(f"{file.relative_to(folder)} names this machine: {found}")


def _disguise_machine() -> None:
    namespace.bring_up_only_loopback()  # Exits unless the namespaces are new.
    socket.sethostname("desk")
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", story.ROOT], check=True)
    boot_id = story.ROOT / "boot_id"
    boot_id.write_text(_BOOT_ID)
    subprocess.run(["mount", "--bind", boot_id, "/proc/sys/kernel/random/boot_id"], check=True)


def _record(built: Path, target: Path) -> None:
    _disguise_machine()
    installed = Environment(story.ROOT / "pagr", built)
    with (
        FakeTelegram(story.TELEGRAM_PORT) as telegram,
        Machine(story.ROOT / "desk", installed.pagr) as desk,
        Machine(story.ROOT / "laptop", installed.pagr) as laptop,
    ):
        telegram.token = story.TELEGRAM_TOKEN
        played = story.Story(installed, desk, laptop, telegram)
        played.play()
    for machine in (desk, laptop):
        _keep(machine, target / machine.home.name)
    _write_lines(target / "frames.jsonl", played.frames())
    _write_lines(target / "hook-exchanges.jsonl", played.hook_exchanges)
    texts = ({"id": sent["message_id"], "text": sent["text"]} for sent in telegram.sent)
    _write_lines(target / "texts.jsonl", texts)
    modules = ({"module": name, "names": names} for name, names in public_names(built).items())
    _write_lines(target / "public-names.jsonl", modules)


def _keep(machine: Machine, target: Path) -> None:
    printed = ({"command": each, "lines": machine.json_lines(*each.split())} for each in _LISTINGS)
    _write_lines(target / "printed.jsonl", printed)
    passing = shutil.ignore_patterns("run", "diagnostics")
    shutil.copytree(machine.state, target / "state", ignore=passing)
    for name, place in _WRITTEN_FOR_OTHERS.items():
        if (machine.home / place).exists():
            shutil.copyfile(machine.home / place, target / name)


def _write_lines(path: Path, values: Iterable[object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(value)}\n" for value in values))


if __name__ == "__main__":
    _record(*map(Path, sys.argv[1:]))
