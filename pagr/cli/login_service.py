"""The steps of `pagr up` and `pagr daemon install` that keep Pagr running."""

import sys
from contextlib import suppress

from events.errors import PagrError
from pagr.cli.variables import folder_variables, service_variables
from pagr.services import background, calls, locks, processes
from pagr.services.login.service import LoginService
from pagr.state.home import Home
from pagr.state.role import Role, Service
from pagr.system.files import locked
from pagr.system.terminal import confirm, done, say, warn

_SUPERVISED_SECONDS = 30


def install_login_service(home: Home) -> None:
    role, service = Role.of(home), LoginService(home)
    before: dict[str, str] = {}
    with suppress(PagrError):
        before = service.kept.load()
    kept = service_variables(role.has_bridge)
    was_running = any(locks.is_held(home, each) for each in role.services)
    is_changed = service.is_installed() and kept != before
    service.install(folder_variables(), kept)
    done(f"installed {service.path}")
    if kept:
        done(f"kept {', '.join(kept)} for it in {service.kept.path}, which only you can read")
    if dropped := sorted(before.keys() - kept.keys()):
        warn(f"It no longer has {', '.join(dropped)}, which this shell lacks.")
    await_supervised(home)
    if was_running and is_changed:
        say("What is running keeps its old settings until `pagr down` and `pagr up`.")
    say("Pagr starts at login and after a crash. `pagr down` stops it until `pagr up` or a login.")
    if role.served and sys.platform == "linux":
        say("To keep it running while you are logged out: loginctl enable-linger")


def offer_login_service(home: Home) -> bool:
    """Whether the person wants it."""
    service = LoginService(home)
    if service.is_installed() or not service.is_available():
        return False
    say("\nRecommended: start Pagr at login. If not, a reboot leaves you without texts.")
    if names := ", ".join(service_variables(with_agents=True)):
        say(f"That keeps {names} from this shell, in a file that only you can read.")
    return confirm("Start Pagr at login?", False, assume_default=False)


def settle_login_service(home: Home, is_wanted: bool) -> None:
    """After a first start."""
    try:
        if is_wanted:
            install_login_service(home)
    except PagrError as error:
        warn(f"The login service could not be set up. {error.message} {error.hint}")
    if not LoginService(home).is_installed():
        say("After a reboot, run `pagr up` again. `pagr daemon install` starts Pagr at login.")


def refresh_login_service(home: Home) -> None:
    """Before the services are looked at, since systemd ends those that a supervisor started."""
    service = LoginService(home)
    if locks.is_outdated(home, "supervisor"):
        background.end_supervisor(home)
    try:
        if service.refresh(folder_variables()):
            done(f"renewed the login service in {service.path}")
            if not service.kept.path.exists() and (names := service_variables(with_agents=True)):
                warn(f"It lacks this shell's {', '.join(names)}. `pagr daemon install` adds them.")
    except (PagrError, OSError) as error:
        warn(f"The login service was not renewed. {error} Run `pagr daemon install`.")
    if not service.is_installed() and locks.is_outdated(home, "supervisor"):
        warn("`pagr daemon supervise` is still running from the old installation. Restart it.")


def resume_login_service(home: Home) -> None:
    """Leaves a supervisor running: the login service's, or else one of Pagr's own."""
    service = LoginService(home)
    try:
        service.resume()
        if service.is_installed():
            processes.wait_for(service.is_running, _SUPERVISED_SECONDS / 3)
    except PagrError as error:
        warn(f"The login service did not start. {error.message}")
    try:
        with locked(home.lock("up")):
            if locks.is_held(home, "bridge") or locks.is_held(home, "gateway"):  # No `down` since.
                background.start_supervisor(home)
    except PagrError as error:
        warn(f"Nothing will restart Pagr after a crash. {error.message} {error.hint}")


def await_supervised(home: Home) -> None:
    services = Role.of(home).services

    def silent() -> list[Service]:
        return [each for each in services if not calls.status_if_running(home, each)]

    if not processes.wait_for(LoginService(home).is_running, _SUPERVISED_SECONDS / 3):
        warn("The service has not started yet. Look at `pagr status` in a moment.")
        return
    processes.wait_for(lambda: not silent(), _SUPERVISED_SECONDS, step=0.1)
    for service in silent():
        late = PagrError(f"The {service} has not started.", "`pagr doctor` may say why.")
        raise processes.last_error(home, service) or late
    done(f"running the {' and the '.join(services)}")
