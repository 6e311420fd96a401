"""Building any version of Pagr, and installing it over today's libraries with no network."""

import compileall
import io
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from importlib.metadata import PathDistribution
from pathlib import Path

from tools.drivers.namespace import CHECKOUT

_COMMAND = "#!{python}\nimport sys\nfrom {module} import {function}\nsys.exit({function}())\n"


def why_unavailable(commit: str) -> str | None:
    if shutil.which("git") is None:
        return "git is not installed"
    probe = ["git", "-C", str(CHECKOUT), "cat-file", "-e", f"{commit}^{{tree}}"]
    if subprocess.run(probe, capture_output=True).returncode:
        return f"this checkout's git history lacks the release {commit}"
    return None


def build_release(commit: str, into: Path) -> Path:
    archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", "--format=zip", commit])
    with tempfile.TemporaryDirectory() as source:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(source)
        return build(Path(source), into)


def build(source: Path, into: Path) -> Path:
    """Unpack the wheel of `source`. It is compiled here, so that no installation has to be."""
    with tempfile.TemporaryDirectory() as wheels:
        command = [sys.executable, "-I", "-m", "hatchling", "build", "-t", "wheel", "-d", wheels]
        subprocess.run(command, cwd=source, check=True, capture_output=True)
        (wheel,) = Path(wheels).iterdir()
        with zipfile.ZipFile(wheel) as contents:
            contents.extractall(into)
    compileall.compile_dir(into, quiet=1)
    return into


class Environment:
    """A virtual environment with a Pagr of its own, which `python -I` finds too."""

    def __init__(self, folder: Path, built: Path) -> None:
        self.python = folder / "bin/python"
        self.pagr = folder / "bin/pagr"
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        venv.create(folder, symlinks=True)
        self.install(built)

    def install(self, built: Path) -> None:
        """As pip upgrades: the paths stay, and no file of the earlier version does."""
        shutil.rmtree(self.packages)
        shutil.copytree(built, self.packages)
        # Python reads no `.pth` file in these folders, so the checkout stays off the path.
        libraries = dict.fromkeys(sysconfig.get_path(name) for name in ("purelib", "platlib"))
        (self.packages / "libraries.pth").write_text(os.linesep.join(libraries))
        (metadata,) = built.glob("*.dist-info")
        start = PathDistribution(metadata).entry_points["pagr"]
        script = _COMMAND.format(python=self.python, module=start.module, function=start.attr)
        self.pagr.write_text(script)
        self.pagr.chmod(0o755)
