"""The steps of `pagr up` and `pagr down` that run the two services."""

import signal
import subprocess
from contextlib import suppress

from events.errors import PagrError
from events.wire.frames import AUTH_SECONDS
from pagr import __version__, control, locks, processes
from pagr.cli.output import done, say, warn
from pagr.cli.recovery_note import recovery_note
from pagr.control import Service
from pagr.home import Home

Children = dict[Service, subprocess.Popen[bytes]]

# The bridge may first have to give up on signing in to a gateway that hung or died halfway.
_CONNECT_SECONDS = AUTH_SECONDS + 15


def start_services(home: Home, port: int | None) -> Children:
    """Returns once both answer and are connected. A healthy service is left as it is."""
    children: Children = {}
    try:
        if not _keep_running(home, "gateway", port):
            options = [] if port is None else ["--port", str(port)]
            children["gateway"] = processes.spawn(home, "gateway", options)
        if not _keep_running(home, "bridge", None):
            children["bridge"] = processes.spawn(home, "bridge")
        for service, child in children.items():
            processes.await_ready(home, service, child)
    except (PagrError, OSError):
        for child in children.values():
            child.terminate()
            child.wait()
        raise
    control.call(home, "bridge", "projects.refresh")
    if "bridge" in children and (note := recovery_note(home.event_log)):
        warn(note)
    _connect(home)
    bridge, gateway = (
        control.call(home, "bridge", "status"),
        control.call(home, "gateway", "status"),
    )
    done(f"the bridge is running (process {bridge['pid']}), with its gateway at {gateway['url']}")
    for problem in bridge["problems"]:
        warn(problem)
    return children


def stop_services(home: Home) -> bool:
    # The bridge goes first, so that the gateway hears how its requests ended.
    bridge = processes.stop(home, "bridge")
    return processes.stop(home, "gateway") or bridge


def supervise(home: Home, children: Children) -> None:
    """Wait until interrupted or until either service ends, then stop both."""
    say("Running until Ctrl-C.")
    for stop_signal in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, signal.default_int_handler)
    services: tuple[Service, ...] = ("bridge", "gateway")
    ended: list[Service] = []
    with suppress(KeyboardInterrupt):
        ended = processes.wait_for(
            lambda: [service for service in services if not locks.is_held(home, service)],
            float("inf"),
            step=0.25,
        )
    stop_services(home)
    for service, child in children.items():
        if child.wait() and service in ended:
            crash = PagrError(f"The {service} ended unexpectedly.", "Run `pagr up` again.")
            raise processes.last_error(home, service) or crash


def _keep_running(home: Home, service: Service, port: int | None) -> bool:
    """Stops a service that is hung, of another version or on another port."""
    if not locks.is_held(home, service):
        return False
    with suppress(PagrError):
        status = processes.wait_for(lambda: control.call_if_running(home, service, "status"), 5)
        current = status and status["version"] == __version__
        if current and (not port or status["url"].endswith(f":{port}")):
            return True
    processes.stop(home, service)
    return False


def _connect(home: Home) -> None:
    def connected() -> bool:
        if control.call(home, "bridge", "status")["connected"]:
            return bool(control.call(home, "gateway", "status")["bridges"])
        control.call(home, "bridge", "reconnect")
        return False

    if not processes.wait_for(connected, _CONNECT_SECONDS):
        cause = control.call(home, "bridge", "status")["linkProblem"]
        hint = "Run `pagr down`, then `pagr up`."
        raise PagrError(f"The bridge cannot reach its gateway: {cause}.", hint)
    control.call(home, "gateway", "settings.push")
