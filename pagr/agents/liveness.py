"""Whether an agent's process is still there. No hook follows a kill."""

import os


def has_exited(pid: str) -> bool:
    """False if `pid`, which is a variable's value, names no process at all."""
    if not pid.isdecimal():
        return False
    try:
        os.kill(int(pid), 0)
    except (OSError, OverflowError, ValueError):  # Another user's process is not the agent either.
        return True
    return False
