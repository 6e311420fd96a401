"""Whether a folder may become a project, and under which names."""

import posixpath
import shlex
from collections.abc import Sequence

from actors.registry.catalog import Catalog
from actors.registry.repository import enclosing_repository, is_repository
from events.errors import Refused
from events.facts import Filesystem
from events.projects import MAX_ALIAS_LENGTH, MAX_ALIASES, MAX_NAME_LENGTH
from events.text import one_line, utf16_length, utf16_prefix


def admit_folder(path: str, catalog: Catalog, fs: Filesystem, allow_non_git: bool = False) -> str:
    """Run the six checks on an absolute `path`, in order, and return the root to store."""
    _require_existing(path, fs)
    root = _resolved(path, fs)
    if fs.kind(root) != "folder":
        raise Refused(f"{root} is not a directory.", "Pass the folder that holds the project.")
    if objection := catalog.refused.objection(root, fs):
        raise Refused(
            f"{root} cannot be a project: it is {objection}.",
            "Pass the folder of one checkout, as in `pagr project add ~/code/my-app`.",
        )
    if not allow_non_git:
        _require_repository(root, catalog, fs)
    if existing := catalog.registered_at(root, fs):
        raise Refused(
            f"{root} is already registered as {existing.display_name} ({existing.project_id}).",
            f"To register it afresh, first run `pagr project remove {existing.project_id}`.",
        )
    return root


def admit_name(name: str | None, root: str) -> str:
    """A chosen name is checked. The folder's own name, which is the default, is made to fit."""
    if name is None:
        name = utf16_prefix(one_line(posixpath.basename(root)).strip(), MAX_NAME_LENGTH)
    return _checked(name, "name", MAX_NAME_LENGTH)


def admit_aliases(aliases: Sequence[str]) -> tuple[str, ...]:
    """Matching ignores case, so only the first spelling of each is kept."""
    distinct: dict[str, str] = {}
    for given in aliases:
        alias = _checked(given, "alias", MAX_ALIAS_LENGTH)
        distinct.setdefault(alias.casefold(), alias)
    if len(distinct) > MAX_ALIASES:
        raise Refused(
            f"A project cannot have {len(distinct)} aliases.",
            f"Pass at most {MAX_ALIASES} with --alias.",
        )
    return tuple(distinct.values())


def _require_existing(path: str, fs: Filesystem) -> None:
    if fs.kind(path) != "missing":
        return
    parent, name = posixpath.split(path)
    if name in (fs.entries(parent) or ()):
        raise Refused(
            f"{path} leads to something that does not exist or is out of reach.",
            "Repair the symlink or the permissions, or pass the folder's real path.",
        )
    raise Refused(f"{path} does not exist.", "Check the spelling, or create the folder first.")


def _resolved(path: str, fs: Filesystem) -> str:
    root = fs.resolve(path)
    if fs.kind(root) == "missing":
        raise Refused(f"{path} cannot be resolved.", "Pass the folder's real path.")
    try:
        root.encode()
    except UnicodeEncodeError:
        raise Refused(
            f"{root} cannot be stored, because it is not valid UTF-8.", "Rename the folder."
        ) from None
    return root


def _require_repository(root: str, catalog: Catalog, fs: Filesystem) -> None:
    if is_repository(root, fs):
        return
    fix = "Run `git init` there"
    outer = enclosing_repository(root, fs)
    if outer and not catalog.refused.objection(outer, fs):
        fix = f"Register the repository around it with `pagr project add {shlex.quote(outer)}`"
    raise Refused(f"{root} is not a git repository.", f"{fix}, or pass --allow-non-git.")


def _checked(given: str, kind: str, limit: int) -> str:
    text = given.strip()
    hint = f"Pass 1 to {limit} printable characters with --{kind}."
    if not text:
        raise Refused(f"The {kind} is empty.", hint)
    if one_line(text) != text:
        raise Refused(f'The {kind} "{one_line(text, limit)}" has an unprintable character.', hint)
    if utf16_length(text) > limit:
        raise Refused(f'The {kind} "{one_line(text, 30)}" is too long.', hint)
    return text
