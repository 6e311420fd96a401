"""The steps of `pagr up` that prepare this machine."""

import os
import shlex
import shutil
import sysconfig
from contextlib import closing, suppress

from msgspec.structs import replace

from actors.registry.repository import enclosing_repository
from events.errors import PagrError, Refused
from pagr import control
from pagr.agents.claude.install import CLAUDE
from pagr.agents.installation import Installation
from pagr.agents.known import NONE_FOUND, present_agents
from pagr.cli.hook import offer_hooks
from pagr.cli.output import confirm, done, is_interactive, say, warn
from pagr.filesystem import LocalFilesystem
from pagr.gateway.local import open_store
from pagr.gateway.setting_names import LOOPBACK_LINKS, SANDBOX_CAUTION
from pagr.gateway.settings import Settings
from pagr.home import Home
from pagr.policy_file import PolicyFile
from pagr.project_file import ProjectFile
from pagr.role import Role

_TIER_A = """\
Tier A requests (reads, tests, builds and ordinary edits in the project) are never texted.
Smart approvals allow them for you. Without smart approvals they wait in the terminal and
the dashboard, and are denied when they expire. Tests and builds run code that the agent wrote."""
_GUARDED = """\
In auto mode, Claude Code's default, only Tier C (production, secrets, destruction) reaches your
phone, and only while Pagr runs. Claude Code decides the rest itself."""
_UNGUARDED = """\
In auto mode, Claude Code's default, nothing reaches your phone unless a rule of yours asks, because
the guard is off. To be asked about Tier C: pagr settings set guard-auto-mode on"""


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


def install_hooks(home: Home, yes: bool) -> list[Installation]:
    """The agents whose hooks are in place."""
    present, hooked = present_agents(), []
    if not present:
        warn(f"{NONE_FOUND} Install one, then run `pagr up` again.")
    for agent in present:
        try:
            if offer_hooks(agent, home, yes):
                hooked.append(agent)
        except PagrError as error:
            warn(f"{agent.title}'s hooks were not installed. {error.message} {error.hint}")
    return hooked


def offer_smart_approvals(home: Home, yes: bool) -> None:
    """Asks once, on the first run in a terminal, unless the person has chosen already."""
    if Role.of(home).remote_url:
        return
    asked = home.root / "asked-about-smart-approvals"
    with closing(open_store(home)) as store:
        settings = store.owner.settings()
        if settings.policy.smart_approvals_tier_a:
            asked.touch(0o600)
        if yes or not is_interactive() or asked.exists():
            return
        say(f"\n{_TIER_A}\n{SANDBOX_CAUTION}")
        if confirm("Turn smart approvals on?", False, yes):
            policy = replace(settings.policy, smart_approvals_tier_a=True)
            store.owner.save_settings(replace(settings, policy=policy))
        asked.touch(0o600)


def print_next_step(home: Home, hooked: list[Installation]) -> None:
    remote_url = Role.of(home).remote_url
    if remote_url:
        linked, settings = [], Settings(public_url=remote_url)
        with suppress(PagrError):  # The bridge has reported it.
            settings = replace(settings, policy=PolicyFile(home).load())
    else:
        with closing(open_store(home)) as store:
            linked, settings = store.channels.linked(), store.owner.settings()
    policy = settings.policy
    say()
    program = os.path.join(sysconfig.get_path("scripts"), "pagr")
    if shutil.which("pagr") is None and os.path.exists(program):
        say(f"`pagr` is not on your PATH. To add it: ln -s {shlex.quote(program)} ~/.local/bin/")
    if CLAUDE in hooked:
        say(_GUARDED if policy.guard_auto_mode else _UNGUARDED)
    if not policy.smart_approvals_tier_a:
        say("Tier A requests are never texted, and wait in the terminal and the dashboard.")
        place = ", on the gateway's machine" if remote_url else ""
        say(f"To have them approved for you{place}: pagr settings set smart-approvals on")
        say(SANDBOX_CAUTION)
    say("If a request does not reach you, `pagr doctor` finds where it stops.")
    if settings.has_unreachable_links:
        warn(LOOPBACK_LINKS)
    dashboard = remote_url or control.call(home, "gateway", "dashboard.link")["localUrl"]
    say(f"\nDashboard: {dashboard}")
    if not hooked:
        say("Next: no agent's requests reach Pagr yet. `pagr doctor` says why.")
    elif linked or remote_url:
        programs = " or ".join(f"`{agent.name}`" for agent in hooked)
        way = f"on {', '.join(linked)}" if linked else "through that gateway"
        say(f"Next: run {programs} as usual. Its requests reach you {way}.")
    else:
        say("Next: open the dashboard, or link your phone with `pagr channel add telegram`.")
