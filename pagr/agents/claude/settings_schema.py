"""The values that Claude Code refuses in its hook settings, as tried on version 2.1.358."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct, field

from pagr.agents.hook_settings import Json

# A bad hook under one of these takes the whole file with it.
_GATING_EVENTS = ("PreToolUse", "PermissionRequest")


class Invalid(NamedTuple):
    place: str
    cause: str
    drops_file: bool


class _Hook(Struct, tag_field="type", kw_only=True, rename="camel"):
    timeout: Annotated[float, Meta(gt=0)] = 600
    status_message: str = ""
    once: bool = False
    condition: str = field(name="if", default="")


class _Command(_Hook, tag="command"):
    command: str
    args: tuple[str, ...] = ()
    shell: str = ""
    in_background: bool = field(name="async", default=False)


class _Http(_Hook, tag="http"):
    url: str


class _Prompt(_Hook, tag="prompt"):
    prompt: str


class _Agent(_Prompt, tag="agent"):
    pass


class _McpTool(_Hook, tag="mcp_tool"):
    server: str
    tool: str


class _Group(Struct):
    hooks: list[_Command | _Http | _Prompt | _Agent | _McpTool]
    matcher: str = ""


def invalid_values(settings: Json) -> Iterator[Invalid]:
    """The first in each group. `settings` has the shape that `HookSettings` insists on."""
    if not isinstance(settings.get("disableAllHooks", False), bool):
        yield Invalid("disableAllHooks", "expected `bool`", drops_file=True)
    for event, groups in settings.get("hooks", {}).items():
        for position, group in enumerate(groups):
            try:
                msgspec.convert(group, _Group)
            except (msgspec.ValidationError, UnicodeError) as error:
                cause, _, inner = str(error).partition(" - at `$")
                place = f"hooks.{event}[{position}]{inner.rstrip('`')}"
                yield Invalid(place, cause[0].lower() + cause[1:], event in _GATING_EVENTS)
