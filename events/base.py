"""The base of every value that is encoded, and the words that they share."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class Value(Struct, frozen=True, rename="camel", gc=False):
    """Frozen data whose JSON keys are camelCase. It cannot hold itself, so it is not tracked."""


Tier = Literal["A", "B", "C"]
Provider = Annotated[str, Meta(pattern=r"\A[a-z]{1,20}\Z")]  # An agent's name, such as "claude".
Agent = Provider  # One that Pagr can start.
ActionType = Literal["command_execution", "file_change", "permission", "tool_use", "other"]
Decision = Literal["allow", "deny"]
Outcome = Literal["allowed", "denied", "timed_out", "canceled"]
# "started" is a command that went on in the background, so its end is not known.
RunResult = Literal["succeeded", "failed", "interrupted", "started"]
RemoteRoute = Literal["text", "dashboard", "step_up"]
DecidedBy = Literal["smart", "rule", "terminal", "timeout", "fault"] | RemoteRoute

ApprovalId = Annotated[str, Meta(pattern=r"\Aapr_[0-9a-f]{32}\Z")]
CommandId = Annotated[str, Meta(pattern=r"\Acmd_[0-9a-f]{32}\Z")]
DeviceId = Annotated[str, Meta(pattern=r"\Adev_[0-9a-f]{32}\Z")]
ProjectId = Annotated[str, Meta(pattern=r"\Aproj_[0-9a-f]{32}\Z")]
SessionId = Annotated[str, Meta(pattern=r"\Ases_[0-9a-f]{32}\Z")]
UserId = Annotated[str, Meta(pattern=r"\Ausr_[0-9a-f]{32}\Z")]
Sha256 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Receipt(Value, frozen=True, omit_defaults=True):
    """How an allowed action ended: its status, and never its output."""

    result: RunResult
    exit_code: Annotated[int, Meta(ge=-(1 << 31), lt=1 << 32)] | None = None

    def in_words(self) -> str:
        code = f" with exit code {self.exit_code}" if self.exit_code else ""
        return {
            "succeeded": "ran and succeeded",
            "failed": f"ran and failed{code}",
            "interrupted": "began, and was interrupted",
            "started": "was started in the background",
        }[self.result]
