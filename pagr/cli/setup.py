"""The steps of `pagr up` that prepare this machine."""

import os
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from actors.registry.catalog import Catalog
from actors.registry.repository import enclosing_repository
from events.errors import PagrError, Refused
from events.projects import Project
from pagr.agents.installation import Installation
from pagr.agents.known import none_found, present_agents, specs
from pagr.cli import on_path
from pagr.cli.first_run import offer_smart_approvals as offer_smart_approvals  # A released name.
from pagr.cli.hook import offer_hooks
from pagr.gateway.admin import GatewayAdmin
from pagr.gateway.channels import known as known_channels
from pagr.gateway.setting_names import LOOPBACK_LINKS, SANDBOX_CAUTION
from pagr.gateway.settings import Settings
from pagr.services import calls
from pagr.state.exposure import read_exposure
from pagr.state.home import Home
from pagr.state.policy_file import PolicyFile
from pagr.state.project_file import ProjectFile
from pagr.state.role import Role
from pagr.system.filesystem import LocalFilesystem
from pagr.system.terminal import done, say, warn


class ProjectsBefore(NamedTuple):
    """The registry before the gateway could speak."""

    catalog: Catalog
    known_here: Project | None


def register_repository(home: Home) -> ProjectsBefore:
    filesystem, projects = LocalFilesystem(), ProjectFile(home)
    here = os.getcwd()
    repository = enclosing_repository(here, filesystem)
    catalog = projects.load()
    known = catalog.locate(here, filesystem)
    if known and len(known.root) >= len(repository or ""):
        return ProjectsBefore(catalog, known.project)
    if repository is None:
        warn("This folder is not in a git repository. Register one with `pagr project add PATH`.")
    else:
        try:
            done(f"registered {projects.add(repository).display_name}")
        except Refused as refusal:
            warn(f"This repository was not registered. {refusal.message} {refusal.hint}")
    return ProjectsBefore(catalog, None)


def confirm_repository(home: Home, before: ProjectsBefore) -> None:
    """A removal that waited at the gateway is older than this command, which therefore wins."""
    projects, here = ProjectFile(home), before.known_here
    remaining = projects.load().document()
    for entry in before.catalog.entries():
        project, name = entry.project, entry.project.display_name
        if project.project_id in remaining:
            if project == here:
                done(f"looking after {name}")
            continue
        if project != here:
            warn(f"{name} was removed in the dashboard, and that has now taken effect.")
        else:
            non_git = before.catalog.document()[project.project_id].get("allowNonGit", False)
            projects.add(entry.root, name, project.aliases, non_git)
            calls.REFRESH_PROJECTS(home)
            done(f"registered {name} again, after it was removed in the dashboard")


def install_hooks(home: Home, yes: bool) -> list[Installation]:
    """The agents whose hooks are in place."""
    present, hooked = present_agents(), []
    if not present:
        warn(f"{none_found()} Install one, then run `pagr up` again.")
    for agent in present:
        try:
            if offer_hooks(agent, home, yes):
                hooked.append(agent)
        except PagrError as error:
            warn(f"{agent.title}'s hooks were not installed. {error.message} {error.hint}")
    return hooked


def print_next_step(home: Home, hooked: list[Installation]) -> None:
    remote_url = Role.of(home).remote_url
    if remote_url:
        linked, settings = [], Settings(public_url=remote_url)
        with suppress(PagrError):  # The bridge has reported it.
            settings = replace(settings, policy=PolicyFile(home).load())
    else:
        gateway = GatewayAdmin(home)
        settings = gateway.settings()
        linked = [channel.kind for channel in gateway.channels() if channel.linked]
    policy = settings.policy
    say()
    if line := on_path.line_to_add():
        say(f"`pagr` is not on your PATH. To add it, in this shell and later ones:\n\n  {line}\n")
    for spec in specs():
        if any(agent.name == spec.name for agent in hooked) and (advice := spec.after_up(policy)):
            say(advice)
    if not policy.smart_approvals_tier_a:
        say("Tier A requests are never texted, and wait in the terminal and the dashboard.")
        place = ", on the gateway's machine" if remote_url else ""
        say(f"To have them approved for you{place}: pagr settings set smart-approvals on")
        say(SANDBOX_CAUTION)
    say("If a request does not reach you, `pagr doctor` finds where it stops.")
    if settings.has_unreachable_links:
        warn(LOOPBACK_LINKS)
    if not remote_url:
        _warn_if_the_gateway_moved(home)
    dashboard = remote_url or calls.NEW_SIGN_IN_LINKS(home).local_url
    say(f"\nDashboard: {dashboard}")
    if not hooked:
        say("No agent's requests reach Pagr yet. `pagr doctor` says why.")
    if not (linked or remote_url):
        kind = known_channels.specs()[0].kind
        say(f"Next: open the dashboard, or link your phone with `pagr channel add {kind}`.")
    elif hooked:
        programs = " or ".join(f"`{agent.name}`" for agent in hooked)
        way = f"on {', '.join(linked)}" if linked else "through that gateway"
        say(f"Next: run {programs} as usual. What Pagr is asked reaches you {way}.")


def _warn_if_the_gateway_moved(home: Home) -> None:
    with suppress(PagrError):  # The doctor reports it.
        exposure = read_exposure(home)
        if exposure and exposure.target != calls.GATEWAY_STATUS(home).url:
            warn(f"The gateway has left the port that {exposure.url} led to. Run `pagr expose`.")
