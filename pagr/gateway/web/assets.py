"""An address for the static files that changes when they do, so that a browser may keep them."""

import hashlib
from pathlib import Path

FOLDER = Path(__file__).with_name("static")


def _fingerprint() -> str:
    contents = b"".join(file.read_bytes() for file in sorted(FOLDER.glob("*.*")))
    return hashlib.sha256(contents).hexdigest()[:12]


PATH = f"/assets/{_fingerprint()}"
