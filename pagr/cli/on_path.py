"""The line that puts `pagr` on the PATH, in the person's own shell."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

_FOLDER = "~/.local/bin"


def program() -> Path:
    return Path(sysconfig.get_path("scripts"), "pagr")


def own_link() -> Path | None:
    """The link that the README makes, if it leads to this installation."""
    link = Path(_FOLDER, "pagr").expanduser()
    return link if link != program() and link.resolve() == program().resolve() else None


def line_to_add(platform: str = sys.platform) -> str | None:
    """For this shell and later ones. None if there is nothing to do."""
    if shutil.which("pagr") or not program().exists():
        return None
    folder, steps = Path(_FOLDER).expanduser(), []
    if not (own_link() or program().parent == folder):
        steps += [f"mkdir -p {_FOLDER}", f"ln -sf {shlex.quote(str(program()))} {_FOLDER}/"]
    if folder not in map(Path, os.get_exec_path()):
        steps += _extending_path(os.path.basename(os.environ.get("SHELL", "")), platform)
    return " && ".join(steps) or None


def _extending_path(shell: str, platform: str) -> list[str]:
    if shell == "fish":
        return [f"fish_add_path {_FOLDER}"]
    line = 'export PATH="$HOME/.local/bin:$PATH"'
    if shell in ("csh", "tcsh"):
        line = f"set path = ({_FOLDER} $path)"
    # The file's last line may have no end.
    return [f"printf '\\n%s\\n' '{line}' >> {_startup_file(shell, platform)}", line]


def _startup_file(shell: str, platform: str) -> str:
    if shell == "zsh":
        folder = os.environ.get("ZDOTDIR")
        return f"{shlex.quote(folder) if folder else '~'}/.zshrc"
    if shell in ("csh", "tcsh"):
        return _first_there("~/.tcshrc", "~/.cshrc")
    if shell == "bash" and platform == "darwin":  # Each of its terminals is a login shell.
        return _first_there("~/.bash_profile", "~/.bash_login", "~/.profile")
    return "~/.bashrc" if shell == "bash" else "~/.profile"


def _first_there(*names: str) -> str:
    """The shell reads only that one, so making an earlier one would hide it."""
    return next((name for name in names if Path(name).expanduser().exists()), names[-1])
