"""Cheaper ways to the same results, mostly for work that every seed repeats."""

import gc
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple, Self

from cryptography.exceptions import InvalidSignature

from actors.classifier import actor as classifier
from actors.classifier.evidence import classify_with_evidence
from actors.classifier.judging.trace import Trace
from actors.classifier.standing.assessment import Assessment, assess
from actors.classifier.standing.index import Rules
from events import signing
from events.actions import Action, Place
from events.facts import Facts
from events.verdict import Evidence, Verdict
from tools.sim.stores import FakeFilesystem


class _Key(NamedTuple):
    """Both halves of an Ed25519 key. Nobody here attacks the mathematics, so a hash signs."""

    data: bytes

    @classmethod
    def from_private_bytes(cls, data: bytes) -> Self:
        return cls(data)

    @classmethod
    def from_public_bytes(cls, data: bytes) -> Self:
        return cls(data)

    def public_key(self) -> Self:
        return self

    def public_bytes_raw(self) -> bytes:
        return self.data

    def sign(self, message: bytes) -> bytes:
        return hashlib.blake2b(message, key=self.data).digest()

    def verify(self, signature: bytes, message: bytes) -> None:
        if signature != self.sign(message):
            raise InvalidSignature


class _Rating(NamedTuple):
    verdict: Verdict
    evidence: Evidence
    trace: Trace
    without_rules: Assessment


@lru_cache(maxsize=4000)
def _rating(action: Action, place: Place) -> _Rating:
    """The shipped classifier's. The simulated folders never change, so neither does it."""
    facts, trace = FakeFilesystem(), Trace()
    verdict, evidence = classify_with_evidence(action, place, facts, trace)
    without_rules = assess(action, place, facts, Rules((), "", None), verdict, trace)
    return _Rating(verdict, evidence, trace, without_rules)


def _classify(action: Action, place: Place, facts: Facts, _: Trace) -> tuple[Verdict, Evidence]:
    return _rating(action, place)[:2]


def _assess(
    action: Action, place: Place, facts: Facts, rules: Rules, verdict: Verdict, _: Trace
) -> Assessment:
    known = _rating(action, place)
    if not rules and verdict is known.verdict:
        return known.without_rules
    return assess(action, place, facts, rules, verdict, known.trace)


@contextmanager
def collecting_later() -> Iterator[None]:
    """Little of a run is garbage before its end, and then all of it is."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


STAND_INS: dict[object, dict[str, Any]] = {
    signing: {"Ed25519PrivateKey": _Key, "Ed25519PublicKey": _Key},
    classifier: {"classify_with_evidence": _classify, "assess": _assess},
}
