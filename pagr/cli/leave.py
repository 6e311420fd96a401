"""`pagr logout` and `pagr uninstall`."""

from typing import Annotated

import typer

from events.errors import PagrError, Refused
from events.text import one_line
from pagr.state.home import Home
from pagr.system.terminal import YesFlag, confirm, done, is_interactive, say, warn


def logout(
    purge: Annotated[
        bool, typer.Option("--purge", help="Also drop the registry and the policy.")
    ] = False,
) -> None:
    """Stop Pagr, and forget this machine's key and pairing. Projects and the log stay."""
    from pagr.cli.shutdown import report_stop, stop_services
    from pagr.services.login.service import LoginService
    from pagr.state.identity import Identity

    home = Home.locate()
    only_serves = home.served.exists() and not (home.config.exists() or purge)
    if only_serves or not home.root.is_dir():
        say("This machine is not paired.")
        return
    remote_url, was_paired = _remote_url(home), home.config.exists()
    report_stop(stop_services(home))
    home.create()
    Identity(home).forget()
    if was_paired:
        done("deleted this machine's key and pairing")
    else:
        say("This machine is not paired.")
    if purge:
        _purge(home)
        done("dropped the registry and the policy")
    say(f"The audit log {'is' if purge else 'and the registry are'} kept in {home.root}.")
    if remote_url:
        say(f"The gateway lists this machine until you revoke it at {remote_url}/devices.")
    if LoginService(home).is_installed():
        say("Pagr still starts at login. `pagr daemon uninstall` ends that.")
    say("To start again, run `pagr up` or `pagr connect URL`.")


def uninstall(
    yes: YesFlag = False,
    delete_log: Annotated[
        bool, typer.Option("--delete-log", help="Delete the audit log too, for good.")
    ] = False,
) -> None:
    """Remove Pagr's hooks, service, keys, registry and settings. The audit log stays."""
    from pagr.agents.known import specs
    from pagr.cli import hook
    from pagr.cli.leftovers import leftovers
    from pagr.cli.shutdown import report_stop, stop_services
    from pagr.services import own_files
    from pagr.services.login.service import LoginService

    home = Home.locate()
    remote_url, service = _remote_url(home), LoginService(home)
    *others, last = (spec.title for spec in specs() if spec.installation)
    agents = f"{', '.join(others)} and {last}"
    say(f"This stops Pagr, and removes its login service and its hooks from {agents}.")
    say(f"From {home.root} it deletes the keys, registry, settings, channels and diagnostics.")
    if home.exposed.exists():
        say("It also takes the dashboard off your tailnet.")
    if not own_files.log_folders(home):
        say("There is no audit log.")
    for folder in own_files.log_folders(home):
        fate = "will be deleted for good" if delete_log else "is kept. --delete-log deletes it"
        say(f"The audit log in {folder} {fate}.")
    if not (yes or is_interactive()):
        raise Refused("Nothing was removed: there is no terminal to ask in.", "Pass --yes.")
    if not (yes or confirm("Uninstall Pagr?", False, False)):
        say("Nothing was removed.")
        return
    report_stop(stop_services(home))
    if service.uninstall():
        done(f"removed {service.path}")
    hook.uninstall()  # If it fails, the state is still there for a second try.
    still_served = _leave_tailnet(home)
    own_files.delete_state(home, [name for spec in specs() for name in spec.home_files])
    if delete_log:
        own_files.delete_log(home)
    done("deleted Pagr's files" + ", but not the audit log" * bool(own_files.log_folders(home)))
    own_files.remove_if_empty(home.root)
    say("\nLeft on this machine:")
    for path, meaning in leftovers(home):
        say(f"  {one_line(str(path))}: {meaning}")
    say("An agent keeps its own record of hooks that you trusted, and of runs that Pagr started.")
    say("Any bot, topic or number that you linked stays at its service, with its messages.")
    say("Any passkey stays on the device that holds it.")
    if still_served:
        warn(still_served)
    if remote_url:
        say(f"The gateway lists this machine until you revoke it at {remote_url}/devices.")


def _leave_tailnet(home: Home) -> str | None:
    """What to tell the person if that failed, which must not keep them from leaving."""
    from pagr.cli.exposing import by_hand, stop_serving
    from pagr.state.exposure import read_exposure

    exposure = None
    try:
        if exposure := read_exposure(home):
            stop_serving(home, exposure)
    except PagrError as error:
        fix = f"To end that: {by_hand(exposure)}" if exposure else "See `tailscale serve status`."
        return f"{error.message} So Tailscale may still serve the gateway's port. {fix}"
    return None


def _remote_url(home: Home) -> str | None:
    """A file that cannot be read must not keep anyone from leaving."""
    from pagr.state.identity import Identity

    try:
        return Identity(home).config().api_url
    except PagrError:
        return None


def _purge(home: Home) -> None:
    from msgspec.structs import replace

    from events.policy import Policy
    from pagr.gateway.admin import GatewayAdmin

    home.projects.unlink(missing_ok=True)
    home.policy.unlink(missing_ok=True)
    gateway = GatewayAdmin(home)
    if not home.database.exists() or home.served.exists() or gateway.find_loss():
        return  # The stamp of a database that is lost keeps step-up on.
    # The embedded gateway would send the policy back. Only a password may end step-up, though.
    gateway.change_settings(
        lambda old: replace(old, policy=Policy(high_risk_by_text=old.policy.high_risk_by_text))
    )
