"""Regular expressions that wait for their first use. Compiling them all would slow every start."""

import re
from typing import Any, cast


def lazily(source: str, flags: int = 0) -> re.Pattern[str]:
    """Use its methods: the functions of `re` do not take it for a pattern."""
    return cast(re.Pattern[str], Uncompiled(source, flags))


class Uncompiled:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern = source
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found
