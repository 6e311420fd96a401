"""Fitting a deny's reason to the wire."""

from typing import NamedTuple

from events.redaction import redact_words
from events.text import utf16_length, utf16_prefix

MAX_REASON_UNITS = 500


class Fitted(NamedTuple):
    text: str
    was_cut: bool


def fit_reason(reason: str) -> Fitted:
    """Masked before it is cut, since half of a secret would not be recognised."""
    whole = text = _as_passed_on(reason)
    units = MAX_REASON_UNITS
    # The bridge masks it again, and a cut through a mask grows back.
    while max(utf16_length(text), utf16_length(_as_passed_on(text))) > MAX_REASON_UNITS:
        units -= 1
        text = utf16_prefix(whole, units) + "…"
    return Fitted(text, units < MAX_REASON_UNITS)


def _as_passed_on(reason: str) -> str:
    return redact_words(reason)
