"""`policy.json`: the bridge's copy of the settings that it enforces."""

from typing import Any

import msgspec

from events.policy import Policy
from pagr.files import read_json, write_json
from pagr.home import Home

_HINT = "Mend or delete that file, then run `pagr up`. Until then the strictest policy holds."


class PolicyFile:
    def __init__(self, home: Home) -> None:
        self._path = home.policy

    def load(self) -> Policy:
        return read_json(self._path, Policy, _HINT) or Policy()

    def save(self, policy: Policy) -> None:
        """Keys that this version does not know are kept, and so is a file with a bad value."""
        self.load()
        stored = read_json(self._path, dict[str, Any], _HINT) or {}
        wanted = stored | msgspec.to_builtins(policy)
        if wanted != stored:
            write_json(self._path, wanted)
