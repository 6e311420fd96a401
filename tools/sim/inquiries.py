"""The questions and plans that agents raise, in the shape that Claude Code gives them."""

from typing import Any

from tools.sim.chance import Chance
from tools.sim.trace import FOLDERS, SECRET, WORDS, Call, Question

# Questions share them, and some are also verdicts or request numbers, so that replies can cross.
_LABELS = (
    ("Redis", "Postgres", "SQLite"),
    ("Postgres", "Redis", "Files", "Nothing"),
    ("Yes", "No"),
    ("No", "Yes", "Never"),
    ("Approve", "Deny", "Always"),
    ("2", "1", "3"),
)
_LONG_PLAN_SHARE = 0.1
_LONG_PLAN_STEPS = 70  # More than one message holds.


def any_questions(chance: Chance, number: int) -> tuple[Question, ...]:
    return tuple(
        Question(
            f"Which {WORDS} for call-{number} part-{part}?",
            chance.choice(_LABELS),
            takes_several=chance.random() < 0.3,
        )
        for part in range(chance.choice((1, 1, 1, 2, 2, 4)))
    )


def any_plan(chance: Chance, number: int, project: str) -> str:
    steps = _LONG_PLAN_STEPS if chance.random() < _LONG_PLAN_SHARE else 2
    step = f"- Move the {WORDS} of call-{number} to {FOLDERS[project]}/src, and test it again"
    return "\n".join((f"Use GITHUB_TOKEN={SECRET}", *[step] * steps))


def tool_of(call: Call) -> dict[str, Any]:
    if call.kind == "approval":
        return {"tool_name": "Bash", "tool_input": {"command": call.command}}
    if call.kind == "plan":
        return {"tool_name": "ExitPlanMode", "tool_input": {"plan": call.plan}}
    questions = [
        {
            "question": one.text,
            "header": WORDS,
            "multiSelect": one.takes_several,
            "options": [{"label": label, "description": WORDS} for label in one.labels],
        }
        for one in call.questions
    ]
    return {"tool_name": "AskUserQuestion", "tool_input": {"questions": questions}}
