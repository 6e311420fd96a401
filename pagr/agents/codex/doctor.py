"""Whether Codex would run Pagr's hooks, in Codex's own words."""

import trio

from pagr.agents.codex.install import CODEX, HOW_TO_TRUST
from pagr.agents.codex.trust import CannotTell, Listing, list_hooks
from pagr.agents.hook_settings import is_ours
from pagr.services.diagnosis import Diagnoses, Diagnosis, ok, problem, unknown
from pagr.services.machine import Machine

_LOSS = "Pagr misses `codex exec` and runs with -c or -p"
_TRUSTED = ok("Codex loads and trusts Pagr's hooks.")


def trust(machine: Machine) -> Diagnoses:
    if not CODEX.settings().our_entries("PermissionRequest"):
        return
    folders = ["/", *machine.roots()]  # The first has the user's own settings and no project's.
    try:
        listings = trio.run(list_hooks, CODEX.folder(), folders)
    except CannotTell as cause:
        fix = "Put a working `codex` on PATH, or leave one running, and run `pagr doctor` again."
        yield unknown(f"whether Codex trusts Pagr's hooks: {cause}.", fix)
        return
    for listing in listings:
        finding = _judge(listing)
        yield finding
        if listing.cwd == "/" and finding != _TRUSTED:
            return  # Each project would say the same.


def _judge(listing: Listing) -> Diagnosis:
    ours = [hook for hook in listing.hooks if is_ours({"command": hook.command})]
    where = "" if listing.cwd == "/" else f" in {listing.cwd}"
    if not any(hook.event_name == "permissionRequest" for hook in ours):
        message = f"Codex does not load Pagr's hooks{where}"
        if listing.complaints:
            return problem(f"{message}: {'; '.join(listing.complaints)}.", "Correct that file.")
        config = f"{listing.cwd}/.codex" if where else CODEX.folder()
        return problem(f"{message}.", f"Take `hooks = false` out of {config}/config.toml.")
    if untrusted := [hook for hook in ours if not hook.is_trusted]:
        changed = any(hook.trust_status == "modified" for hook in untrusted)
        state = "changed after you trusted them" if changed else "are not trusted yet"
        return problem(f"Pagr's hooks {state}, so Codex skips them and {_LOSS}.", HOW_TO_TRUST)
    if not all(hook.enabled for hook in ours):
        fix = f"Take `enabled = false` out of `hooks.state` in {CODEX.folder()}/config.toml."
        return problem(f"Some of Pagr's hooks are switched off in Codex{where}.", fix)
    return _TRUSTED
