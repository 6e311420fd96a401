"""Finding requests among those that have ended."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import msgspec

from events.base import Value
from events.inquiries import Inquiry, Questions
from pagr.gateway.conversation.model import Request
from pagr.gateway.store.approvals import REQUEST_COLUMNS, request_from
from pagr.gateway.store.connections import Queries

INQUIRIES = "questions"  # In place of a tier, since questions and plans show none.

_PROJECT = "json_extract(prompt, '$.projectName')"  # As `approvals_by_project` spells it.
# A quote within a JSON string is escaped, so no agent's text can match this.
_IS_INQUIRY = """instr(prompt, '"inquiry":{')"""
_PAST_THE_NEWEST = 1 << 62


class _Searched(Value, frozen=True):
    """The part of a prompt that has words, which is far quicker to decode than all of it."""

    preview: str
    project_name: str
    branch: str | None = None
    inquiry: Inquiry | None = None

    def folded(self) -> str:
        texts = [self.preview, self.project_name, self.branch or ""]
        if isinstance(self.inquiry, Questions):
            for asked in self.inquiry.questions:
                texts += [asked.text, asked.header or "", *(each.label for each in asked.choices)]
        elif self.inquiry:
            texts.append(self.inquiry.text)
        return "\n".join(texts).casefold()


_decode = msgspec.json.Decoder(_Searched).decode


class Sought(NamedTuple):
    """Whatever is empty matches every request."""

    words: str = ""
    tier: str = ""
    outcome: str = ""
    project: str = ""  # Its name.
    seen_ms: tuple[int, int] | None = None  # From, and until just before.


class Found(NamedTuple):
    requests: list[Request]  # Newest first.
    has_newer: bool
    has_older: bool


class History:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def page(
        self, sought: Sought, now_ms: int, most: int, before: str = "", after: str = ""
    ) -> Found:
        """The newest, or those next to the request that `before` or `after` names."""

        def take(comparison: str, edge: int, count: int) -> list[int]:
            return list(islice(self._matches(sought, now_ms, comparison, edge), count))

        if after:
            edge = self._place(after) or 0  # What has been pruned was older than all the rest.
            newer = take(">", edge, most + 1)
            if len(newer) > most:
                return Found(self._load(newer[:most]), True, bool(take("<=", edge, 1)))
            older = take("<=", edge, most - len(newer) + 1)  # The first page is always full.
            places = [*reversed(newer), *older]
            return Found(self._load(places[:most]), False, len(places) > most)
        edge = self._place(before) or _PAST_THE_NEWEST
        older = take("<", edge, most + 1)
        return Found(self._load(older[:most]), bool(take(">=", edge, 1)), len(older) > most)

    def projects(self) -> list[str]:
        rows = self._db.execute(f"SELECT DISTINCT {_PROJECT} FROM approvals")
        return sorted((name for (name,) in rows if name), key=str.casefold)

    def _matches(self, sought: Sought, now_ms: int, comparison: str, edge: int) -> Iterator[int]:
        """Nearest to `edge` first. SQLite folds only ASCII, so words are compared here."""
        conditions = [f"rowid {comparison} :edge", "(outcome NOT NULL OR +ends_ms <= :now)"]
        if sought.tier:
            is_tier = f"tier = :tier AND NOT {_IS_INQUIRY}"
            conditions.append(_IS_INQUIRY if sought.tier == INQUIRIES else is_tier)
        if sought.outcome:
            conditions.append("ifnull(outcome, 'timed_out') = :outcome")
        if sought.project:
            conditions.append(f"{_PROJECT} = :project")
        if sought.seen_ms:
            conditions.append("seen_ms >= :start AND seen_ms < :end")
        start, end = sought.seen_ms or (0, 0)
        values = sought._asdict() | {"edge": edge, "now": now_ms, "start": start, "end": end}
        words = sought.words.casefold()
        query = (
            f"SELECT rowid, {'CAST(prompt AS BLOB)' if words else 'NULL'} FROM approvals"
            f" WHERE {' AND '.join(conditions)}"
            f" ORDER BY rowid {'DESC' if '<' in comparison else 'ASC'}"
        )
        with closing(self._db.execute(query, values)) as rows:
            for place, prompt in rows:
                if not words or words in _decode(prompt).folded():
                    yield place

    def _place(self, approval_id: str) -> int | None:
        query = "SELECT rowid FROM approvals WHERE id = ?"
        row = self._db.execute(query, (approval_id,)).fetchone()
        return row[0] if row else None

    def _load(self, places: list[int]) -> list[Request]:
        marks = ", ".join("?" * len(places))
        query = f"SELECT {REQUEST_COLUMNS} FROM approvals WHERE rowid IN ({marks})"
        return list(map(request_from, self._db.execute(f"{query} ORDER BY rowid DESC", places)))
