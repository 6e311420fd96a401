"""`policy.json`: the bridge's copy of the settings that it enforces."""

from typing import Any

import msgspec

from events.policy import Policy
from pagr.state.home import Home
from pagr.system.files import read_json, write_json

_HINT = "Mend or delete that file, then run `pagr up`. Until then the strictest policy holds."

# Earlier releases wrote the file as soon as they had a gateway. So a home without one is new,
# and a file without `guardEveryMode` is from before that setting, which then stays off.
NEW_HOME_POLICY = Policy(guard_every_mode=True)


class PolicyFile:
    def __init__(self, home: Home) -> None:
        self._path = home.policy

    def load(self) -> Policy:
        return read_json(self._path, Policy, _HINT) or NEW_HOME_POLICY

    def save(self, policy: Policy) -> None:
        """Keys that this version does not know are kept, and so is a file with a bad value."""
        stored = self._stored()
        wanted = stored | msgspec.to_builtins(policy)
        if wanted != stored:
            write_json(self._path, wanted)

    def supply_guard_every_mode(self, is_on: bool) -> None:
        """Where the file does not say. Its default differs by home, so silence must not flip it."""
        stored = self._stored()
        if "guardEveryMode" not in stored and self.load().guard_every_mode != is_on:
            write_json(self._path, stored | {"guardEveryMode": is_on})

    def _stored(self) -> dict[str, Any]:
        self.load()  # Raises for a bad value.
        return read_json(self._path, dict[str, Any], _HINT) or {}
