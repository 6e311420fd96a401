"""The folders that are never a project."""

import posixpath
from dataclasses import dataclass

from events.containment import is_under
from events.facts import Facts

_SYSTEM_TREES = ("/System", "/private/etc", "/etc", "/usr", "/bin", "/sbin")


@dataclass(frozen=True)
class RefusedRoots:
    user_home: str
    pagr_home: str

    def objection(self, root: str, facts: Facts) -> str | None:
        """What rules out the real path `root`, to follow "it is". None if nothing does.

        A refused folder may itself be a symlink, as `/bin` is on Debian, so each is resolved.
        """
        exact = {
            "/": "the root of the filesystem",
            "/Library": "a system folder",
            self.user_home: "your home folder, which holds every file you own",
        }
        for folder, objection in exact.items():
            if root == facts.resolve(folder):
                return objection
        for folder in (posixpath.join(self.user_home, ".pagr"), self.pagr_home):
            if is_under(root, facts.resolve(folder)):
                return f"part of Pagr's own folder {folder}"
        for folder in _SYSTEM_TREES:
            if is_under(root, facts.resolve(folder)):
                return f"part of the system folder {folder}"
        return None
