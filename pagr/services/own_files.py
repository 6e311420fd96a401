"""Deleting Pagr's files. PAGR_HOME can be any folder, so they go by name and never by the tree."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from events.records import SEGMENT_NAME
from pagr.audit.marker import MARKER_NAME
from pagr.services.login import kept_variables
from pagr.state import diff_switch
from pagr.state.home import Home

_SERVICES = "(bridge|gateway|supervisor)"
_DIAGNOSTICS = _SERVICES + r"\.(log(\.[12])?|stderr|restart)"
_LOCKS = rf"({_SERVICES}|identity|projects|prune|rules|up)\.lock"
_LOG_FILES = rf"{SEGMENT_NAME.pattern}|\d{{12}}[\w.-]*\.torn|{re.escape(MARKER_NAME)}"


def log_folders(home: Home) -> list[Path]:
    """The log, and any that was set aside as damaged."""
    folders = [home.event_log, *_named(home.root, r"log-set-aside-\d+")]
    return [folder for folder in folders if _named(folder, _LOG_FILES)]


def lost_log_note(home: Home) -> str | None:
    if (home.diagnostics / "bridge.log").exists() and not log_folders(home):
        return f"Pagr has run here before, but there is no log in {home.event_log}."
    return None


def delete_state(home: Home, agents_files: Iterable[str] = ()) -> None:
    """`rules.toml` stays: it is the person's own writing."""
    files = (home.projects, home.policy, home.config, home.secrets, home.served, home.authority)
    names = [*(file.name for file in files), *agents_files, "runs.json", home.stamp.name]
    names += [home.exposed.name]
    names += ["asked-about-smart-approvals", diff_switch.FILE_NAME, kept_variables.FILE_NAME]
    names += [home.keep_awake_off.name, home.disk_alarm.name, f"{home.disk_alarm.name}.spare"]
    names += [home.database.name + suffix for suffix in ("", "-wal", "-shm")]
    _delete(home.root, "|".join(map(re.escape, names)))
    for service in ("bridge", "gateway"):
        home.socket(service).unlink(missing_ok=True)
        Path(f"{home.socket(service)}.knock").unlink(missing_ok=True)  # A waiting hook's.
    for service in ("bridge", "gateway", "supervisor"):
        with suppress(OSError):
            home.spare_lock(service).unlink()
    for folder, pattern in ((home.diagnostics, _DIAGNOSTICS), (home.run, _LOCKS)):
        _delete(folder, pattern)
        remove_if_empty(folder)


def delete_log(home: Home) -> None:
    home.stopped.unlink(missing_ok=True)  # It speaks of the log, and stays for as long.
    for folder in {home.event_log, *log_folders(home)}:
        _delete(folder, _LOG_FILES)
        remove_if_empty(folder)


def remove_if_empty(folder: Path) -> bool:
    """Whether it is gone."""
    with suppress(OSError):
        folder.rmdir()
    return not folder.exists()


def _delete(folder: Path, pattern: str) -> None:
    # A crash can leave the temporary twin that a file is written to first.
    for path in _named(folder, rf"{pattern}|\.({pattern})\.[a-z0-9_]{{8}}"):
        if path.is_symlink() or not path.is_dir():
            path.unlink(missing_ok=True)


def _named(folder: Path, pattern: str) -> list[Path]:
    found = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in found if re.fullmatch(pattern, path.name)]
