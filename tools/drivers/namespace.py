"""Running an agent in a network namespace of its own, which has only loopback and its model."""

import fcntl
import os
import shlex
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path
from socketserver import BaseServer
from typing import NoReturn

from tools.drivers.scratch import PATH, Scratch

CHECKOUT = Path(__file__).absolute().parents[2]

# From Linux's <linux/sockios.h> and <net/if.h>.
_GET_FLAGS, _SET_FLAGS, _UP = 0x8913, 0x8914, 0x1
_INTERFACE_REQUEST = struct.Struct("16sH22x")


def find_agent(name: str) -> str | None:
    """The checkout's own test copy. One that the person installed is never used."""
    path = CHECKOUT / ".agents/node_modules/.bin" / name
    return str(path) if os.access(path, os.X_OK) else None


def why_unavailable(name: str, title: str) -> str | None:
    if sys.platform != "linux":
        return f"{title} is tested only inside a Linux network namespace"
    if find_agent(name) is None:
        return f"{title} is not installed in .agents/"
    for program in ("unshare", "tmux", "git"):
        if shutil.which(program, path=os.defpath) is None:
            return f"{program} is not installed"
    probe = subprocess.run(
        [*_unshare(), "true"], env={"PATH": os.defpath}, capture_output=True, text=True
    )
    if probe.returncode:
        return f"network namespaces are not allowed: {probe.stderr.strip()}"
    return None


def launch(launcher: str) -> list[str]:
    """The command that runs a module's `main` as the first process in a new namespace."""
    code = f"import sys;sys.path.insert(0,{str(CHECKOUT)!r});import {launcher} as l;l.main()"
    return [*_unshare(), sys.executable, "-I", "-c", code]


def put_on_path(scratch: Scratch, name: str, command: list[str], env: dict[str, str]) -> None:
    """Make `name`, on the scratch PATH, a wrapper that runs `command` with its own arguments."""
    folder = scratch.home / "bin"
    folder.mkdir(exist_ok=True)
    settings = [f"{key}={value}" for key, value in env.items() if key not in scratch.env]
    (folder / name).write_text(f'#!/bin/sh\nexec env {shlex.join([*settings, *command])} "$@"\n')
    (folder / name).chmod(0o755)
    scratch.env["PATH"] = f"{folder}{os.pathsep}{PATH}"


def bring_up_only_loopback() -> None:
    with socket.socket() as handle:
        for _, name in socket.if_nameindex():
            reply = fcntl.ioctl(handle, _GET_FLAGS, _INTERFACE_REQUEST.pack(name.encode(), 0))
            if _INTERFACE_REQUEST.unpack(reply)[1] & _UP:
                sys.exit(f"{name} is up, so this is not a new network namespace")
        fcntl.ioctl(handle, _SET_FLAGS, _INTERFACE_REQUEST.pack(b"lo", _UP))


def become(command: list[str], model: BaseServer, env: dict[str, str]) -> NoReturn:
    """The agent keeps this pid, so that the driver knows it. A child serves its model."""
    agent_pid = os.getpid()
    if os.fork():
        os.execve(command[0], command, os.environ | env)
    os.setsid()  # Keys typed at the CLI's terminal must not signal the model.
    model.timeout = 0.1
    while os.getppid() == agent_pid:
        model.handle_request()
    os._exit(0)


def _unshare() -> list[str]:
    """Anyone but root stays who they are, since Claude Code refuses root one of its modes."""
    as_oneself = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    return ["unshare", *as_oneself, "-n"]
