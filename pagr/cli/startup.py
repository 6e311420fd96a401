"""Starting the bridge and the gateway, and waiting until they are connected."""

import subprocess
from contextlib import suppress

from events.errors import NotPaired, PagrError
from events.wire.frames import AUTH_SECONDS
from pagr.cli.login_service import refresh_login_service
from pagr.cli.recovery_note import recovery_note
from pagr.gateway.admin import GatewayAdmin
from pagr.gateway.own_heads import ask_gateway
from pagr.services import calls, locks, processes, restarts
from pagr.services.link_trouble import link_trouble
from pagr.services.own_files import lost_log_note
from pagr.state.home import Home
from pagr.state.policy_file import PolicyFile
from pagr.state.role import Role, Service
from pagr.system.terminal import done, say, warn

Children = dict[Service, subprocess.Popen[bytes]]

# The bridge may first have to give up on signing in to a gateway that hung or died halfway.
_CONNECT_SECONDS = AUTH_SECONDS + 15
_REMOTE_SECONDS = 8


def start_services(home: Home, port: int | None) -> Children:
    """Returns once both answer and are connected. A healthy service is left as it is."""
    children: Children = {}
    role = Role.of(home)
    if port and not role.has_gateway:
        warn(f"--port does nothing here: this machine uses the gateway at {role.remote_url}.")
    refresh_login_service(home)
    for restart in restarts.noted(home):
        warn(restart.in_words())
    restarts.forget(home)
    try:
        if not role.has_gateway:
            processes.stop(home, "gateway")
        elif not _keep_running(home, "gateway", port):
            options = [] if port is None else ["--port", str(port)]
            children["gateway"] = processes.spawn(home, "gateway", options)
        if not _keep_running(home, "bridge", None):
            _mention_lost_log(home)
            if not role.remote_url:
                _keep_guard_every_mode(home)
            children["bridge"] = processes.spawn(home, "bridge")
        for service, child in children.items():
            processes.await_ready(home, service, child)
    except (PagrError, OSError):
        for child in children.values():
            child.terminate()
            child.wait()
        raise
    calls.REFRESH_PROJECTS(home)
    if "bridge" in children and (note := recovery_note(home.event_log)):
        warn(note)
    trouble = None
    if role.remote_url:
        trouble, where = _connect_remote(home, role), f"paired with {role.remote_url}"
    else:
        _connect(home)
        where = f"with its gateway at {calls.GATEWAY_STATUS(home).url}"
    calls.CATCH_UP(home)
    bridge = calls.BRIDGE_STATUS(home)
    done(f"the bridge is running (process {bridge.pid}), {where}")
    if isinstance(trouble, NotPaired):
        raise trouble
    if trouble:
        warn(f"{trouble.message} {trouble.hint}")
    for problem in bridge.problems:
        warn(problem)
    if not trouble and (alarm := ask_gateway(home).alarm()):
        warn(alarm)
    return children


def replace_lost_database(home: Home) -> None:
    gateway = GatewayAdmin(home)
    if Role.of(home).has_gateway and (gateway.find_loss() or not home.database.exists()):
        processes.stop(home, "gateway")  # It may still be using the one that is gone.
        for note in gateway.accept_loss():
            warn(note)


def _keep_guard_every_mode(home: Home) -> None:
    """The gateway adopts what the bridge reads, also from a file that was deleted or cut short."""
    with suppress(PagrError):  # The service that needs the file reports it.
        is_on = GatewayAdmin(home).settings().policy.guard_every_mode
        PolicyFile(home).supply_guard_every_mode(is_on)


def _mention_lost_log(home: Home) -> None:
    if gone := lost_log_note(home):
        warn(f"{gone} It begins a new one, so `pagr replay` lacks whatever came earlier.")


def _keep_running(home: Home, service: Service, port: int | None) -> bool:
    """Stops a service that is hung, has lost its files, or is of another installation or port."""
    if not locks.is_held(home, service):
        return False
    outdated = locks.is_outdated(home, service)
    status: calls.ServiceStatus | None = None

    def answers_or_ends() -> bool:
        nonlocal status
        status = calls.status_if_running(home, service)
        return bool(status) or not locks.is_held(home, service)

    with suppress(PagrError):
        processes.wait_for(answers_or_ends, 5)
    bridge = status if isinstance(status, calls.BridgeStatus) else None
    moves = port and isinstance(status, calls.GatewayStatus) and not status.url.endswith(f":{port}")
    if bridge and bridge.log_is_lost:
        warn(f"The log in {home.event_log} was deleted, moved or replaced. The bridge starts anew.")
    elif status and not (outdated or moves):
        return True
    processes.stop(home, service, abruptly=bool(bridge and bridge.pending))
    if outdated:
        say(f"Replacing the {service}, which ran from an earlier or another installation.")
    return False


def _connect_remote(home: Home, role: Role) -> PagrError | None:
    """Why there is no link, if there is none. The bridge is of use without one."""

    def settled() -> bool:
        status = calls.BRIDGE_STATUS(home)
        return bool(status.connected or status.link_problem)

    calls.RECONNECT(home)
    processes.wait_for(settled, _REMOTE_SECONDS, step=0.05)
    status = calls.BRIDGE_STATUS(home)
    return None if status.connected else link_trouble(role, status.link_problem)


def _connect(home: Home) -> None:
    if Role.of(home).served:  # Such a gateway takes on no bridge unless it is asked to.
        calls.PAIR_OWN_BRIDGE(home)

    cause = "it does not answer"

    def connected() -> bool:
        nonlocal cause
        status = calls.BRIDGE_STATUS(home)
        cause = status.link_problem or cause
        if status.connected:
            return bool(calls.GATEWAY_STATUS(home).bridges)
        calls.RECONNECT(home)
        return False

    if not processes.wait_for(connected, _CONNECT_SECONDS):
        hint = "Run `pagr down`, then `pagr up`."
        raise PagrError(f"The bridge cannot reach its gateway: {cause}.", hint)
    calls.PUSH_SETTINGS(home)
