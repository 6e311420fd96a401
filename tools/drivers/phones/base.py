"""What a test can do with a phone."""

from dataclasses import dataclass, field
from typing import Self

from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until


@dataclass
class Message:
    ref: str
    text: str
    buttons: dict[str, str] = field(default_factory=dict)  # By label, what a press sends.
    code: list[str] = field(default_factory=list)  # The stretches that are styled as code.
    bold: list[str] = field(default_factory=list)


class Phone:
    """Entering starts its service on loopback, at `url`."""

    kind: str
    url: str
    secret: str  # The token that Pagr is given, which must reach no log and no command line.
    has_buttons = False
    can_edit = False
    can_quote = False

    def __enter__(self) -> Self:
        raise NotImplementedError

    def __exit__(self, *exc_info: object) -> None:
        """Fails if Pagr broke one of the service's rules."""
        raise NotImplementedError

    def link(self, pagr: RunningPagr, api_url: str, *options: str) -> None:
        """Run `pagr channel add` as the person would. `api_url` may be a proxy before `url`."""
        raise NotImplementedError

    def received(self) -> list[Message]:
        """Oldest first, each as it was first sent."""
        raise NotImplementedError

    def latest(self, message: Message) -> Message:
        """As edits have left it."""
        return message

    def say(self, text: str, quoting: Message | None = None) -> None:
        raise NotImplementedError

    def press(self, message: Message, label: str) -> None:
        raise NotImplementedError

    def meddle(self, prompt: Message) -> None:
        """Be someone else, and try each way that they have of approving `prompt`."""
        raise NotImplementedError

    def limit_rate(self, per_second: float) -> None:
        """Have the service refuse what comes faster, if it is one that does."""

    def wait_for(self, words: str, after: int = 0, patience: float = 30) -> Message:
        def first() -> Message | None:
            return next((m for m in self.received()[after:] if words in m.text), None)

        try:
            return wait_until(first, repr(words), patience)
        except TimeoutError as error:
            error.add_note(str([message.text for message in self.received()[after:]]))
            raise
