"""A systemd user unit."""

import os
from pathlib import Path

from events.errors import Refused
from pagr.services.login.job import STOP_SECONDS, Job, must_run, name_suffix, run
from pagr.state.home import Home

_SYSTEMCTL = ("systemctl", "--user")
_UNIT = """\
# Written by `pagr daemon install`. Remove it with `pagr daemon uninstall`.
[Unit]
Description=Pagr, which relays coding agents' permission prompts
StartLimitIntervalSec=0

[Service]
ExecStart={command}
{environment}
WorkingDirectory=/
Restart=on-failure
RestartSec=5
# Only the supervisor is signalled, so that it can stop the bridge before the gateway.
KillMode=mixed
TimeoutStopSec={stop_seconds}

[Install]
WantedBy=default.target
"""


class Systemd:
    def __init__(self, home: Home) -> None:
        chosen = os.environ.get("XDG_CONFIG_HOME", "")
        config = Path(chosen) if os.path.isabs(chosen) else Path.home() / ".config"
        self._unit = f"pagr{name_suffix(home)}.service"
        self.path = config / "systemd/user" / self._unit

    def render(self, job: Job) -> bytes:
        settings = (_quoted(f"{name}={value}") for name, value in job.environment.items())
        return _UNIT.format(
            command=_command_line(job.command),
            environment="\n".join(f"Environment={setting}" for setting in settings),
            stop_seconds=STOP_SECONDS,
        ).encode()

    def runs(self, command: list[str]) -> bool:
        return os.fsencode(f"ExecStart={_command_line(command)}") in self.path.read_bytes()

    def check_available(self) -> None:
        if failure := run(*_SYSTEMCTL, "show-environment"):
            raise Refused(
                f"There is no systemd for this user: {failure}.",
                "Log in as this user directly, or have your own init run `pagr daemon supervise`.",
            )

    def enable(self, replaced: bool) -> None:
        must_run(*_SYSTEMCTL, "daemon-reload")
        must_run(*_SYSTEMCTL, "enable", self._unit)
        must_run(*_SYSTEMCTL, "restart" if replaced else "start", self._unit)

    def start(self) -> None:
        must_run(*_SYSTEMCTL, "start", self._unit)

    def stop(self) -> None:
        run(*_SYSTEMCTL, "stop", self._unit)

    def disable(self) -> None:
        run(*_SYSTEMCTL, "disable", "--now", self._unit)
        # Where systemd cannot be reached, its link would be left to dangle.
        (self.path.parent / "default.target.wants" / self._unit).unlink(missing_ok=True)

    def forget(self) -> None:
        run(*_SYSTEMCTL, "daemon-reload")


def _command_line(command: list[str]) -> str:
    if set(command[0]) & set("\"'\\$"):  # systemd refuses or misreads these in a program's path.
        command = ["/bin/sh", "-c", 'exec "$0" "$@"', *command]
    # Only a command line expands variables, so only there is a dollar sign doubled.
    return " ".join(_quoted(word.replace("$", "$$")) for word in command)


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"'
