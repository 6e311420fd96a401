"""Where Pagr keeps its state."""

import hashlib
import os
from pathlib import Path

from pagr.system.folders import make_private_folder

_MAX_SOCKET_PATH_BYTES = 100  # The kernel's field holds 104 bytes on macOS and 108 on Linux.


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.projects = root / "projects.json"
        self.policy = root / "policy.json"
        self.rules = root / "rules.toml"
        self.agents = root / "agents.toml"
        self.config = root / "config.json"
        self.secrets = root / "secrets.json"
        self.database = root / "gateway.db"
        self.stamp = root / "gateway-stamp.json"
        self.served = root / "gateway.json"
        self.exposed = root / "exposed.json"
        self.authority = root / "gateway-ca.pem"
        self.event_log = root / "log"
        self.stopped = root / "stopped"  # While it exists, the next bridge denies what it finds.
        self.keep_awake_off = root / "keep-awake-off"
        self.disk_alarm = root / "disk-alarm"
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

    def spare_lock(self, name: str) -> Path:
        return self._outside(f"{name}.lock", 32)

    def socket(self, name: str) -> Path:
        usual = self.run / f"{name}.sock"
        if len(os.fsencode(usual)) <= _MAX_SOCKET_PATH_BYTES:
            return usual
        return self._outside(f"{name}.sock", 8)

    def _outside(self, name: str, digits: int) -> Path:
        digest = hashlib.sha256(os.fsencode(self.root)).hexdigest()[:digits]
        return Path(f"/tmp/pagr-{os.getuid()}/{digest}-{name}")


def user_home() -> str:
    return os.path.realpath(os.path.expanduser("~"))
