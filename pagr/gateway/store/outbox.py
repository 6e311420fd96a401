"""The prompts that each channel has to send, has sent, and has to edit."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from events.inquiries import Selections
from pagr.gateway.conversation.model import Request, Shown
from pagr.gateway.conversation.outlook import Queued
from pagr.gateway.store.approvals import REQUEST_COLUMNS, decode_selections, request_from
from pagr.gateway.store.connections import Queries
from pagr.gateway.store.steps import Step, Steps

_JOINED = "prompts JOIN approvals ON id = approval_id"
_BY_REF = "SELECT approval_id FROM prompts WHERE channel = ? AND ref = ?"
_DUE = (
    "channel = ?1 AND due_ms NOT NULL AND (due_ms <= ?2 OR ?3 OR tried) AND +ends_ms > ?2"
    " AND +outcome IS NULL"  # A clock that is set back puts an ended request's end ahead again.
)
_AFRESH = (
    "due_ms = ?, ref = NULL, sent_ms = NULL, service_ms = NULL, replied = NULL,"
    " part_refs = '', in_doubt = 0"
)
_IN_TURN = "part_refs = '', tier DESC, prompts.rowid"
# `summarised` is 'counted' once a summary has counted it, or 'doomed' if that foresaw its expiry.
_MISSED = "NOT tried AND outcome IS 'timed_out' AND summarised IS NOT 'doomed'"
# A quote within a JSON string is escaped, so no agent's text can match these.
_IS_QUESTION = """instr(prompt, '"inquiry":{"kind":"question"')"""
_LACKS_CONSENT = """instr(prompt, '"withheld":"no_consent"')"""
_LAPSE_MS = 5000  # After its deadline, a bridge has this long to say how a request ended.


class Unsent(NamedTuple):
    request: Request
    parts_sent: int
    in_doubt: bool  # The next part has been tried, and may have arrived.
    place: int = 0  # Which of its questions.


class Outbox:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def add_prompt(self, channel: str, approval_id: str, due_ms: int) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO prompts (channel, approval_id, due_ms) VALUES (?, ?, ?)",
            (channel, approval_id, due_ms),
        )

    def start_over(self, channel: str, approval_id: str, due_ms: int) -> None:
        """It has new words, and takes no reply until all of those have gone."""
        self.add_prompt(channel, approval_id, due_ms)
        self._set(channel, approval_id, f"{_AFRESH}, tried = 0", due_ms)

    def ask_next(self, channel: str, approval_id: str, earlier: Selections, now_ms: int) -> None:
        """It still counts as tried: a reply may be to the question before."""
        changes = f"{_AFRESH}, tried = 1, earlier = ?"
        self._set(channel, approval_id, changes, now_ms, msgspec.json.encode(earlier).decode())

    def is_current(self, channel: str, unsent: Unsent) -> bool:
        """False once its words have come, or its question was answered, since it was chosen."""
        found = self._shown("channel = ? AND approval_id = ?", channel, unsent.request.id)
        stage = unsent.request.withheld, unsent.place
        return any((item.request.withheld, len(item.earlier)) == stage for item in found)

    def next_prompt(
        self, channel: str, now_ms: int, undelayed: bool, has_consent: bool = False
    ) -> Unsent | None:
        """One that is partly sent, so that parts never interleave. Otherwise Tier C first.

        With consent, an inquiry's words are on their way, and it is not announced without them.
        """
        row = self._db.execute(
            f"SELECT part_refs, in_doubt, json_array_length(earlier), {REQUEST_COLUMNS}"
            f" FROM {_JOINED} WHERE {_DUE} AND NOT (?4 AND {_LACKS_CONSENT})"
            f" ORDER BY {_IN_TURN} LIMIT 1",
            (channel, now_ms, undelayed, has_consent),
        ).fetchone()
        if row is None:
            return None
        return Unsent(request_from(row[3:]), len(row[0].split()), bool(row[1]), row[2])

    def queue(self, channel: str, now_ms: int, undelayed: bool) -> list[Queued]:
        rows = self._db.execute(
            "SELECT id, seen_ms, ends_ms,"
            " length(ifnull(json_extract(prompt, '$.inquiry'), json_extract(prompt, '$.preview'))),"
            f" summarised NOT NULL FROM {_JOINED} WHERE {_DUE} ORDER BY {_IN_TURN}",
            (channel, now_ms, undelayed),
        )
        return [Queued(*row) for row in rows]

    def missed(self, channel: str) -> dict[str, int]:
        """When each expired, of those that were never sent and that the person has not heard of."""
        rows = self._db.execute(
            f"SELECT id, ends_ms FROM {_JOINED}"
            f" WHERE channel = ? AND due_ms NOT NULL AND {_MISSED}",
            (channel,),
        )
        return dict(rows.fetchall())

    def mark_summarised(
        self, channel: str, counted: Iterable[str], doomed: Iterable[str], missed: Iterable[str]
    ) -> None:
        for approval_id in counted:
            self._set(channel, approval_id, "summarised = 'counted'")
        for approval_id in doomed:
            self._set(channel, approval_id, "summarised = 'doomed'")
        query = "DELETE FROM prompts WHERE channel = ? AND approval_id = ?"
        self._db.executemany(query, ((channel, approval_id) for approval_id in missed))

    def has_summarised(self, channel: str, now_ms: int) -> bool:
        """Whether a request that the person knows only from a summary is still waiting."""
        query = f"SELECT 1 FROM {_JOINED} WHERE {_DUE} AND summarised NOT NULL"
        return self._db.execute(query, (channel, now_ms, True)).fetchone() is not None

    def count_waiting(self, channel: str, now_ms: int) -> tuple[int, int]:
        """How many of its requests are pending, sent or not, and how many of those are Tier C."""
        waiting, tier_c = self._db.execute(
            "SELECT count(*), total(tier = 'C') FROM approvals CROSS JOIN prompts"
            " ON id = approval_id WHERE channel = ? AND ends_ms > ? AND outcome IS NULL",
            (channel, now_ms),
        ).fetchone()
        return waiting, int(tier_c)

    def next_due_ms(self, channel: str, now_ms: int) -> int | None:
        query = "SELECT min(due_ms) FROM prompts WHERE channel = ? AND due_ms > ?"
        due_ms: int | None = self._db.execute(query, (channel, now_ms)).fetchone()[0]
        return due_ms

    def mark_trying(self, channel: str, approval_id: str) -> bool:
        """`tried` counts the sends that may have reached the person. False if it has ended."""
        query = (
            "UPDATE prompts SET tried = tried + 1, in_doubt = in_doubt + 1 WHERE channel = ?1"
            " AND approval_id = (SELECT id FROM approvals WHERE id = ?2 AND outcome IS NULL)"
        )
        return self._db.execute(query, (channel, approval_id)).rowcount == 1

    def mark_not_sent(self, channel: str, approval_id: str) -> None:
        self._set(channel, approval_id, "tried = tried - 1, in_doubt = in_doubt - 1")

    def mark_part_sent(self, channel: str, approval_id: str, ref: str) -> None:
        self._set(channel, approval_id, "part_refs = part_refs || ?, in_doubt = 0", f" {ref} ")

    def mark_sent(
        self, channel: str, request: Request, ref: str, sent_ms: int, service_ms: int
    ) -> None:
        """Its last part has gone, so now it can be answered."""
        changes = (
            "due_ms = NULL, ref = ?, sent_ms = ?, service_ms = ?, edit_ms = ifnull(edit_ms, ?)"
        )
        lapse_ms = request.ends_ms + _LAPSE_MS
        self._set(channel, request.id, changes, ref, sent_ms, service_ms, lapse_ms)
        # Kept apart, as a prompt's row starts afresh at each question, and goes when unlinked.
        Steps(self._db).add(request.id, Step("texted", sent_ms, channel))

    def mark_undelivered(self, channel: str, ref: str) -> None:
        """With any part lost, it cannot be answered here."""
        self._db.execute(
            "DELETE FROM steps WHERE kind = 'texted' AND channel = ?1 AND approval_id IN"
            " (SELECT approval_id FROM prompts WHERE channel = ?1 AND instr(part_refs, ?2))",
            (channel, f" {ref} "),
        )
        self._db.execute(
            "UPDATE prompts SET due_ms = NULL, ref = NULL, sent_ms = NULL, service_ms = NULL"
            " WHERE +channel = ? AND instr(part_refs, ?) AND approval_id IN"
            " (SELECT id FROM approvals WHERE outcome IS NULL)",
            (channel, f" {ref} "),
        )

    def give_up(self, channel: str, approval_id: str) -> None:
        self._set(channel, approval_id, "due_ms = NULL")

    def mark_replied(
        self, channel: str, approval_id: str, position: int, is_late: bool = False
    ) -> None:
        """What ended unanswered stays so: one late reply does not show that no other will come."""
        so_far = "replied" if is_late else "ifnull(replied, 0)"
        self._set(channel, approval_id, f"replied = max({so_far}, ?)", position)

    def mark_unreplied(self, channel: str, approval_id: str) -> None:
        self._set(channel, approval_id, "replied = NULL")

    def mark_ended(self, approval_id: str, edit_ms: int) -> None:
        """Sent copies are due an edit. Unsent ones are called off, or kept for a summary."""
        query = "UPDATE prompts SET due_ms = NULL, edit_ms = ? WHERE approval_id = ? AND tried"
        self._db.execute(query, (edit_ms, approval_id))
        self._db.execute(
            "DELETE FROM prompts WHERE approval_id = ? AND NOT tried AND NOT (due_ms NOT NULL"
            f" AND (SELECT {_MISSED} FROM approvals WHERE id = approval_id))",
            (approval_id,),
        )

    def soonest_edit(self, channel: str) -> tuple[int, str] | None:
        """When it is due, and which request it is for."""
        row: tuple[int, str] | None = self._db.execute(
            "SELECT edit_ms, approval_id FROM prompts"
            " WHERE channel = ? AND edit_ms NOT NULL AND +ref NOT NULL ORDER BY edit_ms LIMIT 1",
            (channel,),
        ).fetchone()
        return row

    def find(self, channel: str, approval_id: str) -> Shown | None:
        return next(
            iter(self._shown("channel = ? AND approval_id = ?", channel, approval_id)), None
        )

    def mark_edited(self, channel: str, approval_id: str) -> None:
        self._set(channel, approval_id, "edit_ms = NULL")

    def shown(
        self, channel: str, since_ms: int, quoted: str | None, code: int | None = None
    ) -> list[Shown]:
        """The one that a reply quotes, and those still open at `since_ms`, if with that `code`."""
        coded = "code = ifnull(?, code)" if code is None else "code = ?"  # The first is unindexed.
        recent = f"SELECT id FROM approvals WHERE {coded} AND ends_ms > ?"
        condition = f"+channel = ? AND tried AND approval_id IN ({recent} UNION {_BY_REF})"
        return self._shown(condition, channel, code, since_ms, channel, quoted)

    def questions(self, channel: str, since_ms: int) -> list[Shown]:
        recent = f"SELECT id FROM approvals WHERE {_IS_QUESTION} AND +code NOT NULL AND ends_ms > ?"
        return self._shown(
            f"+channel = ? AND tried AND approval_id IN ({recent})", channel, since_ms
        )

    def is_shown(self, channel: str, approval_id: str) -> bool:
        return bool(
            self._shown("channel = ? AND approval_id = ? AND ref NOT NULL", channel, approval_id)
        )

    def answerable(self, channel: str, now_ms: int) -> list[Request]:
        shown = self.shown(channel, now_ms, None)
        return [item.request for item in shown if item.ref and item.request.is_pending(now_ms)]

    def was_offered(self, channel: str, approval_id: str) -> bool:
        return bool(self._shown("channel = ? AND approval_id = ? AND tried", channel, approval_id))

    def clear(self, channel: str) -> None:
        self._db.execute("DELETE FROM prompts WHERE channel = ?", (channel,))

    def _shown(self, condition: str, *values: object) -> list[Shown]:
        rows = self._db.execute(
            f"SELECT ref, sent_ms, service_ms, replied, tried, earlier, {REQUEST_COLUMNS}"
            f" FROM {_JOINED} WHERE {condition} ORDER BY sent_ms, prompts.rowid",
            values,
        )
        return list(map(_shown_from, rows))

    def _set(self, channel: str, approval_id: str, changes: str, *values: object) -> None:
        query = f"UPDATE prompts SET {changes} WHERE channel = ? AND approval_id = ?"
        self._db.execute(query, (*values, channel, approval_id))


@lru_cache(maxsize=1024)  # In a burst, each bare reply reads the same hundreds again.
def _shown_from(row: tuple[Any, ...]) -> Shown:
    return Shown(request_from(row[6:]), *row[:5])._replace(earlier=decode_selections(row[5]))
