"""The `tailscale` command: what it serves, and serving one thing more or less."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import msgspec

from events.errors import PagrError, Refused
from events.text import one_line

T = TypeVar("T")

_MAC_APP = "Applications/Tailscale.app/Contents/MacOS/Tailscale"
_APPS = (f"/{_MAC_APP}", f"~/{_MAC_APP}")
_SECONDS = 20
_SECONDS_WITHOUT_HTTPS = 5  # Only to read the link that it prints before it blocks.
_ADMIN_DNS = "https://login.tailscale.com/admin/dns"

_START = "Open the Tailscale app, or on Linux run `sudo systemctl start tailscaled`."
_STATES = {
    "NeedsLogin": ("Tailscale is not logged in.", "Run `tailscale login`."),
    "Stopped": ("Tailscale is stopped.", "Run `tailscale up`."),
    "NeedsMachineAuth": (
        "This machine has not been admitted to its tailnet.",
        "Approve it at https://login.tailscale.com/admin/machines.",
    ),
}
# By words that its errors hold.
_FAILURES = {
    "access denied": (
        "Tailscale does not let your user change what it serves.",
        "Run `sudo tailscale set --operator=$USER` once.",
    ),
    "listener already exists": (
        "Something else is served on the port that Pagr chose.",
        "`tailscale serve status` shows what. End that, or run this again for another port.",
    ),
    "failed to connect to local tailscale": ("Tailscale's daemon is not running.", _START),
}


class NotInstalled(Refused):
    def __init__(self) -> None:
        hint = "Install it from https://tailscale.com/download, here and on your phone, and log in."
        super().__init__("The `tailscale` command was not found.", hint)


class _Self(msgspec.Struct):
    name: str = msgspec.field(default="", name="DNSName")


class _Status(msgspec.Struct, rename="pascal"):
    backend_state: str
    machine: _Self | None = msgspec.field(default=None, name="Self")
    cert_domains: list[str] | None = None


class _Handler(msgspec.Struct, rename="pascal"):
    proxy: str = ""


class _Site(msgspec.Struct, rename="pascal"):
    handlers: dict[str, _Handler] | None = None


class _Config(msgspec.Struct, rename="pascal"):
    tcp: dict[int, object] | None = msgspec.field(default=None, name="TCP")
    web: dict[str, _Site] | None = None
    allow_funnel: dict[str, bool] | None = None
    foreground: "dict[str, _Config] | None" = None


class Node(NamedTuple):
    """This machine on its tailnet."""

    name: str
    has_https: bool

    def url(self, port: int) -> str:
        return f"https://{self.name}" + ("" if port == 443 else f":{port}")


class Mount(NamedTuple):
    """One thing that is served. Only a proxy has a target, and a bare port has no host either."""

    port: int
    host: str = ""
    path: str = ""
    target: str = ""
    is_foreground: bool = False


class Serving(NamedTuple):
    mounts: list[Mount]
    public_ports: set[int]  # Funnel opens these to the internet, whatever comes to be on them.


class Tailscale:
    def __init__(self) -> None:
        apps = (shutil.which(os.path.expanduser(app)) for app in _APPS)
        found = shutil.which("tailscale") or next(filter(None, apps), None)
        if found is None:
            raise NotInstalled
        # The Mac app fails through a symlink, and a snap works only through its own.
        real = os.path.realpath(found)
        self._program = real if ".app/" in real else found

    def node(self) -> Node:
        """Raises unless this machine is on its tailnet now."""
        status = self._read(_Status, "status", "--json")
        if (state := status.backend_state) != "Running":
            waiting = f'Tailscale is not ready: its state is "{one_line(state, 40)}".'
            raise Refused(*_STATES.get(state, (waiting, "Wait a moment, or run `tailscale up`.")))
        name = status.machine.name.removesuffix(".").lower() if status.machine else ""
        if not re.fullmatch(r"[a-z0-9]+([.-]+[a-z0-9]+)+", name):
            hint = f"Turn on MagicDNS and HTTPS certificates at {_ADMIN_DNS}."
            raise Refused("This machine has no name on its tailnet.", hint)
        return Node(name, name in (status.cert_domains or ()))

    def serving(self) -> Serving:
        config = self._read(_Config, "serve", "status", "--json")
        parts = [config, *(config.foreground or {}).values()]
        try:
            mounts = [mount for part in parts for mount in _mounts(part, part is not config)]
            funnels = [
                site for part in parts for site, on in (part.allow_funnel or {}).items() if on
            ]
            return Serving(mounts, {int(site.rpartition(":")[2]) for site in funnels})
        except ValueError:
            raise _unreadable("serve", "status", "--json") from None

    def serve(self, node: Node, port: int, target: str) -> None:
        """Only its status counts: with HTTPS off the command blocks, or exits 0 without serving."""
        seconds = _SECONDS if node.has_https else _SECONDS_WITHOUT_HTTPS
        code, out, errors = self._run("serve", "--bg", f"--https={port}", target, seconds=seconds)
        if Mount(port, node.name, "/", target) in self.serving().mounts:
            return
        said = errors + out
        link = re.search(r"https://login\.tailscale\.com/[\w/?=&%.-]*\w", said)
        if known := _known_failure(said):
            raise known
        if link or not node.has_https or "error enabling https" in said:
            hint = f"Turn them on at {link[0] if link else _ADMIN_DNS}, and run this again."
            raise Refused("Your tailnet has HTTPS certificates turned off.", hint)
        raise _failure("serve", code, said)

    def remove(self, mount: Mount) -> None:
        # Without a path, `off` takes everything on the port.
        is_shared = any(m != mount and m.port == mount.port for m in self.serving().mounts)
        path = [f"--set-path={mount.path}"] * is_shared
        code, out, errors = self._run("serve", f"--https={mount.port}", *path, "off")
        if mount in self.serving().mounts:
            raise _failure("serve", code, errors + out)

    def _read(self, shape: type[T], *arguments: str) -> T:
        code, out, errors = self._run(*arguments)
        try:
            # Before anything was ever served, the configuration is null.
            return msgspec.json.decode("{}" if out.strip() == "null" else out, type=shape)
        except msgspec.DecodeError:
            if code == 0:
                raise _unreadable(*arguments) from None
            raise _failure(arguments[0], code, errors + out) from None

    def _run(self, *arguments: str, seconds: float | None = None) -> tuple[int | None, str, str]:
        """The exit code, which is None if its time ran out, and what it printed on each stream."""
        try:
            run = subprocess.run(
                [self._program, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=seconds or _SECONDS,
                env=os.environ | {"TAILSCALE_BE_CLI": "1"},  # Or the Mac app opens its window.
            )
        except subprocess.TimeoutExpired as late:
            return None, _text(late.stdout), _text(late.stderr)
        except OSError as error:
            message = f"{self._program} cannot be run: {error.strerror}."
            raise PagrError(message, "Install Tailscale again.") from None
        return run.returncode, _text(run.stdout), _text(run.stderr)


def _mounts(config: _Config, is_foreground: bool) -> Iterator[Mount]:
    bare = set(config.tcp or ())
    for site, served in (config.web or {}).items():
        host, _, port = site.rpartition(":")
        for path, handler in (served.handlers or {}).items():
            bare.discard(int(port))
            target = handler.proxy.removesuffix("/").replace("//localhost:", "//127.0.0.1:")
            yield Mount(int(port), host, path, target, is_foreground)
    yield from (Mount(port, is_foreground=is_foreground) for port in bare)


def _text(printed: bytes | None) -> str:
    return (printed or b"").decode(errors="replace")


def _known_failure(said: str) -> Refused | None:
    return next((Refused(*why) for words, why in _FAILURES.items() if words in said.lower()), None)


def _failure(command: str, code: int | None, said: str) -> PagrError:
    if known := _known_failure(said):
        return known
    if code is None:
        hint = "Restart the Tailscale app, or on Linux run `sudo systemctl restart tailscaled`."
        return PagrError(f"`tailscale {command}` did not answer in time.", hint)
    words = one_line(" ".join(said.split()), 300)
    ending = "failed" if code else "changed nothing"
    message = f"`tailscale {command}` {ending}" + (f', and said "{words}".' if words else ".")
    return PagrError(message, "Check `tailscale status`, and that Tailscale is up to date.")


def _unreadable(*arguments: str) -> PagrError:
    message = f"What `tailscale {' '.join(arguments)}` prints cannot be read."
    return PagrError(message, "Update Tailscale, and run this again.")
