"""The test message that `pagr doctor` sends through an installed hook. It asks nobody anything."""

import msgspec

from events.base import Value

# An agent's input never starts like this: the model writes only values nested further in.
PROBE_START = b'{"pagrProbe":'


class HookProbe(Value, frozen=True):
    pagr_probe: str  # A random token, which comes back.
    folder: str


class Echo(Value, frozen=True):
    token: str
    pid: int
    rated: bool  # Whether the folder is in a project, and the classifier gave a verdict there.


def encode_probe(token: str, folder: str) -> bytes:
    return msgspec.json.encode(HookProbe(token, folder))
