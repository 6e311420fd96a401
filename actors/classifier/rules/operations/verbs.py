"""Judging a service's CLI by its verb, so that a subcommand needs no row of its own.

A row decides where there is one. A verb that is not known is taken for a change.
"""

import re
from collections.abc import Callable

from actors.classifier.judging import sensitive
from actors.classifier.judging.call import Call
from actors.classifier.judging.common import CREDENTIALS, DEPLOY, NET, REMOTE_READ, TEAR_DOWN
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.table import Handler
from events.patterns import lazily

SPENDS = Rule("money.spend", "C", "can cost money", (NET,))
LOCAL = Rule("cloud.local", "B", "works on local infrastructure files or services")

# Given a command's words, returns where its verb is, or their number if it has none.
Grammar = Callable[[list[str]], int]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


READS = _set(
    """get list ls describe show view status logs log tail info inspect whoami version help history
    hist search query scan head cat du top diff plan preview validate lint explain wait watch check
    events lookup filter read exists open docs doctor output outputs graph providers template synth
    synthesize download ps stat stats tree find count verify browse dashboard about me ping health
    metrics usage estimate simulate analyze compare trace render members peers what print why"""
)
_WORKS_LOCALLY = _set("init fmt format dev build serve link unlink types completion completions")
# `netlify link` writes a file, but `gcloud billing projects link` changes who pays.
_LOCAL_ONLY_WHEN_FIRST = _set("link unlink build format dev")
DELETES = _set(
    """delete del destroy rm remove rb terminate purge drop uninstall down prune drain wipe erase
    truncate flush deregister unregister teardown nuke"""
)
CHANGES = _set(
    """create apply deploy redeploy up update upgrade set unset put add patch edit replace install
    run start stop restart reboot scale resize rollback promote import sync cp mv push publish
    submit exec execute invoke attach detach enable disable reset restore rotate modify taint label
    annotate ssh scp upload send write cancel kill rename move copy clone revoke grant assign launch
    new suspend resume pause approve deny trigger migrate expose connect reconcile bootstrap"""
)
SIGNS_IN = _set("login logout signin signout signup configure authenticate authorize")
_VERBS = READS | _WORKS_LOCALLY | DELETES | CHANGES | SIGNS_IN
# These also name things, as in `logs delete`, so a verb after one of them decides instead.
_ALSO_NOUNS = _set(
    """log logs events plan search query template output outputs providers version build link dev
    dashboard metrics view health trace members peers usage check scan status history filter docs
    graph preview watch types stats ps"""
)
SECRET_NOUN = lazily(
    r"secret|cred(?:ential|s\b)|passw(?:or)?d|token|connection-string|ap[ip]-?(?:key|settings)"
    r"|\b(?:env|vars?|variables?|keys?|keyvault|keyring|kubeconfig|kms|decrypt|presign|signurl)\b"
    r"|get-(?:parameter|login)|assume-role|generate-sas"
)
_LISTS_NAMES_ONLY = _set("list ls describe")
_LISTED_WITH_VALUES = lazily(r"\b(?:(?<!ssh-)keys|credentials?|appsettings|connection-strings?)\b")
_REVEALS = lazily(
    r"--(?:(?:show|reveal|with|include)-(?:secrets?|sensitive|decryption|passwords?|values?|tokens?)"
    r"|reveal|env-vars?|decrypt)(?:=true)?"
)
_SHOWS_A_SETTING = lazily(r"output|(?:config|env|settings?|variables?)(?::(?:get|show))?")
_CAMEL_HUMP = lazily(r"(?<=[a-z])(?=[A-Z])|[.:/-]")
_MAX_WORDS = 8


def _stem(word: str) -> str:
    """The verb of `describe-instances`, `batch-get-item` or `list_queues`."""
    return re.split("[-_]", re.sub("^(?:batch|admin|transact)-", "", word))[0]


def verb_anywhere(words: list[str]) -> int:
    found = len(words)
    for at, word in enumerate(words):
        if _stem(word) in _VERBS and not word.startswith("ssh-key"):
            found = at
            if _stem(word) not in _ALSO_NOUNS:
                break
    return found


def verb_first(groups: str = "") -> Grammar:
    """As in `kubectl get pods`. After one of `groups`, the next word is the verb."""
    grouped = _set(groups)
    return lambda words: int(words[0] in grouped)


def verb_last(words: list[str]) -> int:
    """For a CLI that takes every name as a flag's value."""
    return len(words) - 1


def asks_for_help(call: Call) -> bool:
    """After `--`, or a command to run, the flag is another program's."""
    if "--" in call.args or not {"run", "exec", "ssh"}.isdisjoint(call.args[:-2]):
        return False
    if call.args[-1:] not in (["--help"], ["-h"], ["-help"]):
        return call.args in (["--version"], ["-v"], ["-V"], ["-version"])
    return len(call.args) == 1 or not call.args[-2].startswith("-")


def reveals_a_secret(call: Call) -> bool:
    """By a flag that says so, or by asking for a setting whose name is a secret's."""
    if any(map(_REVEALS.fullmatch, call.args)):
        return True
    return any(map(_SHOWS_A_SETTING.fullmatch, call.args[:3])) and any(
        sensitive.is_secret_name(_CAMEL_HUMP.sub("_", arg[-80:]))
        for arg in call.args[1:_MAX_WORDS]
        if not arg.startswith("-")
    )


def command_words(call: Call) -> list[str]:
    """The words up to the first flag that may have a value, with `apps:list` taken as two."""
    options = call.program.option_flags if call.program else {}
    words: list[str] = []
    is_value = may_be_value = False
    for arg in call.args:
        if is_value:
            is_value = False
        elif not arg.startswith("-"):
            if words or not (may_be_value and arg[:1].isdigit()):  # As in `--timeout 5s get`.
                words += arg[:80].lower().split(":")
        elif arg in options:
            is_value = options[arg].takes_value
        elif words and "=" not in arg:
            break
        else:
            may_be_value = "=" not in arg
        if len(words) >= _MAX_WORDS:
            break
    return words


def rule_for(call: Call, grammar: Grammar = verb_anywhere, change: Rule = DEPLOY) -> Rule:
    words = command_words(call)
    if not words:
        return LOCAL
    at = grammar(words)
    verb = _stem(words[at]) if at < len(words) else ""
    if call.shell.only_text and verb not in _VERBS:
        return LOCAL  # Prose, or code in which the program's name is an ordinary word.
    if verb == "help":
        return LOCAL
    if verb in SIGNS_IN or reveals_a_secret(call):
        return CREDENTIALS
    nouns = " ".join(words[:2] if words[0] in ("get", "create") else words[: at + 1])
    if SECRET_NOUN.search(nouns) and (
        verb not in _LISTS_NAMES_ONLY or _LISTED_WITH_VALUES.search(nouns)
    ):
        return CREDENTIALS
    if verb in READS or (len(words) == 1 and _is_plural(words[0])):
        return REMOTE_READ
    if verb in _WORKS_LOCALLY and (at == 0 or verb not in _LOCAL_ONLY_WHEN_FIRST):
        return LOCAL
    return TEAR_DOWN if verb in DELETES else change


def _is_plural(word: str) -> bool:
    """A lone plural, as in `heroku releases`, lists things or prints help."""
    return word.isalpha() and word.endswith("s") and not word.endswith("ss")


def judge(call: Call, rule: Rule) -> None:
    if asks_for_help(call):
        call.note(LOCAL)
    else:
        call.follow_table(otherwise=rule)


def by_verb(
    programs: str, grammar: Grammar = verb_anywhere, change: Rule = DEPLOY
) -> dict[str, Handler]:
    return dict.fromkeys(
        programs.split(), lambda call: judge(call, rule_for(call, grammar, change))
    )
