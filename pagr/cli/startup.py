"""The steps of `pagr up` and `pagr down` that run the two services."""

import signal
import subprocess
from contextlib import suppress

from events.errors import NotPaired, PagrError
from events.wire.frames import AUTH_SECONDS
from pagr import control, locks, processes
from pagr.cli.output import done, say, warn
from pagr.cli.recovery_note import recovery_note
from pagr.control import Service
from pagr.home import Home
from pagr.link_trouble import link_trouble
from pagr.login.service import LoginService
from pagr.role import Role

Children = dict[Service, subprocess.Popen[bytes]]

# The bridge may first have to give up on signing in to a gateway that hung or died halfway.
_CONNECT_SECONDS = AUTH_SECONDS + 15
_REMOTE_SECONDS = 8
_SUPERVISED_SECONDS = 30


def start_services(home: Home, port: int | None) -> Children:
    """Returns once both answer and are connected. A healthy service is left as it is."""
    children: Children = {}
    role = Role.of(home)
    if port and not role.has_gateway:
        warn(f"--port does nothing here: this machine uses the gateway at {role.remote_url}.")
    _refresh_login_service(home)
    try:
        if not role.has_gateway:
            processes.stop(home, "gateway")
        elif not _keep_running(home, "gateway", port):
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
    if role.remote_url:
        trouble = _connect_remote(home, role)
        where = f"paired with {role.remote_url}"
    else:
        _connect(home)
        trouble, where = (
            None,
            f"with its gateway at {control.call(home, 'gateway', 'status')['url']}",
        )
    bridge = control.call(home, "bridge", "status")
    done(f"the bridge is running (process {bridge['pid']}), {where}")
    if isinstance(trouble, NotPaired):
        raise trouble
    if trouble:
        warn(f"{trouble.message} {trouble.hint}")
    for problem in bridge["problems"]:
        warn(problem)
    return children


def stop_services(home: Home) -> bool:
    supervisor = LoginService(home).pause()  # Or it would start them again.
    # The bridge goes first, so that the gateway hears how its requests ended.
    bridge = processes.stop(home, "bridge")
    return processes.stop(home, "gateway") or bridge or supervisor


def resume_login_service(home: Home) -> None:
    try:
        LoginService(home).resume()
    except PagrError as error:
        warn(f"Nothing will restart Pagr after a crash. {error.message}")


def await_supervised(home: Home) -> None:
    services = Role.of(home).services

    def silent() -> list[Service]:
        return [each for each in services if not control.call_if_running(home, each, "status")]

    if not processes.wait_for(lambda: locks.is_held(home, "supervisor"), _SUPERVISED_SECONDS / 3):
        warn("The service has not started yet. Look at `pagr status` in a moment.")
        return
    processes.wait_for(lambda: not silent(), _SUPERVISED_SECONDS, step=0.1)
    for service in silent():
        late = PagrError(f"The {service} has not started.", "`pagr doctor` may say why.")
        raise processes.last_error(home, service) or late
    done(f"running the {' and the '.join(services)}")


def supervise(home: Home, children: Children) -> None:
    """Wait until interrupted or until either service ends, then stop both."""
    say("Running until Ctrl-C.")
    for stop_signal in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, signal.default_int_handler)
    ended: list[Service] = []
    with suppress(KeyboardInterrupt):
        ended = processes.wait_for(
            # The role is read last: `pagr connect` changes it, and then stops the gateway.
            lambda: [each for each in _stopped(home) if each in Role.of(home).services],
            float("inf"),
            step=0.25,
        )
    stop_services(home)
    for service, child in children.items():
        if child.wait() and service in ended:
            crash = PagrError(f"The {service} ended unexpectedly.", "Run `pagr up` again.")
            raise processes.last_error(home, service) or crash


def _stopped(home: Home) -> list[Service]:
    services: tuple[Service, ...] = ("bridge", "gateway")
    return [service for service in services if not locks.is_held(home, service)]


def _refresh_login_service(home: Home) -> None:
    """Before the services are looked at, since systemd ends those that a supervisor started."""
    service = LoginService(home)
    try:
        if service.refresh():
            done(f"renewed the login service in {service.path}")
    except (PagrError, OSError) as error:
        warn(f"The login service was not renewed. {error} Run `pagr daemon install`.")
    if not service.is_installed() and locks.is_outdated(home, "supervisor"):
        warn("`pagr daemon supervise` is still running from the old installation. Restart it.")


def _keep_running(home: Home, service: Service, port: int | None) -> bool:
    """Stops a service that is hung, of another installation or on another port."""
    if not locks.is_held(home, service):
        return False
    outdated, status = locks.is_outdated(home, service), None
    with suppress(PagrError):
        status = processes.wait_for(lambda: control.call_if_running(home, service, "status"), 5)
    if status and not outdated and (not port or status["url"].endswith(f":{port}")):
        return True
    processes.stop(home, service, abruptly=bool(status and status.get("pending")))
    if outdated:
        say(f"Replacing the {service}, which ran from an earlier or another installation.")
    return False


def _connect_remote(home: Home, role: Role) -> PagrError | None:
    """Why there is no link, if there is none. The bridge is of use without one."""

    def settled() -> bool:
        status = control.call(home, "bridge", "status")
        return bool(status["connected"] or status["linkProblem"])

    control.call(home, "bridge", "reconnect")
    processes.wait_for(settled, _REMOTE_SECONDS, step=0.05)
    status = control.call(home, "bridge", "status")
    return None if status["connected"] else link_trouble(role, status["linkProblem"])


def _connect(home: Home) -> None:
    if Role.of(home).served:  # Such a gateway takes on no bridge unless it is asked to.
        control.call(home, "gateway", "bridge.pair")

    cause = "it does not answer"

    def connected() -> bool:
        nonlocal cause
        status = control.call(home, "bridge", "status")
        cause = status["linkProblem"] or cause
        if status["connected"]:
            return bool(control.call(home, "gateway", "status")["bridges"])
        control.call(home, "bridge", "reconnect")
        return False

    if not processes.wait_for(connected, _CONNECT_SECONDS):
        hint = "Run `pagr down`, then `pagr up`."
        raise PagrError(f"The bridge cannot reach its gateway: {cause}.", hint)
    control.call(home, "gateway", "settings.push")
