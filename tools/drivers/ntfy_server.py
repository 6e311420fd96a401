"""The real ntfy server on loopback. `tools/install-ntfy.sh` installs it."""

import json
import secrets
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

import httpx

from tools.drivers.scratch import wait_until

PROGRAM = Path(__file__).parents[2] / ".agents/ntfy/bin/ntfy"
UNLIMITED = {"X-Forwarded-For": "127.0.0.2"}  # A request with this is outside the rate limit.

_NO_PASSWORD = "$2a$10$" + "x" * 53  # Shaped like a bcrypt hash. The accounts use tokens.
_FOR_THE_OWNER = ["pagr:pagr*:read-write", "phone:pagr*:read-write"]

# Who may do what with topics that start with "pagr".
OPEN: dict[str, object] = {"auth-default-access": "read-write", "auth-access": _FOR_THE_OWNER}
PROTECTED: dict[str, object] = {
    "auth-default-access": "deny-all",
    "auth-access": [*_FOR_THE_OWNER, "everyone:pagr*-taps:write-only"],
}


class NtfyServer:
    """Settings are named as in ntfy's server.yml."""

    def __init__(self, settings: dict[str, object]) -> None:
        self.tokens = {name: f"tk_{secrets.token_hex(15)[:29]}" for name in ("pagr", "phone")}
        self._settings = {"visitor-request-limit-burst": 100_000} | settings

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(prefix="ntfy-")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._address = f"127.0.0.1:{free.getsockname()[1]}"
        self.url = f"http://{self._address}"
        self._start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._stop()
        self._scratch.cleanup()

    def restart(self, settings: dict[str, object]) -> None:
        """With the same address and cached messages."""
        self._stop()
        self._settings |= settings
        self._start()

    def _start(self) -> None:
        folder = Path(self._scratch.name)
        settings = {
            "listen-http": self._address,
            "base-url": self.url,
            "cache-file": str(folder / "cache.db"),
            "cache-startup-queries": "pragma journal_mode = WAL; pragma synchronous = off;",
            "auth-file": str(folder / "auth.db"),
            "auth-users": [f"{name}:{_NO_PASSWORD}:user" for name in self.tokens],
            "auth-tokens": [f"{name}:{token}" for name, token in self.tokens.items()],
            "behind-proxy": True,
            "visitor-request-limit-exempt-hosts": UNLIMITED["X-Forwarded-For"],
        }
        (folder / "server.yml").write_text(json.dumps(settings | self._settings))
        with (folder / "log").open("wb") as log:
            command = [str(PROGRAM), "serve", "--config", str(folder / "server.yml")]
            self._process = subprocess.Popen(command, env={}, stdout=log, stderr=log)
        try:
            with httpx.Client(trust_env=False, verify=False) as http:
                wait_until(lambda: self._is_up(http), "ntfy to start")
        except BaseException as error:
            self._stop()
            error.add_note((folder / "log").read_text())
            raise

    def _is_up(self, http: httpx.Client) -> bool:
        if self._process.poll() is not None:
            raise RuntimeError("ntfy did not start")
        with suppress(httpx.TransportError):
            return http.get(f"{self.url}/v1/health").is_success
        return False

    def _stop(self) -> None:
        self._process.kill()
        self._process.wait()
