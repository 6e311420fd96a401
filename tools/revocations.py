"""`python -m tools.revocations --rounds N`: revoke a real, online bridge while the CPUs are busy.

Exits 1 if the gateway ever ends, or a bridge stays connected.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx

from actors.ports import Entropy
from events.errors import PagrError
from pagr.gateway.store.devices import Device
from pagr.gateway.store.opening import open_store
from pagr.services import control
from pagr.state.config_file import Config
from pagr.state.identity import Identity
from tools.drivers.dashboard_client import Dashboard
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until
from tools.drivers.served_gateway import ServedGateway, connect, new_machine

_MOST_SECONDS_A_ROUND = 10
# It stops by itself too: when its time is up, or its parent has gone.
_SPIN = """
import os, sys, time
parent, end = os.getppid(), time.monotonic() + float(sys.argv[1])
while time.monotonic() < end and os.getppid() == parent: pass
"""


@contextmanager
def _cpu_load(processes: int, seconds: float) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(processes):
            spinner = subprocess.Popen([sys.executable, "-I", "-c", _SPIN, str(seconds)])
            stack.enter_context(spinner)
            stack.callback(spinner.kill)
        yield


def revoke_repeatedly(folder: Path, rounds: int, load: int) -> Counter[str]:
    """Counts the rounds by how they ended, and the errors that the gateway outlived."""
    endings: Counter[str] = Counter()
    with ExitStack() as stack:
        gateway = stack.enter_context(ServedGateway(folder / "server", "--port", "0"))
        dashboard, machine = Dashboard(gateway.sign_in_link()), new_machine(folder / "laptop")
        stack.callback(machine.__exit__)
        connect(machine.scratch, dashboard, gateway.url)
        machine.up()
        stack.enter_context(_cpu_load(load, rounds * _MOST_SECONDS_A_ROUND))
        for _ in range(rounds):
            try:
                _revoke_once(gateway, dashboard, machine)
                endings["revoked"] += 1
            except (httpx.TransportError, PagrError):
                gateway.process.communicate(timeout=30)
                endings["the gateway ended"] += 1
                dashboard = Dashboard(gateway.__enter__().sign_in_link())
        diagnostics = (gateway.home.diagnostics / "gateway.log").read_text()
    endings["connections that failed alone"] = diagnostics.count('"a connection failed"')
    return endings


def _revoke_once(gateway: ServedGateway, dashboard: Dashboard, machine: RunningPagr) -> None:
    def bridges() -> int:
        return int(control.call(gateway.home, "gateway", "status")["bridges"])

    def is_told() -> bool:
        return not bridges() and "revoked" in str(control.call(machine.home, "bridge", "status"))

    # Paired by hand, since the gateway takes only ten codes a minute.
    identity, device_id = Identity(machine.home), Entropy(os.urandom).new_id("dev")
    with closing(open_store(gateway.home)) as store:
        for earlier in store.devices.all():
            store.devices.revoke(earlier.id)
        store.devices.save(Device(device_id, "laptop", identity.device_key().public_key, False))
        url = gateway.url.rstrip("/").replace("http", "ws", 1) + "/v1/bridge"
        identity.update(Config(device_id=device_id, gateway_url=url))
        control.call(machine.home, "bridge", "reconnect")
        wait_until(
            lambda: bridges() and any(device.seen_ms for device in store.devices.all()),
            "the bridge to connect",
        )
    dashboard.post("/devices/revoke", device=device_id).raise_for_status()
    wait_until(lambda: not bridges(), "the bridge to be cut off")
    # It comes back, here without its pause, and is refused. Then both ends close at once.
    control.call(machine.home, "bridge", "reconnect")
    wait_until(is_told, "the bridge to learn that it is revoked")
    dashboard.get("/healthz").raise_for_status()


def main() -> int:
    parser = argparse.ArgumentParser(description="Revoke an online machine under CPU load.")
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--load", type=int, default=os.cpu_count(), help="busy processes to run")
    options, started = parser.parse_args(), time.monotonic()
    if options.rounds < 1 or options.load < 0:
        parser.error("--rounds must be at least 1, and --load at least 0")
    with tempfile.TemporaryDirectory(prefix="pagr-revoke-") as folder:
        endings = revoke_repeatedly(Path(folder), options.rounds, options.load)
    for label, count in endings.items():
        print(f"{count:8}  {label}")
    print(f"{options.rounds} rounds, {options.load} busy processes,", end=" ")
    print(f"{time.monotonic() - started:.0f} s")
    return 0 if endings["revoked"] == options.rounds else 1


if __name__ == "__main__":
    sys.exit(main())
