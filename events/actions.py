"""What an agent wants to do, in terms that no longer depend on which agent it is."""

from typing import Literal

from events.base import Value

FileOp = Literal["read", "write", "edit", "delete"]


class _Action(Value, frozen=True, tag_field="kind"):
    pass


class RunCommand(_Action, frozen=True, tag="command"):
    command: str
    leaves_sandbox: bool = False


class FileAccess(Value, frozen=True, omit_defaults=True):
    path: str
    op: FileOp
    added: int | None = None  # Counts of lines, where they are known.
    removed: int | None = None


class AccessFiles(_Action, frozen=True, tag="files"):
    """Paths only: file contents never get past the agent's adapter."""

    files: tuple[FileAccess, ...]


class Fetch(_Action, frozen=True, tag="fetch"):
    """A URL to fetch, or the words of a web search."""

    target: str


class UseTool(_Action, frozen=True, tag="tool"):
    """An MCP or unknown tool. `arguments` is JSON text."""

    name: str
    arguments: str = ""


class WidenSandbox(_Action, frozen=True, tag="permission"):
    network: bool = False
    files: tuple[FileAccess, ...] = ()


class OtherAction(_Action, frozen=True, tag="other"):
    description: str


Action = RunCommand | AccessFiles | Fetch | UseTool | WidenSandbox | OtherAction


class OtherRoot(Value, frozen=True, array_like=True):
    """Another project's root, or another checkout of this one, and what is shown in its place."""

    path: str
    marker: str


class Place(Value, frozen=True):
    """Where an action would happen. All paths are absolute, and all but `cwd` are real paths."""

    root: str
    cwd: str
    home: str
    pagr_home: str
    default_branch: str | None = None
    other_roots: tuple[OtherRoot, ...] = ()  # They change what is shown, and never a tier.
    rules_file: str | None = None  # The person's rules, if they are linked to from `pagr_home`.
