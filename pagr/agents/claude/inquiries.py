"""Claude Code's questions and plans, and the decisions that answer them."""

from typing import Any

import msgspec
from msgspec import Struct

from actors.transport.port import Answer, fault_answer
from events.inquiries import Choice, Inquiry, Plan, Question, Questions, fits, spelled
from pagr.agents.claude.payloads import ToolCall

# Unless a mode is named, Claude Code returns to the one before planning, which may be auto.
_ASKING_MODE = {"type": "setMode", "mode": "default", "destination": "session"}
_ASKING_MODE_WORDS = "it will ask before edits and commands"
_PLAN_FIELDS = ("plan", "planFilePath")
_UNFIT = fault_answer("the answer did not fit what was asked")


class _Option(Struct):
    label: str
    description: str = ""


class _Question(Struct, rename="camel"):
    question: str
    options: list[_Option]
    header: str = ""
    multi_select: bool = False


class Asked:
    """One call of a tool that waits for the person."""

    def __init__(self, inquiry: Inquiry, echo: dict[str, Any]) -> None:
        self.inquiry = inquiry
        self._echo = echo  # Without answers or permissions that the model put in its own call.

    @classmethod
    def of(cls, call: ToolCall) -> "Asked | None":
        """None if its input has an unknown shape."""
        given = call.tool_input
        if call.tool_name == "AskUserQuestion" and (questions := _questions(given)):
            return cls(Questions(questions), {"questions": given["questions"]})
        plan = given.get("plan")
        if call.tool_name == "ExitPlanMode" and isinstance(plan, str) and plan.strip():
            echo = {key: value for key, value in given.items() if key in _PLAN_FIELDS}
            return cls(Plan(plan, _ASKING_MODE_WORDS), echo)
        return None

    def decision(self, answer: Answer) -> dict[str, object]:
        """The same for a hook and for the stdio protocol."""
        if answer.decision != "allow":
            return {"behavior": "deny", "message": answer.message}
        if not fits(answer.selections, self.inquiry):
            return self.decision(_UNFIT)
        if isinstance(self.inquiry, Plan):
            mode = [_ASKING_MODE]
            return {"behavior": "allow", "updatedInput": self._echo, "updatedPermissions": mode}
        pairs = zip(answer.selections, self.inquiry.questions, strict=True)
        answers = {question.text: ", ".join(spelled(one, question)) for one, question in pairs}
        return {"behavior": "allow", "updatedInput": self._echo | {"answers": answers}}


def lasting_input(call: ToolCall) -> object:
    """What stays the same from such a call's start to its end. Its answer rewrites the rest."""
    return [question.text for question in _questions(call.tool_input)]


def _questions(given: dict[str, Any]) -> tuple[Question, ...]:
    try:
        asked = msgspec.convert(given.get("questions"), list[_Question])
    except msgspec.ValidationError:
        return ()
    # An answer is filed under its question's text.
    if len({one.question for one in asked}) < len(asked) or not all(one.options for one in asked):
        return ()
    return tuple(
        Question(
            one.question,
            tuple(Choice(option.label, option.description) for option in one.options),
            one.header,
            one.multi_select,
        )
        for one in asked
    )
