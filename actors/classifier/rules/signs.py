"""What the words of a subcommand or of a task's name say, whichever tool they are given to."""

from collections.abc import Sequence

from actors.classifier.judging.common import CREDENTIALS, DEPLOY, DROP_DATA
from actors.classifier.judging.findings import Rule
from events.patterns import lazily

_WORD = lazily(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_STORES = _set(
    """db dbs database databases schema sql data table tables collection collections keyspace ecto
    orm postgres pg mysql mongo mongodb redis volume volumes vm machine site queue queues horizon"""
)
_MIGRATIONS = _set("migrate migration migrations")
_EMPTIES = _set("drop reset purge truncate flush destroy recreate fresh empty clean clear teardown")
_REMOVES = _set("delete remove rm prune")
_REMOVED_WHOLE = _set("db database databases volume volumes vm machine site")
_ALWAYS_EMPTIES = _set("wipe erase nuke dropdb resetdb flushdb flushall dropall")
_UNDOES = _set("down downgrade rollback revert undo redo")
_THE_START = _set("base zero 0 first")
_NOT_THE_STORE = _set("cache caches log logs lock locks test tests password sequences stats")

_DEPLOYS = _set("deploy redeploy undeploy")
_SECRETS = _set("secret secrets credential credentials dotenv vault password passwords token")
_SHOWS = _set("show reveal get print dump decrypt export edit fetch view read cat debug diff")
_ONLY_LOOKS = _set("help man search grep find list ls status log logs check lint dry dryrun plan")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def rule_for(words: Sequence[str], migrates: bool = False) -> Rule | None:
    """`migrates` says that the tool works on a database, though no word names one."""
    found = set(words)
    if not found.isdisjoint(_ONLY_LOOKS):
        return None
    migrates = migrates or not found.isdisjoint(_MIGRATIONS)
    if _empties_a_store(found, migrates) and found.isdisjoint(_NOT_THE_STORE):
        return DROP_DATA
    if found & _SECRETS and found & _SHOWS:
        return CREDENTIALS
    return DEPLOY if found & _DEPLOYS and not migrates else None


def _empties_a_store(words: set[str], migrates: bool) -> bool:
    if words & _ALWAYS_EMPTIES or (words & _REMOVES and words & _REMOVED_WHOLE):
        return True
    if not (migrates or words & _STORES):
        return False
    if words & _EMPTIES or (migrates and "refresh" in words):
        return True
    if words & _UNDOES:
        return "all" in words or bool(words & _THE_START)
    return migrates and bool(words & _THE_START)
