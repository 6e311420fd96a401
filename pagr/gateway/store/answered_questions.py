"""The messages of questions that a chat has answered, while more of the same request follow."""

from typing import NamedTuple

from events.inquiries import Selection
from pagr.gateway.conversation.model import Request
from pagr.gateway.store.approvals import REQUEST_COLUMNS, decode_selections, request_from
from pagr.gateway.store.connections import Queries


class AnsweredQuestion(NamedTuple):
    request: Request
    place: int
    ref: str
    selection: Selection


class AnsweredQuestions:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def add(self, channel: str, approval_id: str, place: int) -> None:
        """Takes over the prompt's message, if its sending was confirmed."""
        self._db.execute(
            "INSERT OR IGNORE INTO answered_questions (approval_id, channel, place, ref)"
            " SELECT approval_id, channel, ?, ref FROM prompts"
            " WHERE channel = ? AND approval_id = ? AND ref NOT NULL",
            (place, channel, approval_id),
        )

    def find(self, channel: str, ref: str) -> AnsweredQuestion | None:
        return self._first("answered.ref = ?", channel, ref)

    def next_edit(self, channel: str) -> AnsweredQuestion | None:
        return self._first("NOT is_edited", channel)

    def mark_edited(self, channel: str, ref: str) -> None:
        query = "UPDATE answered_questions SET is_edited = 1 WHERE channel = ? AND ref = ?"
        self._db.execute(query, (channel, ref))

    def _first(self, condition: str, *values: object) -> AnsweredQuestion | None:
        row = self._db.execute(
            f"SELECT place, answered.ref, earlier, {REQUEST_COLUMNS}"
            " FROM answered_questions AS answered CROSS JOIN prompts USING (approval_id, channel)"
            f" CROSS JOIN approvals ON id = approval_id WHERE channel = ? AND {condition} LIMIT 1",
            values,
        ).fetchone()
        if row is None:
            return None
        place, ref, earlier = row[:3]
        return AnsweredQuestion(
            request_from(row[3:]), place, ref, decode_selections(earlier)[place]
        )
