"""Package managers, other than those that a toolchain's table covers."""

from actors.classifier.rules.common import INSTALL, READ, RELEASE
from actors.classifier.table import Row, Subject

_CHANGES = "install|uninstall|reinstall|remove|add|update|upgrade|purge|autoremove|sync|require"

SUBJECT = Subject(
    rows=(
        Row(f"pip|pip3|pipx|pipenv|poetry|pdm|uv|conda|mamba|micromamba {_CHANGES}|lock", INSTALL),
        Row(f"uv pip|tool|python {_CHANGES}", INSTALL),
        Row("pip|pip3 list|show|freeze|check", READ, "--format=", "printed"),
        Row(f"brew|port|apt|apt-get|dnf|yum|zypper|apk|snap|flatpak {_CHANGES}|tap", INSTALL),
        Row("pacman -S|-R|-U", INSTALL),
        Row(f"gem|bundle|composer|pod|rustup|asdf|mise|dotnet|deno {_CHANGES}", INSTALL),
        Row("pod trunk push|delete", RELEASE),
    ),
)
