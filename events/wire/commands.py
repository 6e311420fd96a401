"""Signed commands, from gateway to bridge. Unknown keys fail validation, so none can carry a path.

Our own fields are unset rather than defaulted: a signature covers the body with its defaults
filled in, and a signer that does not know these fields must still verify.
"""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import replace

from events.base import (
    Agent,
    ApprovalId,
    CommandId,
    Decision,
    DeviceId,
    ProjectId,
    RemoteRoute,
    SessionId,
    Sha256,
    UserId,
    Value,
)
from events.inquiries import Selections
from events.moments import from_iso
from events.options import OptionId
from events.policy import Policy, TimeoutSeconds
from events.standing import RuleId

MAX_INSTRUCTION_LENGTH = 8000

Instruction = Annotated[str, Meta(min_length=1, max_length=MAX_INSTRUCTION_LENGTH)]


class _Strict(Value, frozen=True, forbid_unknown_fields=True):
    pass


class Nothing(_Strict, frozen=True):
    pass


class ProjectRef(_Strict, frozen=True):
    project_id: ProjectId


class SessionRef(_Strict, frozen=True):
    session_id: SessionId


class RuleRef(_Strict, frozen=True):
    rule_id: RuleId


class StatusQuery(_Strict, frozen=True):
    session_id: SessionId | UnsetType = UNSET


class Attachment(_Strict, frozen=True):
    attachment_id: Annotated[str, Meta(pattern=r"\Aatt_[0-9a-f]{32}\Z")]
    download_url: Annotated[str, Meta(pattern=r"\Ahttps?://")]
    sha256: Sha256
    size_bytes: Annotated[int, Meta(ge=0, le=50 << 20)]
    mime_type: Literal["image/png", "image/jpeg", "image/heic", "image/webp"]
    expires_at: str


Attachments = Annotated[tuple[Attachment, ...], Meta(max_length=4)]


class NewSession(_Strict, frozen=True):
    provider: Agent
    project_id: ProjectId
    instruction: Instruction
    session_id: SessionId
    display_name: Annotated[str, Meta(max_length=120)] | UnsetType = UNSET
    attachments: Attachments = ()
    read_only: bool = False


class FollowUp(_Strict, frozen=True):
    session_id: SessionId
    instruction: Instruction
    mode: Literal["auto", "steer", "queue"] = "auto"
    attachments: Attachments = ()


class ApprovalAnswer(_Strict, frozen=True):
    approval_id: ApprovalId
    session_id: SessionId
    provider_request_id: Annotated[str, Meta(min_length=1, max_length=200)]
    preview_hash: Sha256
    decision: Decision
    via: RemoteRoute | UnsetType = UNSET
    channel: Annotated[str, Meta(pattern=r"\A[a-z]{1,20}\Z")] | UnsetType = UNSET
    message: Annotated[str, Meta(max_length=500)] | UnsetType = UNSET
    option: OptionId | UnsetType = UNSET  # Left out for the option that is named as its decision.
    selections: Selections | UnsetType = UNSET


class DetailQuery(_Strict, frozen=True):
    """`claim` is the agent's own description of a waiting request, and `diff` its change."""

    approval_id: ApprovalId
    detail: Literal["claim", "diff"]


class Continuation(_Strict, frozen=True):
    """Without a session, it is for the project's only terminal session whose turn has ended."""

    project_id: ProjectId
    instruction: Instruction
    run_id: SessionId  # For the started run, if the session must go on as a copy.
    session_id: SessionId | UnsetType = UNSET
    provider: Agent | UnsetType = UNSET
    ended_at: Annotated[str, Meta(max_length=40)] | UnsetType = UNSET  # Of the turn replied to.


class PublicPolicy(_Strict, frozen=True):
    smart_approvals_tier_a: bool = False
    approval_timeout_seconds: TimeoutSeconds = 600
    high_risk_by_text: bool | UnsetType = UNSET
    guard_auto_mode: bool | UnsetType = UNSET
    # Not policy, and not stored: what the person wants to hear, so that no more leaves the machine.
    send_progress: bool | UnsetType = UNSET
    send_terminal_results: bool | UnsetType = UNSET
    guard_every_mode: bool | UnsetType = UNSET  # Policy, for a bridge that understands rules.
    keep_awake: bool | UnsetType = UNSET
    away: bool | UnsetType = UNSET
    send_inquiries: bool | UnsetType = UNSET  # Not policy, for a bridge that understands them.

    def applied_to(self, stored: Policy) -> Policy:
        """The gateway may set just the fields above. One that it leaves out keeps its value."""
        sent = {name: getattr(self, name, UNSET) for name in Policy.__struct_fields__}
        return replace(stored, **{name: new for name, new in sent.items() if new is not UNSET})


class _Body(_Strict, frozen=True, tag_field="type"):
    version: Literal[1]
    command_id: CommandId
    user_id: UserId
    device_id: DeviceId
    issued_at: str
    expires_at: str
    nonce: Annotated[str, Meta(min_length=16, max_length=128)]
    idempotency_key: Annotated[str, Meta(min_length=8, max_length=128)]

    def __post_init__(self) -> None:
        from_iso(self.issued_at)
        from_iso(self.expires_at)


class Probe(_Body, frozen=True, tag="device.probe"):
    payload: Nothing


class ListProjects(_Body, frozen=True, tag="project.list"):
    payload: Nothing


class ForgetProject(_Body, frozen=True, tag="project.remove"):
    payload: ProjectRef


class StartSession(_Body, frozen=True, tag="agent.start_session"):
    payload: NewSession


class SendInstruction(_Body, frozen=True, tag="agent.send_instruction"):
    payload: FollowUp


class StopSession(_Body, frozen=True, tag="agent.stop_session"):
    payload: SessionRef


class GetStatus(_Body, frozen=True, tag="agent.get_status"):
    payload: StatusQuery


class RespondToApproval(_Body, frozen=True, tag="agent.respond_to_approval"):
    payload: ApprovalAnswer


class SyncPolicy(_Body, frozen=True, tag="settings.sync_public_policy"):
    payload: PublicPolicy


class RemoveRule(_Body, frozen=True, tag="rule.remove"):
    payload: RuleRef


class ShowDetail(_Body, frozen=True, tag="approval.show"):
    payload: DetailQuery


class ContinueSession(_Body, frozen=True, tag="agent.continue_session"):
    payload: Continuation


Body = (
    Probe
    | ListProjects
    | ForgetProject
    | StartSession
    | SendInstruction
    | StopSession
    | GetStatus
    | RespondToApproval
    | SyncPolicy
    | RemoveRule
    | ShowDetail
    | ContinueSession
)


class Envelope(_Strict, frozen=True):
    body: Body
    key_id: Annotated[str, Meta(min_length=1, max_length=32)]
    signature: str


class _NamedBody(Value, frozen=True):
    command_id: CommandId


class NamedEnvelope(Value, frozen=True):
    """Just enough of a malformed envelope to address its refusal."""

    body: _NamedBody
