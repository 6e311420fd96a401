"""Checking the log against the heads that a gateway keeps of it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from events.errors import PagrError
from events.wire.heads import KeptHead, KeptHeads
from pagr.audit.noted import Noted
from pagr.audit.times import local_time
from pagr.audit.verify import HeadMissing, Standing, how_many, verify_chain

NoAnswer = Literal["unreachable", "too_old", "not_paired"]
State = Literal["matches", "mismatch", "unread", "no_head"] | NoAnswer

_HINT = (
    "If you restored, pruned, deleted or set aside the log, run `pagr log accept`."
    " If not, something else changed it: keep a copy."
)


@dataclass(frozen=True)
class Witness:
    url: str | None  # None for this machine's own gateway.
    kept: KeptHeads
    no_answer: NoAnswer | None = None
    error: PagrError | None = None

    @property
    def name(self) -> str:
        return f"the gateway at {self.url}" if self.url else "this machine's gateway"

    def alarm(self) -> str | None:
        """What the gateway itself has seen, which takes no reading of the log."""
        for kept in self.kept.lost[:1]:
            return f"{_loss(kept)}. Run `pagr log verify`."
        return None


class Comparison:
    """Making one reads the whole log. A mismatch becomes the damage of its `check`."""

    def __init__(
        self,
        folder: Path,
        is_being_written: Callable[[], bool],
        witness: Witness,
        noted: Collection[Noted] = (),
    ) -> None:
        self.witness, kept = witness, witness.kept.all
        heads = list(map(_as_noted, kept))
        self.check = check = verify_chain(folder, is_being_written, noted, heads)
        lacking = check.lacking(heads)
        self.held = [one for one in kept if self.standing(one) == "held"]
        # The heads that came after a loss are the changed log's own, and excuse nothing.
        self.lacking = [
            one
            for one in kept
            if _as_noted(one) in lacking
            or (one.lost_ms is not None and self.standing(one) == "pruned")
        ]
        self.regained = [one for one in witness.kept.lost if one in self.held]
        if self.lacking:
            check.report_missing(HeadMissing(0, self.mismatch(), _HINT))

    @property
    def state(self) -> State:
        if self.witness.no_answer:
            return self.witness.no_answer
        if self.lacking:
            return "mismatch"
        if any(self.standing(one) == "unread" for one in self.witness.kept.all):
            return "unread"
        return "matches" if self.held else "no_head"

    @property
    def furthest(self) -> KeptHead | None:
        return max(self.held, key=lambda one: one.seq, default=None)

    def standing(self, kept: KeptHead) -> Standing:
        return self.check.standing(_as_noted(kept))

    def mismatch(self) -> str:
        kept = max(self.lacking, key=lambda one: one.seq)
        instead = self.check.instead_of(self.standing(kept))
        return (
            f"The log does not hold record {kept.seq} as {self.witness.name} noted it at"
            f" {local_time(kept.at_ms)}: {instead}{how_many(self.lacking)}."
        )

    def regain(self) -> PagrError | None:
        """The gateway still warns of a loss, although the log has been put back since."""
        for kept in self.regained[:1]:
            return PagrError(
                f"{_loss(kept)}, which it holds again.",
                "`pagr log accept` ends the gateway's warning.",
            )
        return None

    def why_unchecked(self) -> PagrError | None:
        if self.state == "no_head":
            message = f"There is no head of this log yet in {self.witness.name}."
            return PagrError(message, "It gets one when the bridge connects. Run `pagr up`.")
        return self.witness.error


def _loss(kept: KeptHead) -> str:
    return f"At {local_time(kept.lost_ms)} the log did not lead on from record {kept.seq}"


def _as_noted(kept: KeptHead) -> Noted:
    return Noted(kept.seq, kept.hash)
