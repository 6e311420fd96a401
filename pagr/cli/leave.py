"""`pagr logout` and `pagr uninstall`."""

from contextlib import closing
from typing import Annotated

import typer

from events.errors import PagrError, Refused
from pagr.cli.output import YesFlag, confirm, done, is_interactive, say, warn
from pagr.home import Home


def logout(
    purge: Annotated[
        bool, typer.Option("--purge", help="Also drop the registry and the policy.")
    ] = False,
) -> None:
    """Stop Pagr, and forget this machine's key and pairing. Projects and the log stay."""
    from pagr.cli.startup import stop_services
    from pagr.identity import Identity
    from pagr.login.service import LoginService

    home = Home.locate()
    only_serves = home.served.exists() and not (home.config.exists() or purge)
    if only_serves or not home.root.is_dir():
        say("This machine is not paired.")
        return
    remote_url, was_paired = _remote_url(home), home.config.exists()
    if stop_services(home):
        done("Pagr is stopped, and whatever was waiting is denied")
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
    from pagr import own_files
    from pagr.cli import hook
    from pagr.cli.startup import stop_services
    from pagr.login.service import LoginService

    home = Home.locate()
    remote_url, service = _remote_url(home), LoginService(home)
    say("This stops Pagr, and removes its hooks from Claude Code and Codex and its login service.")
    say(f"From {home.root} it deletes the keys, registry, settings, channels and diagnostics.")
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
    stop_services(home)
    if service.uninstall():
        done(f"removed {service.path}")
    hook.uninstall()  # If it fails, the state is still there for a second try.
    own_files.delete_state(home)
    if delete_log:
        own_files.delete_log(home)
    done("deleted Pagr's files" + ", but not the audit log" * bool(own_files.log_folders(home)))
    if not own_files.remove_if_empty(home.root) and delete_log:
        warn(f"{home.root} holds files that are not Pagr's, and they are untouched.")
    if remote_url:
        say(f"The gateway lists this machine until you revoke it at {remote_url}/devices.")
    say("To remove the program too, delete its environment, or use what installed it.")


def _remote_url(home: Home) -> str | None:
    """A file that cannot be read must not keep anyone from leaving."""
    from pagr.identity import Identity

    try:
        return Identity(home).config().api_url
    except PagrError:
        return None


def _purge(home: Home) -> None:
    from msgspec.structs import replace

    from events.policy import Policy
    from pagr.gateway.local import open_store

    home.projects.unlink(missing_ok=True)
    home.policy.unlink(missing_ok=True)
    if not home.database.exists() or home.served.exists():
        return
    # The embedded gateway would send the policy back. Only a password may end step-up, though.
    with closing(open_store(home)) as store, store.transaction():
        old = store.owner.settings()
        policy = Policy(high_risk_by_text=old.policy.high_risk_by_text)
        store.owner.save_settings(replace(old, policy=policy))
