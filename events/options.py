"""The ways in which a request may be answered."""

from typing import Annotated

from msgspec import Meta

from events.base import Decision, Value

# Short, since it travels in a button's token.
OptionId = Annotated[str, Meta(pattern=r"\A[a-z0-9]{2,6}\Z")]


class Option(Value, frozen=True, omit_defaults=True):
    id: OptionId
    decision: Decision  # What it means for the action. Every rule about an allow goes by this.
    label: Annotated[str, Meta(max_length=40)] = ""  # Without one, it is shown as its decision.


Options = Annotated[tuple[Option, ...], Meta(min_length=1, max_length=8)]

ALLOW = Option("allow", "allow")
DENY = Option("deny", "deny")
ANSWER = Option("answer", "allow")  # A question's only option. It comes with selections.
# These also add the rule that the request offers.
ALWAYS = Option("always", "allow", "Always")
SESSION = Option("sess", "allow", "This session")
NEVER = Option("never", "deny", "Never")
YES_OR_NO = (ALLOW, DENY)  # Also the options of a record or a frame that names none.


def find_option(options: Options, option_id: str) -> Option | None:
    return next((option for option in options if option.id == option_id), None)
