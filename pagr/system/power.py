"""Holding off sleep, and whether the machine is on mains power.

The program that holds it off runs `cat` on a pipe of ours. The kernel closes that however we die.
"""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import trio

from events.text import one_line

_SUPPLIES = Path("/sys/class/power_supply")
_PATIENCE_SECONDS = 10
_EXIT_SECONDS = 2


class Way(NamedTuple):
    command: tuple[str, ...]
    is_partial: bool = False  # It holds off only the sleep that idleness brings.


class CannotHold(Exception):
    pass


def ways(platform: str = sys.platform) -> list[Way]:
    """The best first. None touches the lid, since a laptop that is awake in a bag overheats."""
    if platform == "darwin":
        return [Way(("caffeinate", "-i", "cat"))]
    rest = ("--who=Pagr", "--why=An agent is at work, or you are away", "--mode=block", "cat")
    return [
        Way(("systemd-inhibit", "--what=idle:sleep", *rest)),
        Way(("systemd-inhibit", "--what=idle", *rest), is_partial=True),  # For a remote session.
    ]


async def hold(on_held: Callable[[Way], None], platform: str = sys.platform) -> None:
    """Holds until it is cancelled. Raises CannotHold once every way has failed or ended."""
    for way in ways(platform):
        try:
            cause = await _hold_by(way, on_held)
        except OSError as error:
            is_missing = isinstance(error, FileNotFoundError)
            cause = "is not on the PATH" if is_missing else f"cannot be run ({error.strerror})"
    raise CannotHold(f"{way.command[0]} {cause}")


async def try_holding(platform: str = sys.platform) -> Way:
    """Holds for an instant. Raises CannotHold."""
    held: list[Way] = []
    with trio.CancelScope() as scope:

        def let_go(way: Way) -> None:
            held.append(way)
            scope.cancel()

        await hold(let_go, platform)
    return held[0]


async def _hold_by(way: Way, on_held: Callable[[Way], None]) -> str:
    """Returns why it does not hold, or holds no longer."""
    pipe = subprocess.PIPE
    process = await trio.lowlevel.open_process(
        way.command, stdin=pipe, stdout=pipe, stderr=pipe, cwd="/", start_new_session=True
    )
    stdin, stdout, stderr = process.stdin, process.stdout, process.stderr
    if not (stdin and stdout and stderr):
        raise RuntimeError("a process lacks the pipes that it was given")
    try:
        with trio.move_on_after(_PATIENCE_SECONDS) as patience:
            with suppress(trio.BrokenResourceError):
                await stdin.send_all(b"\n")
            if not await stdout.receive_some():  # `cat` echoes it, and runs only under the hold.
                said = (await stderr.receive_some(1000)).decode(errors="replace")
                return f"refused ({one_line(said.strip(), 200) or 'it gave no reason'})"
        if patience.cancelled_caught:
            return "did not answer"
        on_held(way)
        await process.wait()
        return "was ended"
    finally:
        with trio.CancelScope(shield=True):
            for stream in (stdin, stdout, stderr):
                await stream.aclose()
            with trio.move_on_after(_EXIT_SECONDS):
                await process.wait()
            process.kill()


async def is_on_mains(platform: str = sys.platform, supplies: Path = _SUPPLIES) -> bool:
    """False if that cannot be told: a battery must not be run flat on a guess."""
    with trio.move_on_after(_PATIENCE_SECONDS), suppress(OSError):
        if platform != "darwin":  # A battery's driver can take seconds to answer.
            return await trio.to_thread.run_sync(_has_mains, supplies, abandon_on_cancel=True)
        report = await trio.run_process(
            ["pmset", "-g", "batt"], capture_stdout=True, stderr=subprocess.DEVNULL, check=False
        )
        return b"'AC Power'" in report.stdout
    return False


def _has_mains(supplies: Path) -> bool:
    """A machine with no battery is on mains. One with the scope `Device` is a mouse's, or such."""
    own = [supply for supply in supplies.glob("*") if _read(supply / "scope") != "Device"]
    batteries = [supply for supply in own if _read(supply / "type") in ("Battery", "UPS")]
    if chargers := [supply for supply in own if supply not in batteries]:
        return not batteries or any(_read(one / "online") in ("1", "2") for one in chargers)
    return all(_read(one / "status") in ("Charging", "Full", "Not charging") for one in batteries)


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(errors="replace").strip()
    return ""
