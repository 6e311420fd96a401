"""What `pagr classify` says of the person's own rules."""

from actors.classifier.standing.assessment import Assessment, classify_and_assess
from actors.registry.catalog import Catalog
from events.actions import Action, Place
from events.errors import PagrError
from events.rule_patterns import in_words
from events.standing import WrittenRule
from events.text import one_line
from pagr.state.home import Home
from pagr.state.rule_file import RuleFile
from pagr.state.rule_set import RuleSet
from pagr.system.filesystem import LocalFilesystem
from pagr.system.terminal import say, warn


class HomeRules:
    """Those in the file that hold at one place. An unreadable file has none."""

    def __init__(self, place: Place, catalog: Catalog) -> None:
        written: tuple[WrittenRule, ...] = ()
        try:
            written = RuleFile(Home.locate()).load()
        except PagrError as error:
            warn(f"{error.message} {error.hint}")
        self._place = place
        self._disk = LocalFilesystem()
        self._saved = RuleSet(written, catalog)
        scope = self._saved.scope_at(place.root) if written else None
        self._rules = self._saved.holding(scope.id if scope else place.root)

    def assess(self, action: Action) -> Assessment:
        return classify_and_assess(action, self._place, self._disk, self._rules)

    def as_json(self, found: Assessment) -> dict[str, object]:
        effect = found.ruling.effect if found.ruling else None
        return {"byRules": effect, "offers": found.offers.allow}

    def explain(self, found: Assessment) -> None:
        for rule_id in found.ruling.rule_ids if found.ruling else ():
            rule = self._saved.rules[rule_id]
            reason = rule.reason and f": {rule.reason}"
            say(one_line(f"Rule:    {rule.effect} `{rule.pattern}` ({rule.id}){reason}"))
        if found.offers.allow:
            say(f"Always:  {', '.join(map(in_words, found.offers.allow))}")
