"""The model's questions to the person, which Codex calls user input, and the reply to them."""

from actors.transport.port import Answer
from events.base import Value
from events.inquiries import Choice, Question, Questions, spelled

METHOD = "item/tool/requestUserInput"


class _Option(Value, frozen=True):
    label: str
    description: str | None = None


class _Question(Value, frozen=True):
    id: str
    question: str
    header: str | None = None
    is_other: bool = False
    is_secret: bool = False
    options: tuple[_Option, ...] | None = None

    def as_asked(self) -> Question:
        choices = tuple(Choice(one.label, one.description or "") for one in self.options or ())
        return Question(
            self.question,
            choices,
            self.header or "",
            takes_words=self.is_other or not choices,
            is_secret=self.is_secret,
        )


class UserInput(Value, frozen=True):
    questions: tuple[_Question, ...]

    def inquiry(self) -> Questions:
        return Questions(tuple(one.as_asked() for one in self.questions))

    def reply_to(self, answer: Answer) -> dict[str, object]:
        """Codex has no refusal here. The model reads the reply as it is, so a deny is words."""
        if answer.decision == "allow":
            pairs = zip(answer.selections, self.inquiry().questions, strict=True)
            said = [spelled(selection, question) for selection, question in pairs]
        else:
            said = [[answer.message]] * len(self.questions)
        ids = (one.id for one in self.questions)
        return {"answers": {key: {"answers": words} for key, words in zip(ids, said, strict=True)}}
