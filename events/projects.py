"""A project as the gateway may know it: no path."""

from typing import Annotated

from msgspec import Meta

from events.base import ProjectId, Value

MAX_NAME_LENGTH = 80
MAX_ALIASES = 10
MAX_ALIAS_LENGTH = 40


class RepoHint(Value, frozen=True, omit_defaults=True):
    host: str | None = None
    name: str | None = None
    default_branch: str | None = None


class Project(Value, frozen=True, omit_defaults=True):
    project_id: ProjectId
    display_name: Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
    aliases: Annotated[
        tuple[Annotated[str, Meta(min_length=1, max_length=MAX_ALIAS_LENGTH)], ...],
        Meta(max_length=MAX_ALIASES),
    ] = ()
    repo_hint: RepoHint | None = None
