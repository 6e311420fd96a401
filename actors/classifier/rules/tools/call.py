"""One call of a tool: the verbs and nouns that say what it does, and its arguments."""

from collections.abc import Sequence
from typing import NamedTuple

from actors.classifier.judging.tool_arguments import Argument, Layout
from actors.classifier.judging.tool_names import word_set, words_of
from actors.classifier.rules.operations import verbs
from actors.classifier.rules.tools.servers import service_of
from events.edits import Span
from events.patterns import lazily

READS = verbs.READS | word_set("fetch retrieve resolve select aggregate reader details suggest")
DELETES = (verbs.DELETES - {"down"}) | word_set("clear empty flushdb flushall")
PAYS = word_set("refund charge pay payout purchase buy sell withdraw")
SHIPS = word_set("deploy redeploy rollback promote publish unpublish release")
CHANGES = verbs.CHANGES | word_set(
    """merge rebase complete provision insert upsert cordon uncordon undo reboot failover transfer
    archive post place capture save append commit dispatch rerun change cleanup maintenance"""
)
_VERBS = READS | DELETES | PAYS | SHIPS | CHANGES
# These also name things, as in `deploy_status` or `log_group_delete`, so a later verb decides.
_ALSO_NOUNS = word_set(
    """deploy release refund charge payout purchase transfer run label commit merge post change log
    logs events plan query template output version dashboard metrics health trace members history
    filter docs graph preview search maintenance"""
)
_ONLY_VERBS = word_set("get list describe show status read reader") | DELETES
_ONLY_VERBS |= word_set("create update set put apply")
_JOINS = word_set("and or then")

# Many tools take their verb, or its object, as an argument.
_VERB_KEYS = word_set(
    "action operation operation_name op method verb sub_command subcommand tool tool_name tool_slug"
)
_NOUN_KEYS = word_set("resource resource_type kind entity object_type service service_name")
_MUTATION = lazily(r"\s*mutation\b[^{]{0,500}\{\s*(?:\w+\s*:\s*)?(\w+)")
_MAX_OBJECTS = 8
# With one of these, a path is not one of this machine's.
_ELSEWHERE = word_set("owner repo bucket bucket_name container pod")


class Deed(NamedTuple):
    verb: str  # Empty if none is known.
    nouns: tuple[str, ...]
    where: tuple[Span, ...]

    def has(self, nouns: frozenset[str]) -> bool:
        return not nouns.isdisjoint(self.nouns)


class ToolCall:
    def __init__(self, name: str, layout: Layout) -> None:
        self.tool = layout.tool
        self.service = service_of(self.tool)
        self.arguments = layout.arguments
        self.deeds = self._deeds((0, len(name)))
        self.verbs = frozenset(deed.verb for deed in self.deeds)
        self.only_reads = self.verbs <= READS
        self.language = next((one.text.lower() for one in self.under(word_set("language"))), "")
        self.is_recursive = bool(self.switched_on(word_set("recursive")))
        self.is_remote = self.service in ("forge", "cloud", "drive", "secrets") or bool(
            self.under(_ELSEWHERE)
        )

    def under(self, keys: frozenset[str]) -> list[Argument]:
        return [argument for argument in self.arguments if argument.key in keys]

    def switched_on(self, keys: frozenset[str]) -> list[Argument]:
        return [argument for argument in self.under(keys) if argument.text == "true"]

    def _deeds(self, name: Span) -> list[Deed]:
        """An argument can add a deed to the name's, and never takes one away."""
        objects = self.under(_NOUN_KEYS)[:_MAX_OBJECTS]
        named = self.tool.words
        nouns = (*named, *(word for noun in objects for word in words_of(noun.text)))
        found = _verbs_in(named)
        deeds = [_deed(verb, nouns, (name,)) for verb in found]
        if found and READS.issuperset(found) and found != ["query"]:
            return deeds  # Here `"action": "delete"` is a filter.
        spelled = {self._spelled_verb(argument): argument.span for argument in self.arguments}
        for words, span in spelled.items():
            deeds += [_deed(verb, (*nouns, *words), (name, span)) for verb in _verbs_in(words)]
        return deeds or [Deed("", nouns, (name,))]

    def _spelled_verb(self, argument: Argument) -> tuple[str, ...]:
        if argument.role == "query" and (mutation := _MUTATION.match(argument.text)):
            return words_of(mutation[1])
        is_bare = argument.role == "command" and self.service == "cloud"
        if argument.key in _VERB_KEYS or (is_bare and " " not in argument.text):
            return words_of(argument.text)
        return ()


def _deed(verb: str, words: tuple[str, ...], where: tuple[Span, ...]) -> Deed:
    return Deed(verb, tuple(word for word in words if word != verb), where)


def _verbs_in(words: Sequence[str]) -> list[str]:
    """The first, and any that is joined to it, as in `find_and_delete`."""
    found: list[str] = []
    for at, word in enumerate(words):
        if word not in _VERBS:
            continue
        if not found or words[at - 1] in _JOINS:
            found.append(word)
        elif (found[-1], word) == ("migrate", "reset"):
            found[-1] = word
        elif found[-1] in READS and at < len(words) - 1:
            continue  # `logs_delete` deletes, but `search_delete_markers` does not.
        elif found[-1] in _ALSO_NOUNS and word in _ONLY_VERBS:
            found[-1] = word
    return found
