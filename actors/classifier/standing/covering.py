"""Whether allow rules answer for every reason that a request has to be more than Tier A."""

import posixpath
from collections import Counter
from collections.abc import Sequence

from actors.classifier.core import Judge
from actors.classifier.judging import common
from actors.classifier.judging.trace import Cause, Part, Run, Trace
from actors.classifier.shell.budget import OutOfBudget
from actors.classifier.shell.values import NOTHING
from actors.classifier.standing import further_words, targets
from actors.classifier.standing.forbidding import expand_home
from actors.classifier.standing.index import Matcher, Rules, program_key
from actors.classifier.standing.local_work import LocalWork
from events.actions import AccessFiles, Action, Fetch, Place, RunCommand, UseTool
from events.facts import Facts
from events.rule_patterns import LOCAL_WORK, WEB_SEARCH

_OPERAND = "pagr-operand"
_OF_AN_OPERAND = (common.WRITE, common.DELETE)
# What an operand that nobody knows raises says nothing of what the pattern is for.
_NOT_MEANT = (common.UNRECOGNISED, common.UNKNOWN_FLAG)


class Coverage:
    def __init__(self, rules: Rules, place: Place, facts: Facts) -> None:
        self._rules = rules
        self._place = place
        self._facts = facts
        self._preset = next(rules.find("allow", "preset", LOCAL_WORK), None)
        self._local_work = LocalWork(place, facts)
        self._raised: dict[tuple[str, ...], list[Counter[Cause]]] = {}

    def of(self, action: Action, trace: Trace) -> list[Matcher]:
        """The rules that allow it together. None do, unless all of it is Tier A or covered."""
        match action:
            case RunCommand() if not trace.loose:
                parts = [self.of_part(part) for part in trace.parts]
                used = [matcher for part in parts for matcher in part or ()]
                return [] if None in parts else list(dict.fromkeys(used))
            case AccessFiles():
                return self._of_edits(trace)
            case UseTool(name) if is_only_a_tool_call(trace):
                return list(targets.for_tool(self._rules, "allow", name))[:1]
            case Fetch(target) if host := targets.plain_host(target):
                return list(targets.for_host(self._rules, "allow", host))[:1]
            case Fetch(target) if "://" not in target:
                return list(self._rules.find("allow", "preset", WEB_SEARCH))[:1]
        return []

    def of_part(self, part: Part) -> list[Matcher] | None:
        """None if it is not covered. A part that is Tier A needs no rule."""
        left = self.left_of(part)
        if left is None:
            return None
        is_helped = left != [run.causes for run in part.runs] or part.around
        used = [self._preset] if self._preset and is_helped else []
        for run in part.runs[:1]:
            for matcher in self._rules.find("allow", "command", program_key(run.argv[0])):
                if self.pattern_covers(matcher.pattern.words, part, left):
                    return [matcher, *used]
        return None if any(left) else used

    def left_of(self, part: Part) -> list[list[Cause]] | None:
        """For each run, what a pattern must cover. None if no pattern could."""
        if not self._preset:
            return None if part.around or part.substituted else [run.causes for run in part.runs]
        if self._local_work.left_around(part):
            return None
        return [self._local_work.left_of_run(part, at) for at in range(len(part.runs))]

    def pattern_covers(self, words: Sequence[str], part: Part, left: list[list[Cause]]) -> bool:
        """A pattern covers only the reasons that it raises itself, as often as it does."""
        first, wanted = part.runs[0], tuple(expand_home(word, self._place) for word in words)
        given = first.argv[: len(wanted)]
        if (_program(given[0]), *given[1:]) != (_program(wanted[0]), *wanted[1:]):
            return False
        if not any(left):
            return True
        raised, rest = self._raised_by(wanted), first.argv[len(wanted) :]
        if further_words.change_its_meaning(part.runs[-1], rest, self._facts):
            return False
        for at, (run, causes) in enumerate(zip(part.runs, left, strict=True)):
            allowed = raised[at] if at < len(raised) else Counter()
            if not self._are_among(causes, allowed, run, rest):
                return False
        return True

    def _are_among(
        self, causes: list[Cause], allowed: Counter[Cause], run: Run, rest: list[str]
    ) -> bool:
        for cause, count in Counter(map(_in_general, causes)).items():
            if cause not in allowed or (
                count > allowed[cause] and cause.rule not in _OF_AN_OPERAND
            ):
                return False
            # One such reason stands for any number of flags, so the pattern must hold them all.
            if cause.rule is common.UNKNOWN_FLAG and any(
                arg[:1] == "-" or "=" in arg for arg in rest
            ):
                return False
            # In another folder, the same name is another file.
            if cause.rule is common.SCRIPT_FILE and run.folders != (self._place.root,):
                return False
        return True

    def _raised_by(self, words: tuple[str, ...]) -> list[Counter[Cause]]:
        """For each of its runs. `ruff format` says what it does only once it is given a file."""
        if words not in self._raised:
            raised = self._causes_of(words)
            for operands in ((_OPERAND,), (_OPERAND, _OPERAND)):
                for own, more in zip(raised, self._causes_of((*words, *operands)), strict=False):
                    own.update(one for one in more if one not in own and one.rule not in _NOT_MEANT)
            self._raised[words] = raised
        return self._raised[words]

    def _causes_of(self, words: tuple[str, ...]) -> list[Counter[Cause]]:
        trace = Trace()
        shell = Judge(self._place, self._facts, trace)
        shell.folders = (self._place.root,)
        try:
            shell.invoke(list(words), NOTHING)
        except OutOfBudget:
            return []
        return [Counter(map(_in_general, run.causes)) for run in trace.runs]

    def _of_edits(self, trace: Trace) -> list[Matcher]:
        """Every file must be named. One that git or an agent relies on, by its hidden folder."""
        used = []
        relied_on = {cause.path for cause in trace.loose if cause.rule is common.TOOL_FILE}
        for _, real in trace.changed:
            matchers = targets.for_path(self._rules, "allow", real, self._place)
            naming = [one for one in matchers if not relied_on or one.pattern.path[0] == "."]
            if not naming:
                return []
            used.append(naming[0])
        only_edits = all(cause.rule is common.TOOL_FILE for cause in trace.loose)
        return list(dict.fromkeys(used)) if only_edits else []


def is_only_a_tool_call(trace: Trace) -> bool:
    """A tool that is given a command to run is no way round the rules for commands."""
    return not trace.runs and all(
        cause.rule not in (common.INLINE_CODE, common.WRAPPER, common.READ_OUTSIDE)
        for cause in trace.loose
    )


def _in_general(cause: Cause) -> Cause:
    """Which of the project's files a command writes is up to its operands."""
    return Cause(cause.rule, "") if cause.rule in _OF_AN_OPERAND else cause


def _program(word: str) -> str:
    """`scripts/x.sh` is `./scripts/x.sh`, but `x.sh` is looked up on the PATH."""
    return posixpath.join(".", word.removeprefix("./")) if "/" in word else word
