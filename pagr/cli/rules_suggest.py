"""`pagr rules suggest`, which is also the last part of `pagr stats`."""

import shlex
from collections.abc import Iterator

from events.errors import Refused
from events.text import one_line
from pagr.audit.chain import TornTail, read_chain
from pagr.audit.describe import counted
from pagr.audit.figures import OFTEN
from pagr.audit.replay import Replay
from pagr.audit.selection import Selection
from pagr.audit.story import Story
from pagr.audit.suggestions import Suggester, Suggestion
from pagr.cli.log_source import LogSource
from pagr.cli.rules_source import saved_rules
from pagr.state.home import Home
from pagr.state.rule_set import RuleSet
from pagr.system.terminal import print_json, say, warn

_SHOWN = 20


class Suggestions:
    def __init__(self, home: Home, log: LogSource, within: Selection) -> None:
        def read_log() -> Iterator[Story]:
            audit = Replay()
            yield from audit.stories(read_chain(*log))
            if audit.damage and not isinstance(audit.damage, TornTail):
                raise audit.damage  # What cannot be read may hold a denial.

        self._today, self._first = saved_rules(home), log.first
        suggester = Suggester(self._today)
        self._found = suggester.suggest(read_log, within)
        if self._found and log.first:
            warn("Older denials were not weighed. `pagr rules suggest` weighs all of them.")
        if suggester.cannot_tell:
            left_out = counted(suggester.cannot_tell, "request")
            warn(f"Left out as masked, cut or pruned: {left_out}. No rule is proposed from those.")

    def as_json(self) -> list[dict[str, object]]:
        return [_as_json(one, self._today) for one in self._found]

    def print(self, most: int) -> None:
        if self._found:
            _print(self._found, self._today, most)
            part = f" from record {self._first} on" if self._first else ""
            say(f"None of them matches a request that was denied{part}. Nothing has been added.")
        else:
            say(
                f"Nothing to suggest. A pattern is proposed once you have allowed it {OFTEN} times,"
                " if you never denied it and no rule covers it."
            )


def print_suggestions(home: Home, log: LogSource, as_json: bool) -> None:
    suggestions = Suggestions(home, log, Selection())
    if as_json:
        print_json(suggestions.as_json())
    else:
        suggestions.print(_SHOWN)


def _print(found: list[Suggestion], today: RuleSet, most: int) -> None:
    for one in found[:most]:
        shared = f" ({one.shared:,} together with another of these)" if one.shared else ""
        saved = counted(one.saved, "text")
        say(one_line(f"`{one.pattern}` in {one.scope.name} would have saved {saved}{shared}:"))
        for example in one.examples:
            say(f"  │ {one_line(example, 90)}")
        say(f"  {one_line(_command(one, today))}\n")
    if len(found) > most:
        say(f"--json also lists the {len(found) - most:,} that save less.")


def _as_json(one: Suggestion, today: RuleSet) -> dict[str, object]:
    return {
        "effect": "allow",
        "pattern": one.pattern,
        "project": one.scope.name,
        "saved": one.saved,
        "savedWithOthers": one.shared,
        "examples": one.examples,
        "command": _command(one, today),
    }


def _command(one: Suggestion, today: RuleSet) -> str:
    try:
        is_named = today.catalog.find(one.scope.name).project_id == one.scope.id
    except Refused:
        is_named = False
    ref = one.scope.name if is_named else one.scope.id
    return shlex.join(["pagr", "rules", "add", "allow", one.pattern, "--project", ref])
