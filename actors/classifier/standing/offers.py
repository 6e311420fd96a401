"""The rules that "always" and "never" would add for a request."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile

from actors.classifier.judging import common
from actors.classifier.judging.trace import Cause, Part, Trace
from actors.classifier.shell.patterns import Matched
from actors.classifier.standing import targets
from actors.classifier.standing.chains import words_before
from actors.classifier.standing.covering import Coverage, is_only_a_tool_call
from actors.classifier.standing.heads import does_anything, head_of, is_open_ended
from events.actions import AccessFiles, Action, Fetch, Place, RunCommand, UseTool
from events.base import Tier
from events.containment import is_under
from events.rule_patterns import WEB_SEARCH, read_pattern, usual_form

MAX_OFFERED = 3
_MAX_WORDS = 12

# Whether a word is in the preview as it is. One that is not may be a secret, or hold a root.
IsShown = Callable[[str], bool]


class Offering:
    def __init__(self, coverage: Coverage, place: Place, is_shown: IsShown) -> None:
        self._coverage = coverage
        self._place = place
        self._is_shown = is_shown

    def to_allow(self, action: Action, trace: Trace) -> tuple[str, ...]:
        """Only what would let this very request through next time."""
        if isinstance(action, RunCommand):
            uncovered = [part for part in trace.parts if self._coverage.of_part(part) is None]
            patterns = dict.fromkeys(map(self._allowing, uncovered[: 4 * MAX_OFFERED]))
            is_whole = not trace.loose and len(uncovered) <= 4 * MAX_OFFERED and "" not in patterns
            return tuple(patterns) if is_whole and len(patterns) <= MAX_OFFERED else ()
        if isinstance(action, UseTool) and not is_only_a_tool_call(trace):
            return ()
        return self._naming(action)

    def to_deny(self, action: Action, trace: Trace, tier: Tier) -> tuple[str, ...]:
        """For the last command that set the tier, and as much of it as can be shown."""
        if isinstance(action, AccessFiles):
            return self._paths(real for _, real in trace.changed[:MAX_OFFERED])
        if not isinstance(action, RunCommand):
            return self._naming(action)
        for part in reversed(trace.parts):
            runs = [run for run in (*part.runs, *part.substituted) if _does(run.causes, tier)]
            if runs:  # The outermost, unless it is a shell that is handed a script.
                run = runs[0] if len(part.runs) < 2 or not _is_chain(part) else part.runs[0]
                return self._as_command(run.argv)
            if written := [cause.path for cause in part.around if _does([cause], tier)]:
                return self._paths(posixpath.join(self._place.cwd, path) for path in written[:1])
        runs = [part.runs[0] for part in trace.parts if part.runs]
        return self._as_command(runs[0].argv) if len(runs) == 1 else ()

    def _naming(self, action: Action) -> tuple[str, ...]:
        match action:
            case UseTool(name) if self._as_pattern([name]) and read_pattern(name).tool == name:
                return (name,) if name.count("__") != 1 and "*" not in name else ()
            case Fetch(target) if "://" not in target:
                return (WEB_SEARCH,)
            case Fetch(target) if host := targets.plain_host(target):
                return (host,) if self._as_pattern([host]) and read_pattern(host).host else ()
        return ()

    def _allowing(self, part: Part) -> str:
        left = self._coverage.left_of(part)
        if (
            left is None
            or not part.runs
            or not _is_chain(part)
            or any(map(does_anything, part.runs))
        ):
            return ""
        argv, last = part.runs[0].argv, part.runs[-1]
        head = head_of(last)
        if not head:
            return ""
        showable = self._showable(argv)
        has_unknown_flags = any(cause.rule is common.UNKNOWN_FLAG for cause in last.causes)
        for length in range(len(argv) - len(last.argv) + head, len(showable) + 1):
            may_await_a_value = has_unknown_flags and argv[length - 1][0] == "-" and argv[length:]
            if may_await_a_value or is_open_ended(argv[:length]):
                continue
            if self._coverage.pattern_covers(showable[:length], part, left):
                return "".join(self._as_start(showable[:length]))
        return ""

    def _as_command(self, argv: list[str]) -> tuple[str, ...]:
        return self._as_start(self._showable(argv))

    def _as_start(self, words: list[str]) -> tuple[str, ...]:
        """A lone word can read as a path instead, and `~` is the name of no program."""
        patterns = self._as_pattern(words) if words[:1] != ["~"] else ()
        return tuple(one for one in patterns if read_pattern(one).words)

    def _showable(self, argv: list[str]) -> list[str]:
        """Up to the first word that is a glob, a message, unknown, or hidden from the person."""
        words = (word if isinstance(word, Matched) else self._with_tilde(word) for word in argv)
        return list(takewhile(self._is_plain, [*words][:_MAX_WORDS]))

    def _is_plain(self, word: str) -> bool:
        is_a_word = 0 < len(word) <= 80 and word.isprintable() and " " not in word
        return is_a_word and not isinstance(word, Matched) and self._is_shown(word)

    def _with_tilde(self, word: str) -> str:
        home = self._place.home
        return "~" + word[len(home) :] if is_under(word, home) else word

    def _paths(self, paths: Iterator[str]) -> tuple[str, ...]:
        root = self._place.root
        names = (
            path[len(root) + 1 :] if is_under(path, root) else self._with_tilde(path)
            for path in map(posixpath.normpath, paths)
        )
        literal = (
            name for name in names if self._is_plain(name) and not re.search(r"[*?\[]", name)
        )
        patterns = (one for name in literal for one in self._as_pattern([name]))
        return tuple(dict.fromkeys(one for one in patterns if read_pattern(one).path))

    def _as_pattern(self, words: list[str]) -> tuple[str, ...]:
        """None at all, unless `pagr rules add` would read it back as these words."""
        if words and "/" in words[0] and words[0][0] not in "./~" and words[1:]:
            words = [f"./{words[0]}", *words[1:]]
        pattern = " ".join(w if re.fullmatch(r"~[\w./-]*", w) else shlex.quote(w) for w in words)
        try:
            return (pattern,) if usual_form(pattern) == pattern else ()
        except ValueError:
            return ()


def _does(causes: list[Cause], tier: Tier) -> bool:
    """Leaving aside how the command is written."""
    return any(one.rule.tier == tier and not one.rule.id.startswith("shell.") for one in causes)


def _is_chain(part: Part) -> bool:
    return all(words_before(outer, inner) for outer, inner in pairwise(part.runs))
