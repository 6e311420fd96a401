"""Making a private folder, and telling whether a name still leads to the same file."""

import os
from pathlib import Path

from events.errors import PagrError


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise PagrError(
            f"{folder} belongs to another user.",
            "Remove it, or set PAGR_HOME to a short path of your own.",
        )
    folder.chmod(0o700)


def is_at(file: int | os.stat_result, path: Path) -> bool:
    """Whether an open file still has that name."""
    try:
        return os.path.samestat(os.fstat(file) if isinstance(file, int) else file, path.stat())
    except (FileNotFoundError, NotADirectoryError):
        return False
