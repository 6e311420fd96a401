"""A stand-in for the `tailscale` command, written from reading about it. It carries no traffic.

Run as a script, with the standard library only. Its state is `~/fake-tailscale.json`.
"""

import json
import os
import shlex
import sys
import time
from pathlib import Path
from typing import Any

NAME = "laptop.tail1234.ts.net"
ENABLING_LINK = "https://login.tailscale.com/f/serve?node=n1234CNTRL"

_STATE = "fake-tailscale.json"
_DAEMON_DOWN = "failed to connect to local tailscaled; it doesn't appear to be running"
_ERRORS = {
    "denied": "sending serve config: Access denied: serve config denied",
    "https-error": "error enabling https feature: not allowed",
    "listener": "listener already exists for port 443",
    "strange": "no \x1b[2Jidea\nat all",
}

Json = dict[str, Any]


class FakeTailscale:
    def __init__(self, home: Path) -> None:
        self._file = home / _STATE
        self.reset()

    def install(self, program: Path) -> None:
        program.parent.mkdir(parents=True, exist_ok=True)
        command = shlex.join([sys.executable, "-I", "-S", __file__])
        program.write_text(f'#!/bin/sh\nexec {command} "$0" "$@"\n')
        program.chmod(0o755)

    def reset(self, **state: object) -> None:
        usual = {"backend": "Running", "name": NAME, "fault": "", "config": {}, "changes": []}
        self._file.write_text(json.dumps(usual | state))

    def set(self, **state: object) -> None:
        self.reset(**self.state | state)

    @property
    def state(self) -> Json:
        return dict(json.loads(self._file.read_text()))


def site(port: int, handlers: dict[str, str], name: str = NAME) -> Json:
    """The configuration that proxies each path on one port."""
    mounts = {path: {"Proxy": target} for path, target in handlers.items()}
    return {"TCP": {str(port): {"HTTPS": True}}, "Web": {f"{name}:{port}": {"Handlers": mounts}}}


def _status(state: Json) -> Json:
    name = "" if state["backend"] == "NeedsLogin" else state["name"]
    domains = None if state["fault"].startswith("https-") else [name]
    own = {"DNSName": name and f"{name}.", "Online": True}
    return {"BackendState": state["backend"], "Self": own, "CertDomains": domains}


def _serve(state: Json, words: list[str]) -> None:
    flags = dict(word.partition("=")[::2] for word in words if word.startswith("--"))
    config, fault, port, target = state["config"], state["fault"], flags["--https"], words[-1]
    key = f"{state['name']}:{port}"
    if fault in _ERRORS:
        sys.exit(_ERRORS[fault])
    if fault in ("https-blocks", "https-exits"):
        print(f"Serve is not enabled on your tailnet.\nTo enable, visit:\n\n\t{ENABLING_LINK}\n")
        sys.stdout.flush()
        time.sleep(600 if fault == "https-blocks" else 0)
    if fault:
        return
    if any(port in other["TCP"] for other in config.get("Foreground", {}).values()):
        sys.exit(f"listener already exists for port {port}")
    if target != "off":
        if "--bg" not in flags:
            sys.exit("a foreground serve would end with this process")
        config.setdefault("TCP", {})[port] = {"HTTPS": True}
        served = config.setdefault("Web", {}).setdefault(key, {"Handlers": {}})
        served["Handlers"][flags.get("--set-path", "/")] = {"Proxy": target}
        return
    handlers = config["Web"][key]["Handlers"]
    for path in [flags["--set-path"]] if "--set-path" in flags else list(handlers):
        del handlers[path]
    if not handlers:
        del config["Web"][key], config["TCP"][port]
        config.get("AllowFunnel", {}).pop(key, None)
    state["config"] = {part: value for part, value in config.items() if value}


def main(called_as: str, *words: str) -> None:
    file = Path.home() / _STATE
    state = json.loads(file.read_text())
    if ".app/" in os.path.realpath(called_as):
        if os.path.islink(called_as):
            sys.exit("The current bundleIdentifier is unknown to the registry")
        if os.environ.get("TAILSCALE_BE_CLI") != "1":
            sys.exit("The Tailscale GUI failed to start")
    if state["fault"] == "down":
        sys.exit(_DAEMON_DOWN)
    time.sleep(600 if state["fault"] == "frozen" else 0)
    if words == ("status", "--json"):
        print("<html>" if state["fault"] == "garbled" else json.dumps(_status(state)))
    elif words == ("serve", "status", "--json"):
        print(json.dumps(state["config"] or None))
    elif words[0] == "serve":
        _serve(state, list(words[1:]))
        state["changes"].append(" ".join(words))
        state["fault"] = state.pop("next_fault", state["fault"])
        file.write_text(json.dumps(state))
    else:
        sys.exit(f"unknown subcommand: {words[0]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
