"""Installing and removing packages, in any package manager that uses the usual verbs."""

from actors.classifier.judging.common import (
    BROAD_DESTRUCTION,
    INSTALL,
    NETWORK,
    READ,
    RELEASE,
    WRAPPER,
)
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject

_CHANGES = "install|uninstall|reinstall|remove|add|update|upgrade|purge|autoremove|sync|require"
_PYTHON = "pip|pip3|pipx|pipenv|poetry|pdm|uv|rye|pixi|conda|mamba|micromamba"
_SYSTEM = "brew|port|apt|apt-get|aptitude|dnf|yum|zypper|apk|snap|flatpak|winget|choco|scoop|mas"
_LANGUAGES = "gem|bundle|composer|pod|dotnet|deno|luarocks|cabal|opam|vcpkg|conan"
_VERSIONS = "rustup|asdf|mise|pyenv|rbenv|nvm|fnm|volta|sdk|corepack"
_SHIMS = "pyenv|rbenv|nodenv|goenv|jenv"

SUBJECT = Subject(
    rows=(
        Row(f"{_PYTHON} {_CHANGES}|lock|inject|create|self", INSTALL),
        Row(f"uv pip|tool|python {_CHANGES}", INSTALL),
        Row(f"{_SYSTEM} {_CHANGES}|tap|untap|link|unlink|cleanup|bundle|del|erase", INSTALL),
        Row(f"{_SYSTEM} dist-upgrade|full-upgrade|refresh", INSTALL),
        Row(f"{_SYSTEM} search|info|show|outdated", NETWORK, "", "data"),
        Row("pacman|yay|paru -S|-R|-U", INSTALL),
        Row("dpkg|rpm|nix-env -i|-r|-P|-U|-e|--install|--remove|--purge|--erase", INSTALL),
        Row(f"{_LANGUAGES}|{_VERSIONS} {_CHANGES}", INSTALL),
        Row(f"{_SHIMS} versions|version|version-name|root|prefix", READ, "--bare", "printed"),
        Row(f"{_SHIMS} which|whence", READ, "", "printed"),
        Row(f"{_SHIMS} local|global", READ, "", "none"),  # With an operand they set the version.
        Row("asdf current|which|where", READ, "", "printed"),
        Row("asdf|nvm|fnm|volta list|ls|current", READ, "", "none"),
        Row("brew list|ls|leaves", READ, "-1 --versions --formula --cask", "printed"),
        Row("corepack enable|prepare|use", INSTALL),
        Row("asdf exec", WRAPPER, "", "command"),
        Row("nix-collect-garbage -d|--delete-old", BROAD_DESTRUCTION),
        Row("choco|conan|snapcraft push|upload|release", RELEASE),
    ),
)
