"""Whether a recorded event kept the guarantees. These checks share no code with `decide`."""

from collections.abc import Iterator

from events.moments import from_iso
from events.policy import Policy
from events.stored import Decided, Requested
from events.verdict import preview_hash


def faults_in_request(request: Requested) -> Iterator[str]:
    if request.preview_hash != preview_hash(request.preview):
        yield "its preview does not match the preview's hash"


def faults_in_decision(
    decided: Decided, at: str, request: Requested, policy: Policy
) -> Iterator[str]:
    if from_iso(at) >= request.deadline.wall_ms:
        yield "it was decided after its deadline"
    if decided.by == "smart":
        if request.tier != "A":
            yield f"smart approvals decided a Tier {request.tier} request"
        if not policy.smart_approvals_tier_a:
            yield "smart approvals decided it while they were off"
        return
    if decided.echo != request.binding:
        yield "its decision did not echo all four bindings"
    high_risk = request.tier == "C" and decided.decision == "allow"
    if high_risk and decided.by != "step_up" and not policy.high_risk_by_text:
        yield "Tier C was allowed without re-authentication while high-risk-by-text was off"
