"""What the plugin sends through the hook."""

from typing import Any, Literal

from events.base import Receipt, Value
from events.inquiries import Choice, Question, Questions

# How a request ended. "taken" is Pagr's answer, and the next two are the terminal's.
# "swept" was rejected along with another, and "dropped" lost its call with no reply.
How = Literal["taken", "allowed", "refused", "swept", "dropped"]
Said = Literal["sent", "moved_on", "failed"]

# How OpenCode's error begins for a call that it refused, and so never ran.
_REFUSALS = ("The user rejected permission", "The user has specified a rule")


class Call(Value, frozen=True):
    tool: str
    arguments: str  # JSON text, so that nothing the model writes can make the message unreadable.
    servers: tuple[str, ...] = ()  # The MCP servers that it may belong to.


class Message(Value, frozen=True, tag_field="event", tag=str.lower):
    instance: str  # One running OpenCode, in one folder.
    directory: str
    session: str  # For a subagent, the session that it works for.


class Screen(Message, frozen=True):
    """A tool is about to be called."""

    call: Call


class Hold(Message, frozen=True):
    """The guard has stopped a call, which has no dialog."""

    id: str
    call: Call


class Permission(Message, frozen=True):
    """OpenCode has opened its own dialog."""

    id: str
    permission: str
    patterns: tuple[str, ...] = ()
    metadata: dict[str, Any] | None = None
    call: Call | None = None


class _Option(Value, frozen=True):
    label: str
    description: str = ""


class _Question(Value, frozen=True):
    question: str
    options: tuple[_Option, ...] = ()
    header: str = ""
    multiple: bool = False
    custom: bool = True

    def as_asked(self) -> Question:
        choices = tuple(Choice(one.label, one.description) for one in self.options)
        takes_words = self.custom or not choices
        return Question(self.question, choices, self.header, self.multiple, takes_words)


class Inquire(Message, frozen=True, tag="question"):
    id: str
    questions: tuple[_Question, ...]

    def inquiry(self) -> Questions:
        return Questions(tuple(one.as_asked() for one in self.questions))


class Settled(Message, frozen=True):
    id: str
    how: How


class Ran(Message, frozen=True):
    """A call that was asked about has ended. Any tool can fill the last three as it likes."""

    ids: tuple[str, ...]
    call: Call
    status: Literal["completed", "error"]
    error: str = ""
    exit: Any = None
    interrupted: Any = None
    background: Any = None

    def receipt(self) -> Receipt | None:
        if self.status == "error":
            if self.error.startswith(_REFUSALS):
                return None
            return Receipt("interrupted" if self.interrupted else "failed")
        if self.call.tool != "bash":
            return Receipt("started" if self.background is True else "succeeded")
        if type(self.exit) is not int:  # It was aborted, or ran out of time.
            return Receipt("interrupted")
        return Receipt("failed", self.exit % (1 << 32)) if self.exit else Receipt("succeeded")


class Busy(Message, frozen=True):
    pass


class Idle(Message, frozen=True):
    turn: str | None = None
    words: str | None = None


class Deleted(Message, frozen=True):
    pass


class Watch(Message, frozen=True):
    """It stays open until OpenCode exits, or the bridge has a message for a session."""

    sessions: tuple[str, ...] = ()
    said: Said | None = None  # What became of the message that the last one brought.


Asking = Hold | Permission | Inquire
Input = Screen | Asking | Settled | Ran | Busy | Idle | Deleted | Watch
