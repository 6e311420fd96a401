"""`pagr ask`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from events.errors import BadUsage, PagrError, Refused
from pagr.state.home import Home
from pagr.system.terminal import JsonFlag, done, print_json, warn


def ask(
    command: Annotated[list[str], typer.Argument(help="The command, after `--`.")],
    project: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A folder of the project. Default: the current one."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Ask for approval of a command, and run nothing. Exits 0 only if it is allowed."""
    import json

    from pagr.hook.pagr_hook import exchange

    line = command[0] if len(command) == 1 else shlex.join(command)
    if not line.strip():
        raise BadUsage("There is no command to ask about.", "For example: pagr ask -- make deploy")
    home, folder = Home.locate(), os.path.realpath(project or ".")
    payload = json.dumps({"command": line, "projectDir": folder, "cwd": os.getcwd()}).encode()
    printed: list[bytes] = []
    exchange(str(home.socket("bridge")), "script", payload, printed.append, _say_waiting)
    if not any(printed):
        raise _why_not_taken(home, folder)
    answer = json.loads(printed[0])["hookSpecificOutput"]["decision"]
    if as_json:
        print_json({"decision": answer["behavior"], "message": answer.get("message")})
    if answer["behavior"] != "allow":
        raise PagrError(answer["message"], "Do not run the command. `pagr replay` has the record.")
    done("Allowed. Pagr itself runs nothing.", err=True)


def _say_waiting(seconds: float) -> None:
    warn(f"Waiting up to {seconds:.0f} s for an answer. `pagr status` shows the request.")


def _why_not_taken(home: Home, folder: str) -> PagrError:
    from pagr.services import calls
    from pagr.services.link_trouble import link_trouble
    from pagr.state.project_file import ProjectFile
    from pagr.state.role import Role
    from pagr.system.filesystem import LocalFilesystem

    bridge = calls.BRIDGE_STATUS(home)  # Raises if it is not running.
    if bridge.disowned:
        return link_trouble(Role.of(home), bridge.link_problem)
    if ProjectFile(home).load().locate(folder, LocalFilesystem()) is None:
        return Refused(
            f"{folder} is not in a registered project.", "Register it with `pagr project add`."
        )
    return PagrError("The bridge did not take the request.", "`pagr doctor` may say why.")
