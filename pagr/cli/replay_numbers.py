"""From the number in a text to the request. Numbers are the gateway's, and the log has none."""

import re
from collections.abc import Iterable, Iterator

from events.errors import PagrError, Refused
from events.moments import from_iso
from pagr.audit.describe import counted, short_id
from pagr.audit.selection import starting_with
from pagr.audit.story import Story
from pagr.audit.times import local_time
from pagr.gateway.admin import GatewayAdmin
from pagr.gateway.store.review import Numbered
from pagr.state.home import Home
from pagr.state.role import Role
from pagr.system.terminal import warn

_NUMBER = re.compile(r"#?([1-9][0-9]{0,8})")
_USUAL_DIGITS = 2  # More, if they are no known number, were meant as the start of an id.


class Reference:
    """What the person typed: a number, the start of an id, or digits that could be either."""

    def __init__(self, home: Home, typed: str) -> None:
        self._typed = typed
        self._number = int(found[1]) if (found := _NUMBER.fullmatch(typed)) else None
        self._uses: list[Numbered] = []
        self._trouble: PagrError | None = None
        if self._number:
            try:
                self._uses = _look_up(home, self._number)
            except PagrError as error:
                if typed.startswith("#") or len(typed) <= _USUAL_DIGITS:
                    self._trouble = error

    def find(self, stories: Iterable[Story]) -> list[Story]:
        """The number's newest request if the log has it, or else those whose id starts so."""
        newest = self._uses[0].approval_id if self._uses else None
        numbered: list[Story] = []

        def others() -> Iterator[Story]:
            for story in stories:
                if story.request.approval_id == newest:
                    numbered.append(story)
                else:
                    yield story

        by_id = starting_with(others(), self._typed)
        if numbered:
            self._note_earlier()
            if by_id:
                warn(f"This is #{self._number}. For the id that starts so, give apr_{self._typed}.")
        elif len(by_id) == 1 and (no_number := self.why_no_number()):
            warn(f"This is the request whose id starts with {self._typed}. {no_number.message}")
        return numbered or by_id

    def _note_earlier(self) -> None:
        if earlier := self._uses[1:]:
            last = earlier[0]
            warn(
                f"This is the newest #{self._number}. {counted(len(earlier), 'earlier request')}"
                f" had that number, last {short_id(last.approval_id)} at {_when(last)}."
            )

    def why_no_number(self) -> PagrError | None:
        """None unless it was meant as a number."""
        if not self._uses:
            return self._trouble
        newest = self._uses[0]
        which = f"The newest #{self._number}, asked at {_when(newest)},"
        command = f"`pagr replay {short_id(newest.approval_id)}`"
        if newest.machine:
            return Refused(f"{which} came from {newest.machine}.", f"Run {command} there.")
        hint = f"See the dashboard's History, or add --log DIR to {command} for another log."
        return Refused(f"{which} is not in this log.", hint)


def _look_up(home: Home, number: int) -> list[Numbered]:
    role = Role.of(home)
    if not role.has_gateway:  # A database from before it was paired would give stale numbers.
        raise Refused(
            f"Only the gateway at {role.remote_url} knows which request is #{number}.",
            "Find it in History on that dashboard, or take its id from `pagr history` here.",
        )
    with GatewayAdmin(home).reviewing() as gateway:
        if uses := gateway.numbered(number) if gateway else []:
            return uses
    hint = "`pagr history` lists requests with their numbers and ids. Start an id with apr_."
    raise Refused(f"This machine's gateway has no request #{number}.", hint)


def _when(use: Numbered) -> str:
    return local_time(from_iso(use.requested_at))
