"""Judging a tool by its verb and nouns, as a service's command line is judged."""

from collections.abc import Iterator

from actors.classifier.judging.common import CREDENTIALS, DEPLOY, DROP_DATA, RELEASE, TEAR_DOWN
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.tool_names import word_set
from actors.classifier.rules.development.forges import BYPASS
from actors.classifier.rules.operations.verbs import SECRET_NOUN, SPENDS
from actors.classifier.rules.tools.call import CHANGES, DELETES, PAYS, READS, SHIPS, Deed, ToolCall
from events.patterns import lazily

_DOCS = word_set("docs doc documentation")

# Deleting one of these is ordinary work. Deleting anything else is not.
_SMALL = word_set(
    """comment reaction label tag message draft email event reminder task todo issue review note
    page block card item link relation observation entity entities memory memories attachment tab
    cookie cache session node layer element line text symbol cell sheet slide breakpoint watcher
    assignee reviewer file directory folder path branch worktree stash container image log cron
    worklog annotation notification alert bookmark selection storage row record document process"""
)
_STORES = word_set(
    "database db table collection schema index keyspace dataset bucket volume data backup snapshot"
)
_LARGE = _STORES | word_set(
    """project repository repo organization org workspace account user cluster namespace instance
    server stack zone domain app site environment"""
)
_IN_BULK = word_set("all everything")
# These often mean less than a deletion, as in `remove_background` or `drag_and_drop`.
_MILD_DELETES = word_set("remove clear empty drop uninstall flush drain deregister unregister")
_ROWS = word_set("many one row record document doc key item point entry vector member field")
_ALL_ROWS = word_set("many rows records documents items points entries vectors query")
_NEW_VALUES = word_set("update set values data")
_NARROWS = lazily(r"(?:^|_)(?:filters?|where|query|conditions?|ids?|keys?|pattern|match)$")

_MONEY = word_set("payment refund payout charge funds money invoice purchase trade")
_SHIPPED = word_set("release deployment deploy")
_NOT_SHIPPED = word_set("note comment message event draft review channel lock key mouse button")
_STARTS = word_set("run trigger dispatch rerun start create")
_PIPELINES = word_set("workflow workflow_id workflow_name pipeline pipeline_name job job_name")
_SHIPS = lazily(r"(?i)deploy|release|publish")
_PROTECTION = word_set("protection protect unprotect ruleset collaborator webhook visibility")
_REPOSITORY = word_set("repository repo")

# Outside a cloud, a bare `key`, `token` or `variable` is a keyboard's, a design's or a program's.
_SECRET = lazily(
    r"secret(?!s?-scan)|credential|password|connection-string|kubeconfig|\benv-var"
    r"|\b(?:api|access|auth|private|ssh|deploy|gpg|signing)-?(?:key|token)"
)
_FORGE_SECRET = lazily(r"\b(?:variable|token)s?\b")
_PUBLIC_KEY = lazily(r"\b(?:anon|publishable|public|kv|foreign|primary)\b")
_LISTS_NAMES = word_set("list ls describe search count")
_LOCAL_CHANGE = word_set("active context current local")
_RUNS = word_set("run exec execute invoke send apply submit write")


def rules_for(call: ToolCall, deed: Deed) -> Iterator[Rule]:
    deed = deed._replace(nouns=(*deed.nouns, *(noun.removesuffix("s") for noun in deed.nouns)))
    changes = deed.verb in CHANGES or deed.verb in DELETES
    if call.service == "docs" or (deed.has(_DOCS) and not changes):
        return
    if _spends(call, deed, changes):
        yield SPENDS
    if _touches_secrets(call, deed):
        yield CREDENTIALS
    if deed.verb in READS:
        return
    if deed.verb in DELETES and _destroys(call, deed):
        yield DROP_DATA if call.service == "database" or deed.has(_STORES) else TEAR_DOWN
    elif _overwrites_a_store(call, deed):
        yield DROP_DATA
    elif _ships(call, deed, changes):
        yield RELEASE if {"release", "publish"} & {deed.verb, *deed.nouns} else DEPLOY
    elif changes and _changes_infrastructure(call, deed):
        yield DEPLOY
    if call.service == "forge" and _changes_protection(call, deed):
        yield BYPASS


def _spends(call: ToolCall, deed: Deed, changes: bool) -> bool:
    if "stripe" in call.tool.server:  # Any call of its command line is Tier C too.
        return True
    if call.service == "payments":
        return deed.verb not in READS
    is_order = deed.verb == "place" and "order" in deed.nouns
    return deed.verb in PAYS or is_order or (changes and deed.has(_MONEY))


def _touches_secrets(call: ToolCall, deed: Deed) -> bool:
    nouns = "-".join(deed.nouns)
    if deed.verb in _LISTS_NAMES:
        return False
    if call.service == "secrets":
        return deed.verb not in ("status", "health", "whoami")
    if call.service == "cloud" and SECRET_NOUN.search(nouns):
        return not _PUBLIC_KEY.search(nouns)
    return bool(_SECRET.search(nouns) or (call.service == "forge" and _FORGE_SECRET.search(nouns)))


def _destroys(call: ToolCall, deed: Deed) -> bool:
    if call.service == "cloud":
        return True
    if deed.has(_IN_BULK):
        return deed.verb not in _MILD_DELETES or not deed.has(_SMALL)
    if call.service == "database":
        if deed.has(_ROWS) or (deed.verb in ("delete", "del") and not deed.has(_LARGE)):
            return not _is_narrowed(call)
        return True
    if deed.has(_SMALL) or call.under(word_set("pid")):
        return False
    is_mild = deed.verb in _MILD_DELETES or not call.tool.server  # An agent's own housekeeping.
    return deed.has(_LARGE) or not is_mild


def _overwrites_a_store(call: ToolCall, deed: Deed) -> bool:
    in_database = call.service == "database"
    if deed.verb in ("reset", "restore"):
        return in_database or deed.has(_STORES)
    return in_database and deed.verb == "update" and deed.has(_ALL_ROWS) and not _is_narrowed(call)


def _is_narrowed(call: ToolCall) -> bool:
    """Whether it has what `WHERE` is to SQL. The id of a project or a table picks no rows."""
    return any(
        _NARROWS.search(key) and key.partition("_")[0] not in _LARGE
        for argument in call.arguments
        if argument.text.strip("*% ") and _NEW_VALUES.isdisjoint(argument.parents)
        for key in (argument.key, *argument.parents)
    )


def _ships(call: ToolCall, deed: Deed, changes: bool) -> bool:
    if deed.has(_NOT_SHIPPED) or call.service == "database":
        return False
    if deed.verb in SHIPS or (changes and deed.has(_SHIPPED)):
        return True
    return deed.verb in _STARTS and any(_SHIPS.search(job.text) for job in call.under(_PIPELINES))


def _changes_infrastructure(call: ToolCall, deed: Deed) -> bool:
    if call.service == "database":
        return "cluster" in deed.nouns or "user" in deed.nouns
    if call.service != "cloud" or (deed.verb == "set" and deed.has(_LOCAL_CHANGE)):
        return False
    # A tool that only passes on SQL or a command line is judged by that.
    carries = "command" in deed.nouns or any(
        argument.role in ("sql", "query") or (argument.role == "command" and " " in argument.text)
        for argument in call.arguments
    )
    return not (carries and deed.verb in _RUNS and "pod" not in deed.nouns)


def _changes_protection(call: ToolCall, deed: Deed) -> bool:
    if deed.verb in ("transfer", "archive", "rename") and deed.has(_REPOSITORY):
        return True
    if deed.verb in ("update", "edit") and deed.has(_REPOSITORY):
        return bool(call.under(word_set("private visibility default_branch archived")))
    return deed.has(_PROTECTION) or bool(call.switched_on(word_set("admin bypass")))
