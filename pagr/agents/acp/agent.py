"""Where one ACP agent differs from the next."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pagr.agents.acp.calls import Described, ToolCall, describe
from pagr.agents.runs.process import Variables


class Launch(NamedTuple):
    arguments: Sequence[str]
    variables: Variables


@dataclass(frozen=True, kw_only=True)
class Particulars:
    title: str
    launch: Callable[[str], Launch]  # Given the folder that it starts in.
    sign_in: str = "Sign in to it on that machine."
    # What makes it ask. A session that cannot be brought to these is not used.
    mode: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    # Whether a request can overtake the `in_progress` update that has the rest of its input.
    input_comes_late: bool = False
    describe: Callable[[ToolCall], Described] = describe
    exit_code: Callable[[Any], int | None] = lambda _: None  # From a command's `rawOutput`.
