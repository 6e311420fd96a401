"""Choosing the approvals that an auditor asked about."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from events.stored import Run
from pagr.audit.story import Story

_CANDIDATES_KEPT = 4


@dataclass(frozen=True)
class Selection:
    """Every condition must hold. An empty collection is no condition."""

    since_ms: int | None = None
    until_ms: int | None = None
    projects: Collection[str] = ()
    tiers: Collection[str] = ()
    outcomes: Collection[str] = ()

    def holds(self, story: Story) -> bool:
        request = story.request
        return (
            (self.since_ms is None or request.asked_ms >= self.since_ms)
            and (self.until_ms is None or request.asked_ms < self.until_ms)
            and (not self.tiers or request.tier in self.tiers)
            and (not self.outcomes or story.result[0] in self.outcomes)
            and (not self.projects or any(_names(name, story) for name in self.projects))
        )

    def among(self, stories: Iterable[Story]) -> Iterable[Story]:
        return stories if self == Selection() else filter(self.holds, stories)

    def holds_turn(self, run: Run) -> bool:
        """A run has no tier or outcome, so asking for one leaves it out."""
        names = run.start.project.casefold(), run.start.project_id
        return (
            not (self.tiers or self.outcomes)
            and (self.since_ms is None or run.updated_ms >= self.since_ms)
            and (self.until_ms is None or run.updated_ms < self.until_ms)
            and (not self.projects or any(name.casefold() in names for name in self.projects))
        )


def starting_with(stories: Iterable[Story], start: str) -> list[Story]:
    """The first few whose id starts so. It reads them all, so that the whole log is checked."""
    prefix = "apr_" + start.lower().removeprefix("apr_")
    found: list[Story] = []
    for story in stories:
        if len(found) < _CANDIDATES_KEPT and story.request.approval_id.startswith(prefix):
            found.append(story)
    return found


def _names(name: str, story: Story) -> bool:
    return name.casefold() in (story.request.project.casefold(), story.request.project_id)
