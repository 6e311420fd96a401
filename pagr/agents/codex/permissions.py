"""A request for a wider sandbox. Pagr grants only the parts that it could show to the person."""

from typing import Literal

from events.actions import FileAccess, WidenSandbox
from events.base import Value

_SPECIAL_FOLDERS = {"root": "/", "project_roots": ".", "tmpdir": "/tmp", "slash_tmp": "/tmp"}


class _Part(Value, frozen=True, omit_defaults=True):
    pass


class _Special(_Part, frozen=True):
    kind: Literal["root", "project_roots", "tmpdir", "slash_tmp"]
    subpath: str | None = None


class _Path(_Part, frozen=True, tag="path"):
    path: str


class _Glob(_Part, frozen=True, tag="glob_pattern"):
    pattern: str


class _SpecialPath(_Part, frozen=True, tag="special"):
    value: _Special


class _Entry(_Part, frozen=True):
    path: _Path | _Glob | _SpecialPath
    access: Literal["read", "write", "deny"]


class _Files(_Part, frozen=True):
    read: tuple[str, ...] | None = None
    write: tuple[str, ...] | None = None
    entries: tuple[_Entry, ...] | None = None
    glob_scan_max_depth: int | None = None


class _Network(_Part, frozen=True):
    enabled: bool | None = None


class Permissions(_Part, frozen=True):
    network: _Network | None = None
    file_system: _Files | None = None

    def action(self) -> WidenSandbox:
        wanted = self.file_system or _Files()
        files = [
            *(FileAccess(path, "read") for path in wanted.read or ()),
            *(FileAccess(path, "write") for path in wanted.write or ()),
            *(
                FileAccess(_path_of(entry.path), entry.access)
                for entry in wanted.entries or ()
                if entry.access != "deny"
            ),
        ]
        network = bool(self.network and self.network.enabled)
        return WidenSandbox(network, tuple(dict.fromkeys(files)))


def _path_of(path: _Path | _Glob | _SpecialPath) -> str:
    if isinstance(path, _Path):
        return path.path
    if isinstance(path, _Glob):
        return path.pattern
    folder = _SPECIAL_FOLDERS[path.value.kind]
    return f"{folder}/{path.value.subpath}" if path.value.subpath else folder
