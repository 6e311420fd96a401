"""Where Pagr keeps its state."""

import hashlib
import os
from pathlib import Path

from events.errors import PagrError

_MAX_SOCKET_PATH_BYTES = 100  # The kernel's field holds 104 bytes on macOS and 108 on Linux.


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.projects = root / "projects.json"
        self.policy = root / "policy.json"
        self.config = root / "config.json"
        self.secrets = root / "secrets.json"
        self.database = root / "gateway.db"
        self.served = root / "gateway.json"
        self.authority = root / "gateway-ca.pem"
        self.event_log = root / "log"
        self.diagnostics = root / "diagnostics"
        self.run = root / "run"

    @classmethod
    def locate(cls) -> "Home":
        chosen = os.environ.get("PAGR_HOME") or "~/.pagr"
        return cls(Path(os.path.realpath(os.path.expanduser(chosen))))

    def create(self) -> None:
        for folder in (self.root, self.run):
            make_private_folder(folder)

    def lock(self, name: str) -> Path:
        return self.run / f"{name}.lock"

    def socket(self, name: str) -> Path:
        usual = self.run / f"{name}.sock"
        if len(os.fsencode(usual)) <= _MAX_SOCKET_PATH_BYTES:
            return usual
        digest = hashlib.sha256(os.fsencode(self.root)).hexdigest()[:8]
        return Path(f"/tmp/pagr-{os.getuid()}/{digest}-{name}.sock")


def user_home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise PagrError(
            f"{folder} belongs to another user.",
            "Remove it, or set PAGR_HOME to a short path of your own.",
        )
    folder.chmod(0o700)
