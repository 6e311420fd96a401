"""Stopping the bridge and the gateway: now, or when `pagr up --foreground` is interrupted."""

import signal
from contextlib import suppress
from typing import TYPE_CHECKING

from events.errors import PagrError
from pagr.services import background, locks, processes
from pagr.services.login.service import LoginService
from pagr.services.stopping import Stopped, holding_up_lock, stop_pair
from pagr.state.home import Home
from pagr.state.role import Role, Service
from pagr.system.terminal import done, say, warn

if TYPE_CHECKING:
    from pagr.cli.startup import Children


def stop_services(home: Home) -> Stopped:
    with holding_up_lock(home):
        supervisor = background.end_supervisor(home)  # Or it would start them again.
    supervisor |= LoginService(home).pause()
    stopped = stop_pair(home)
    return stopped._replace(was_running=stopped.was_running or supervisor)


def report_stop(stopped: Stopped, sequel: str = "") -> None:
    if stopped.trouble is None:
        if stopped.was_running or stopped.found_waiting:
            done(f"Pagr is stopped, and whatever was waiting is denied{sequel}")
        return
    done("Pagr is stopped")
    warn(
        "Requests may have been left waiting, and Pagr could not record them as denied."
        f" {stopped.trouble.message} {stopped.trouble.hint}"
    )
    if stopped.can_be_allowed:
        warn("Its next start could still allow them. Mend that, and run `pagr down` again first.")
    else:
        warn("Its next start will allow none of them.")


def supervise(home: Home, children: "Children") -> None:
    """Wait until interrupted or until either service ends, then stop both."""
    with holding_up_lock(home):
        background.end_supervisor(home)
    for stop_signal in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, signal.default_int_handler)
    ended: list[Service] = []
    with suppress(KeyboardInterrupt):
        say("Running until Ctrl-C.")
        ended = processes.wait_for(
            # The role is read last: `pagr connect` changes it, and then stops the gateway.
            lambda: [each for each in _stopped(home) if each in Role.of(home).services],
            float("inf"),
            step=0.25,
        )
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, lambda *_: None)  # A second one must not cut the stop short.
    stopped = stop_services(home)
    with suppress(OSError):  # The terminal may be gone.
        report_stop(stopped)
    for service, child in children.items():
        if child.wait() and service in ended:
            crash = PagrError(f"The {service} ended unexpectedly.", "Run `pagr up` again.")
            raise processes.last_error(home, service) or crash


def _stopped(home: Home) -> list[Service]:
    services: tuple[Service, ...] = ("bridge", "gateway")
    return [service for service in services if not locks.is_held(home, service)]
