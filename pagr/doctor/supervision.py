"""Whether Pagr comes back after a crash or a login, and with what it needs."""

from pagr.agents import known
from pagr.services import locks, restarts
from pagr.services.diagnosis import Diagnoses, ok, problem, warning
from pagr.services.login.kept_variables import from_this_shell, lost_certificates
from pagr.services.login.service import LoginService
from pagr.services.machine import Machine

_INSTALL = "Run `pagr daemon install` in a shell that has the right values."


def login_service(machine: Machine) -> Diagnoses:
    home = machine.home
    service = LoginService(home)
    if locks.is_held(home, "supervisor"):
        yield ok("Pagr is restarted after a crash.")
    elif machine.bridge_status and not service.is_installed():
        yield warning(*restarts.UNSUPERVISED)
    if service.is_installed() and not service.is_running():
        fix = "Run `pagr daemon install`."
        yield warning(f"{service.path} is installed, but not running.", fix)
    for restart in restarts.noted(home):
        fix = f"{home.diagnostics / 'supervisor.log'} has more. `pagr up` clears this note."
        yield warning(restart.in_words(), fix)


def kept_variables(machine: Machine) -> Diagnoses:
    """By name only, since any value may be a secret."""
    service = LoginService(machine.home)
    if not service.is_installed():
        return
    kept = service.kept.load()
    here = from_this_shell(known.provider_variables() if machine.role.has_bridge else ())
    if lacking := ", ".join(name for name in here if name not in kept):
        yield warning(f"The login service lacks {lacking}, which this shell has.", _INSTALL)
    if changed := ", ".join(name for name in here if kept.get(name, here[name]) != here[name]):
        yield warning(f"The login service has another {changed} than this shell.", _INSTALL)
    if lost := ", ".join(lost_certificates(kept)):
        yield problem(f"The login service's {lost} leads to no file.", _INSTALL)
    if kept and not (lacking or changed or lost):
        yield ok(f"The login service has {', '.join(kept)}.")
