"""Pagr's answers, as the plugin passes them to OpenCode. None of them is ever "always"."""

import msgspec

from actors.transport.port import Answer
from events.inquiries import Questions, fits, spelled


def to_permission(covers: tuple[str, ...], answer: Answer) -> bytes:
    if answer.decision == "allow":
        return msgspec.json.encode({"body": {"reply": "once"}, "covers": covers})
    return msgspec.json.encode({"body": {"reply": "reject", "message": answer.message}})


def to_questions(asked: Questions, answer: Answer) -> bytes:
    """With no answer to give, the dialog stays."""
    if answer.decision != "allow" or not fits(answer.selections, asked):
        return b""
    answers = list(map(spelled, answer.selections, asked.questions))
    return msgspec.json.encode({"body": {"answers": answers}})
