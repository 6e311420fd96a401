"""The steps of `pagr up` that prepare this machine."""

import os
import shlex
import shutil
import sysconfig
from contextlib import closing

from msgspec.structs import replace

from actors.registry.repository import enclosing_repository
from events.errors import PagrError, Refused
from pagr.agents.claude import install as claude
from pagr.cli.output import confirm, done, is_interactive, say, warn
from pagr.filesystem import LocalFilesystem
from pagr.gateway.local import open_store
from pagr.home import Home
from pagr.project_file import ProjectFile

_TIER_A = """\
Tier A requests (reads, tests, builds and ordinary edits in the project) are never texted.
Smart approvals allow them for you. Without smart approvals they wait, unseen while you are
away, and are denied when they expire. Tests and builds run code that the agent wrote."""


def register_repository(home: Home) -> None:
    filesystem, projects = LocalFilesystem(), ProjectFile(home)
    here = os.getcwd()
    repository = enclosing_repository(here, filesystem)
    known = projects.load().locate(here, filesystem)
    if known and len(known.root) >= len(repository or ""):
        done(f"looking after {known.project.display_name}")
    elif repository is None:
        warn("This folder is not in a git repository. Register one with `pagr project add PATH`.")
    else:
        try:
            done(f"registered {projects.add(repository).display_name}")
        except Refused as refusal:
            warn(f"This repository was not registered. {refusal.message} {refusal.hint}")


def install_hooks(home: Home, yes: bool) -> bool:
    """Whether an agent's requests will reach Pagr."""
    if not claude.is_present():
        warn("Claude Code was not found. Install it, then run `pagr up` again.")
        return False
    path = claude.settings_path()
    try:
        if claude.is_installed(home):
            done(f"Claude Code's hooks are in {path}")
        elif confirm(f"Add Pagr's hooks to {path}?", True, yes):
            claude.install(home)
            done(f"added Claude Code's hooks to {path}")
        else:
            warn("Pagr will not see Claude Code's requests until you run `pagr hook install`.")
            return False
    except PagrError as error:
        warn(f"Claude Code's hooks were not installed. {error.message} {error.hint}")
        return False
    return True


def offer_smart_approvals(home: Home, yes: bool) -> None:
    """Asks once, on the first run in a terminal, unless the person has chosen already."""
    asked = home.root / "asked-about-smart-approvals"
    with closing(open_store(home)) as store:
        settings = store.owner.settings()
        if settings.policy.smart_approvals_tier_a:
            asked.touch(0o600)
        if yes or not is_interactive() or asked.exists():
            return
        say(f"\n{_TIER_A}")
        if confirm("Turn smart approvals on?", False, yes):
            policy = replace(settings.policy, smart_approvals_tier_a=True)
            store.owner.save_settings(replace(settings, policy=policy))
        asked.touch(0o600)


def print_next_step(home: Home, hooked: bool) -> None:
    with closing(open_store(home)) as store:
        linked, policy = store.channels.linked(), store.owner.settings().policy
    say()
    program = os.path.join(sysconfig.get_path("scripts"), "pagr")
    if shutil.which("pagr") is None and os.path.exists(program):
        alias = shlex.quote(shlex.quote(program))  # Once for the alias, and once for its use.
        say(f"`pagr` is not on your PATH. Unless you have it already, add: alias pagr={alias}")
    if not policy.smart_approvals_tier_a:
        say("Tier A requests are never texted, and wait in the agent's terminal.")
        say("To have them approved for you: pagr settings set smart-approvals on")
    if not hooked:
        say("Next: no agent's requests reach Pagr yet. See the warning above.")
    elif linked:
        say(f"Next: run `claude` as usual. Its requests reach you on {', '.join(linked)}.")
    else:
        say("Next: link your phone with `pagr channel add telegram`.")
