"""Reading a file that the person writes by hand."""

import stat
from collections.abc import Callable
from pathlib import Path


def read_text(path: Path, most_bytes: int, unreadable: Callable[[str], Exception]) -> str:
    """Empty if there is no such file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > most_bytes:
            raise unreadable(f"it is not a plain file of at most {most_bytes >> 20} MiB")
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        if path.is_symlink():  # Its contents are lost, not gone.
            raise unreadable("it links to a file that is missing") from None
        return ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise unreadable(f"it is not saved as UTF-8 (at line {line})") from None
    except OSError as error:
        raise unreadable(error.strerror or str(error)) from None
