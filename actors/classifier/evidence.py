"""Keeping what a verdict rested on, so that it can be reached again without the disk."""

import json
import posixpath
from functools import lru_cache
from typing import cast

import msgspec
from msgspec.structs import replace

from actors.classifier.core import classify, classify_with_masker
from actors.classifier.credentials.masker import CommandMasker
from actors.classifier.judging.findings import Findings
from actors.classifier.judging.tool_arguments import shown_arguments
from events.actions import (
    AccessFiles,
    Action,
    Fetch,
    FileAccess,
    OtherAction,
    Place,
    RunCommand,
    UseTool,
    WidenSandbox,
)
from events.edits import TrackedText
from events.facts import Fact, Facts, PathKind
from events.patterns import lazily
from events.verdict import Evidence, Verdict

_ACTION_BYTES = 18_000
_FACT_BYTES = 12_000
_PLACE_BYTES = 2_000
_ITEM_BYTES = 32  # The JSON around a file or a fact.
_SURROGATE = lazily("[\ud800-\udfff]")
_HEREDOC_OPENING = lazily(r"<<.*")
_PARTIAL_WORD = lazily(r"\S{1,512}\Z")

Answer = str | tuple[str, ...] | None


def classify_with_evidence(
    action: Action, place: Place, facts: Facts, findings: Findings | None = None
) -> tuple[Verdict, Evidence]:
    recorder = _RecordingFacts(facts)
    verdict, masker = classify_with_masker(action, place, recorder, facts.resolve, findings)
    if place.other_roots:  # No tier rests on them, and each record would repeat them.
        place = replace(place, other_roots=())
    kept_action = _Keeper(_ACTION_BYTES, masker).action(_without_secret_files(action, verdict))
    kept_place = _kept_place(place)
    seen = tuple(recorder.seen.values())
    # A path can hold a secret with nothing to mark it as one, and is no use without its action.
    kept_facts = _Keeper(_FACT_BYTES, masker).facts(seen) if kept_action == action else ()
    exact = (kept_action, kept_place, kept_facts) == (action, place, seen)
    return verdict, Evidence(kept_action, kept_place, kept_facts, exact)


@lru_cache(maxsize=8)
def _kept_place(place: Place) -> Place:
    return _Keeper(_PLACE_BYTES, CommandMasker()).place(place)


def _without_secret_files(action: Action, verdict: Verdict) -> Action:
    """Any line of a heredoc that fills a secrets file may be a secret, whatever it is called."""
    if not (isinstance(action, RunCommand) and verdict.hints.secrets_touch):
        return action
    heredoc = _HEREDOC_OPENING.search(action.command)
    return replace(action, command=action.command[: heredoc.end()]) if heredoc else action


def _kept_arguments(action: UseTool) -> str:
    """As they are shown. If that changes only their spacing, as they came, so that replay works."""
    shown = shown_arguments(action)
    try:
        # Pairs, since a repeated key would hide its first value from the comparison.
        given, kept = (
            json.loads(text, object_pairs_hook=list) for text in (action.arguments, shown)
        )
    except (ValueError, RecursionError):
        return shown
    return action.arguments if given == kept else shown


def reclassify(evidence: Evidence) -> Verdict | None:
    """None if something was masked or cut, or if today's rules ask a question not recorded."""
    if not evidence.exact:
        return None
    facts = _RecordedFacts(evidence.facts)
    verdict = classify(evidence.action, evidence.place, facts, posixpath.normpath)
    return None if facts.missed else verdict


class _RecordingFacts:
    """Repeats its first answer to a question, so that a changing disk cannot defeat replay."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.seen: dict[tuple[str, str], Fact] = {}

    def resolve(self, path: str) -> str:
        if ("resolve", path) not in self.seen:
            self.seen["resolve", path] = Fact("resolve", path, self._facts.resolve(path))
        return cast(str, self.seen["resolve", path].answer)

    def kind(self, path: str) -> PathKind:
        if ("kind", path) not in self.seen:
            self.seen["kind", path] = Fact("kind", path, self._facts.kind(path))
        return cast(PathKind, self.seen["kind", path].answer)

    def entries(self, folder: str) -> tuple[str, ...] | None:
        if ("entries", folder) not in self.seen:
            self.seen["entries", folder] = Fact("entries", folder, self._facts.entries(folder))
        return cast(tuple[str, ...] | None, self.seen["entries", folder].answer)


class _RecordedFacts:
    def __init__(self, facts: tuple[Fact, ...]) -> None:
        self._answers: dict[tuple[str, str], Answer] = {
            (fact.question, fact.path): fact.answer for fact in facts
        }
        self.missed = False

    def resolve(self, path: str) -> str:
        return cast(str, self._answer("resolve", path, path))

    def kind(self, path: str) -> PathKind:
        return cast(PathKind, self._answer("kind", path, "missing"))

    def entries(self, folder: str) -> tuple[str, ...] | None:
        return cast(tuple[str, ...] | None, self._answer("entries", folder, None))

    def _answer(self, question: str, path: str, placeholder: Answer) -> Answer:
        self.missed = self.missed or (question, path) not in self._answers
        return self._answers.get((question, path), placeholder)


class _Keeper:
    """Makes values fit to store: masked, encodable, and together within a number of bytes."""

    def __init__(self, room: int, masker: CommandMasker) -> None:
        self._masker = masker
        self._room = room

    def action(self, action: Action) -> Action:
        match action:
            case RunCommand():
                command = TrackedText(action.command)
                self._masker.hide_words(command)
                return replace(action, command=self._text(command.text))
            case AccessFiles() | WidenSandbox():
                return replace(action, files=self._files(action.files))
            case Fetch():
                return Fetch(self._text(action.target))
            case UseTool():
                arguments = TrackedText(_kept_arguments(action))
                self._masker.hide_in_arguments(arguments)
                return UseTool(self._text(action.name), self._text(arguments.text))
            case OtherAction():
                return OtherAction(self._text(action.description))

    def place(self, place: Place) -> Place:
        root, home, pagr_home = map(self._text, (place.root, place.home, place.pagr_home))
        branch = place.default_branch and self._text(place.default_branch)
        rules_file = place.rules_file and self._text(place.rules_file)
        return Place(root, self._text(place.cwd), home, pagr_home, branch, (), rules_file)

    def facts(self, facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
        kept = []
        for fact in facts:
            self._room -= _ITEM_BYTES
            path, answer = self._text(fact.path), fact.answer
            if isinstance(answer, tuple):
                answer = tuple(self._text(name) for name in answer if self._room > 0)
            elif answer == fact.path:
                answer, self._room = path, self._room - len(msgspec.json.encode(path)) - 1
            elif answer is not None:
                answer = self._text(answer)
            if self._room <= 0:
                break
            kept.append(Fact(fact.question, path, answer))
        return tuple(kept)

    def _files(self, files: tuple[FileAccess, ...]) -> tuple[FileAccess, ...]:
        kept = []
        for file in files:
            self._room -= _ITEM_BYTES
            if self._room <= 0:
                break
            kept.append(replace(file, path=self._text(file.path)))
        return tuple(kept)

    def _text(self, text: str) -> str:
        room = max(self._room, 0)
        if len(text) > room:  # Half of a secret might not be recognised.
            tail = max(room - 512, 0)
            text = text[:tail] + _PARTIAL_WORD.sub("", text[tail:room])
        text = self._masker.mask(text if text.isascii() else _SURROGATE.sub("\ufffd", text))
        while (size := len(msgspec.json.encode(text))) > room + 2:
            text = text[: len(text) * room // size]
        self._room -= size + 1
        return text
