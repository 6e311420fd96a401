"""The verdict on a request that only describes what will run."""

from msgspec.structs import replace

from events.text import utf16_length
from events.verdict import MAX_PREVIEW_UNITS, Evidence, Reason, Verdict

_DOUBT = Reason("request.uncertain", "B", "is the agent's description, and may not be what runs")
_NOTE = "[as described] "


def doubted(verdict: Verdict, evidence: Evidence) -> tuple[Verdict, Evidence]:
    """Never Tier A, and still Tier C for what it does say."""
    reasons = (_DOUBT, *(reason for reason in verdict.reasons if reason.tier != "A"))
    if verdict.tier == "C":
        reasons = (verdict.reasons[0], _DOUBT, *verdict.reasons[1:])
    reasons = reasons[: max(len(verdict.reasons), 2)]
    note = _NOTE if utf16_length(_NOTE + verdict.preview) <= MAX_PREVIEW_UNITS else ""
    marks = tuple((start + len(note), end + len(note)) for start, end in verdict.marks)
    return (
        replace(
            verdict,
            tier=reasons[0].tier,
            reasons=reasons,
            preview=note + verdict.preview,
            marks=marks,
        ),
        replace(evidence, exact=False),  # The action alone would be judged differently.
    )
