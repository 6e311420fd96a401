"""All that the bridge of the release a635ede says and understands, from its own schemas."""

import json
from collections.abc import Iterator
from typing import Any


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_REPORTS = _words("""
    approval.requested approval.resolved_locally command.ack device.heartbeat device.hello
    project.registered project.removed session.event session.updated
""")
_SAID = _words("""
    actionType activeSessions activeTurn agents aliases approvalId approvalTimeoutSeconds at branch
    bridgeVersion challenge commandId decidedBy decision defaultBranch delivered delivery
    destructive deviceId dialogOpen displayName endedAt errorCode event eventId exitCode expiresAt
    gitPush guardAutoMode highRiskByText hints host inReplyTo kind message mode name networkAccess
    nonce packageInstall part payload pendingApprovals phrase platform policy preview previewHash
    productionHint projectId projectName projects protocolVersion provider providerRequestId reasons
    receipt repoHint request requestedAt resolution result rule secretsTouch sessionId sessions
    signature smartApprovalsTierA startedAt status summary taskSummary tier touchesOutsideProject
    turn type updatedAt version
""")
_COMMANDS = _words("""
    agent.get_status agent.respond_to_approval agent.send_instruction agent.start_session
    agent.stop_session device.probe project.list project.remove settings.sync_public_policy
""")
_UNDERSTOOD = _words("""
    approvalId approvalTimeoutSeconds attachmentId attachments body channel commandId decision
    deviceId displayName downloadUrl expiresAt guardAutoMode highRiskByText idempotencyKey
    instruction issuedAt keyId message mimeType mode nonce payload previewHash projectId provider
    providerRequestId readOnly sendProgress sendTerminalResults sessionId sha256 signature sizeBytes
    smartApprovalsTierA type userId version via
""")


def as_it_would_say(frame: str) -> str | None:
    """None if it has no such frame."""
    said = json.loads(frame, object_hook=lambda one: {k: one[k] for k in one if k in _SAID})
    if said["kind"] == "event" and said["event"]["type"] not in _REPORTS:
        return None
    return json.dumps(said, separators=(",", ":"), ensure_ascii=False)


def newer_in(frame: str) -> list[str]:
    """What it would refuse in a gateway's frame. It ignores unknown keys, except in a command."""
    heard = json.loads(frame)
    if heard["kind"] != "command":
        return [] if heard["kind"] in ("auth.challenge", "auth.result", "ping") else [heard["kind"]]
    kind, keys = heard["envelope"]["body"]["type"], _keys(heard["envelope"])
    return [kind] * (kind not in _COMMANDS) + [key for key in keys if key not in _UNDERSTOOD]


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _keys(inner)
