"""The settings by which Claude Code would go past Pagr's hooks without a word."""

import os
from pathlib import Path
from typing import Any

from events.errors import PagrError
from pagr.agents.claude.install import CLAUDE
from pagr.agents.claude.settings_schema import invalid_values
from pagr.services.diagnosis import Diagnoses, Diagnosis, ok, problem, warning
from pagr.services.machine import Machine
from pagr.system.files import read_json

_PROJECT_FILES = ("settings.local.json", "settings.json")  # The first that has a value wins.
_GUARD_ON = "Run `pagr settings set guard-auto-mode on`"
_EVERY_MODE_ON = "Run `pagr settings set guard-every-mode on`"
_SKIPPING = ("acceptEdits", "bypassPermissions")


def user_settings(machine: Machine) -> Diagnoses:
    if not CLAUDE.is_present():
        return
    path, settings = CLAUDE.settings_path(), CLAUDE.settings().load()
    if settings.get("disableAllHooks") is True:
        yield _hooks_disabled(path)
    for invalid in invalid_values(settings):
        fix = f"Correct `{invalid.place}` in that file."
        if invalid.drops_file:
            message = f"Claude Code ignores all of {path}, Pagr's hooks included"
            yield problem(f"{message}, because of `{invalid.place}`: {invalid.cause}.", fix)
        else:
            yield warning(f"`{invalid.place}` in {path} is not valid: {invalid.cause}.", fix)


def project_settings(machine: Machine) -> Diagnoses:
    if not CLAUDE.is_present():
        return
    for root in machine.roots():
        paths = (Path(root, ".claude", name) for name in _PROJECT_FILES)
        for path in filter(os.path.isfile, paths):  # A repository can link it to a device.
            try:
                settings = read_json(path, dict[str, Any], "Correct that file.") or {}
            except PagrError as error:
                yield warning(error.message, error.hint)
                continue
            if settings.get("disableAllHooks") is True:
                yield _hooks_disabled(path)
            if "disableAllHooks" in settings:
                break


def auto_mode(machine: Machine) -> Diagnoses:
    if not CLAUDE.is_present():
        return
    mode = _default_mode()
    if mode in _SKIPPING and not machine.policy().guard_every_mode:
        yield warning(
            f"Claude Code starts in {mode} mode. That lets even Tier C through unasked.",
            f'{_EVERY_MODE_ON}, or set `permissions.defaultMode` to "default" or "auto" in'
            f" {CLAUDE.settings_path()}.",
        )
    if machine.policy().guard_auto_mode:
        yield ok("In Claude Code's auto mode, Tier C reaches your phone, and nothing else does.")
        return
    if mode == "auto":
        yield problem(
            "Claude Code starts in auto mode and the guard is off, so not even Tier C is texted.",
            f'{_GUARD_ON}, or set `permissions.defaultMode` to "default" in'
            f" {CLAUDE.settings_path()}.",
        )
    else:
        message = "The guard is off, so a session switched to auto mode does not text even Tier C."
        yield warning(message, f"{_GUARD_ON}.")


def every_mode(machine: Machine) -> Diagnoses:
    if not CLAUDE.is_present():
        return
    modes = f"Claude Code's {' and '.join(_SKIPPING)} modes"
    if machine.policy().guard_every_mode:
        yield ok(f"In {modes}, Tier C still asks, and your deny and ask rules hold.")
    else:
        message = f"What {modes} let through runs unasked, even Tier C or what your rules deny."
        yield warning(message, f"{_EVERY_MODE_ON}.")


def _default_mode() -> object:
    permissions = CLAUDE.settings().load().get("permissions")
    return permissions.get("defaultMode", "auto") if isinstance(permissions, dict) else "auto"


def _hooks_disabled(path: Path) -> Diagnosis:
    return problem(
        f"`disableAllHooks` in {path} turns off Pagr's hooks.", "Remove that key from the file."
    )
