"""A thread's settings, and plain words for how it will work once its plan is approved."""

from typing import Any

from events.base import Value

_ON_REQUEST = {
    "readOnly": "it will ask before each edit",
    "workspaceWrite": "it will edit the project without asking, and ask to leave its sandbox",
    "dangerFullAccess": "it will edit and run commands without asking, with no sandbox",
}
_NEVER = {
    "readOnly": "it will never ask, and its sandbox allows no edits",
    "workspaceWrite": "it will edit the project and run commands without asking, in its sandbox",
    "dangerFullAccess": _ON_REQUEST["dangerFullAccess"],
}
_UNKNOWN = "it will keep this session's own permissions, and may edit without asking"


class _Sandbox(Value, frozen=True):
    type: str = ""


class _Collaboration(Value, frozen=True):
    mode: str = ""


class ThreadSettings(Value, frozen=True):
    """From the reply to `thread/resume`."""

    cwd: str
    model: str
    reasoning_effort: str | None = None
    approval_policy: Any = None  # A name, or a table of what may be asked.
    approvals_reviewer: str = "user"
    sandbox: _Sandbox = _Sandbox()
    collaboration_mode: _Collaboration | None = None

    @property
    def is_planning(self) -> bool:
        return self.collaboration_mode is not None and self.collaboration_mode.mode == "plan"

    @property
    def way_of_working(self) -> str:
        """Leaving Plan mode changes neither the policy nor the sandbox."""
        if self.approval_policy == "never":
            return _NEVER.get(self.sandbox.type, _UNKNOWN)
        if self.approvals_reviewer != "user":
            return "its automatic review will decide, so it may edit without asking you"
        if self.approval_policy == "untrusted":
            return "it will ask before edits and most commands"
        if self.approval_policy == "on-request":
            return _ON_REQUEST.get(self.sandbox.type, _UNKNOWN)
        return _UNKNOWN
