"""What a person may ask to see of a waiting request. It is kept in memory, and never logged."""

from collections.abc import Callable
from typing import NamedTuple


class Details(NamedTuple):
    claim: str = ""  # The agent's own description of what it does.
    diff: Callable[[], str] | None = None  # It may be slow, and is called off the event loop.


NO_DETAILS = Details()
