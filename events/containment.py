"""Whether a path belongs to a project. The registry and the classifier both decide it here."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable

from events.facts import Facts

_IGNORED_BY_HFS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")


def folded(name: str) -> str:
    """Equal for any two names that a Mac's disk may take for the same."""
    if name.isascii():
        return name.lower()
    decomposed = unicodedata.normalize("NFD", _IGNORED_BY_HFS.sub("", name))
    return unicodedata.normalize("NFC", decomposed.casefold())


def is_under(path: str, root: str) -> bool:
    """Both are real paths. A root is under itself."""
    return path == root or path.startswith(root.rstrip("/") + "/")


def real_path(candidate: str, base: str, facts: Facts) -> str:
    """Where `candidate` leads from `base`. `..` applies after symlinks, as in the kernel."""
    return facts.resolve(posixpath.join(base, candidate))


def respelled(root: str, facts: Facts) -> str:
    """A stored root as the disk spells it today. A symlink in its place is not followed."""
    real = facts.resolve(root)
    if real == root or folded(real) != folded(root):
        return root
    folder = "/"
    for name, stored in zip(root.split("/"), real.split("/"), strict=True):
        if name != stored and name in (facts.entries(folder) or (name,)):
            return root
        folder = posixpath.join(folder, stored)
    return real


def deepest_root(path: str, roots: Iterable[str], facts: Facts) -> str | None:
    """The root that `path` belongs to. A relative path belongs to none."""
    if not posixpath.isabs(path):
        return None
    real = facts.resolve(path)
    return max((root for root in roots if is_under(real, root)), key=len, default=None)
