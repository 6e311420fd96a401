"""Whether a path belongs to a project. The registry and the classifier both decide it here."""

import posixpath
from collections.abc import Iterable

from events.facts import Facts


def is_under(path: str, root: str) -> bool:
    """Both are real paths. A root is under itself."""
    return path == root or path.startswith(root.rstrip("/") + "/")


def real_path(candidate: str, base: str, facts: Facts) -> str:
    """Where `candidate` leads from `base`. `..` applies after symlinks, as in the kernel."""
    return facts.resolve(posixpath.join(base, candidate))


def deepest_root(path: str, roots: Iterable[str], facts: Facts) -> str | None:
    """The root that `path` belongs to. A relative path belongs to none."""
    if not posixpath.isabs(path):
        return None
    real = facts.resolve(path)
    return max((root for root in roots if is_under(real, root)), key=len, default=None)
