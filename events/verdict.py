"""What the classifier says about an action."""

import hashlib

from events.actions import Action, Place
from events.base import ActionType, Tier, Value
from events.facts import Fact

MAX_PREVIEW_UNITS = 1500

# Where in a preview the parts that set the tier are: start and end, in characters and in order.
Marks = tuple[tuple[int, int], ...]


class Hints(Value, frozen=True):
    touches_outside_project: bool = False
    network_access: bool = False
    destructive: bool = False
    git_push: bool = False
    package_install: bool = False
    secrets_touch: bool = False
    production_hint: bool = False


class Reason(Value, frozen=True):
    """One rule that fired. `phrase` and `part` are masked and escaped as the preview is."""

    rule: str
    tier: Tier
    phrase: str
    part: str = ""


class Verdict(Value, frozen=True):
    """`reasons` is never empty and starts with the one that set the tier."""

    tier: Tier
    action_type: ActionType
    hints: Hints
    reasons: tuple[Reason, ...]
    preview: str
    marks: Marks = ()


class Evidence(Value, frozen=True):
    """All that the classifier saw, with secrets masked. It stays in the local log.

    `exact` is false when masking or a size limit changed something that the verdict may rest on.
    """

    action: Action
    place: Place
    facts: tuple[Fact, ...]
    exact: bool


def preview_hash(preview: str) -> str:
    return hashlib.sha256(preview.encode()).hexdigest()
