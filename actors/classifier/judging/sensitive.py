"""Names that matter wherever they appear: secrets, control files and production."""

import re

from actors.classifier.judging import common
from actors.classifier.judging.control_files import CONTROL_FILE, HOLDS_CONTROL_FILES, TOOLING
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.secret_files import holds_secrets
from events.containment import folded
from events.patterns import lazily

_MAX_PATH = 4200
_SECRET_NAME = lazily(
    r"(?:^|_)(?:\w{0,12}(?:TOKEN|SECRET|PASSWORD)|PASSWD|PASS|PASSPHRASE|CREDENTIALS?|APIKEY|PAT)"
    r"(?:_(?:KEY|ACCESS_KEY|KEY_BASE|\d+))?$|(?<!PUBLIC)_KEY(?:_ID)?$|DATABASE_URL$"
    r"|(?:^|_)(?:SECRETS|MNEMONIC|SEED_PHRASE|CONNECTION_STRING|WEBHOOK_URL|BASIC_AUTH)$"
    r"|(?:MYSQL|DB)_PWD$|(?:POSTGRES(?:QL)?|MYSQL|MONGO(?:DB)?|DB)_UR[IL]$|^(?:BW|OP)_SESSION"
)
# Keys of a cache or a table, and keys that are made to be published.
_NOT_A_SECRET_NAME = lazily(
    r"(?:^|_)(?:CACHE|SORT|PRIMARY|FOREIGN|PARTITION|IDEMPOTENCY|PUBLISHABLE|PUB|OBJECT|ISSUE)_KEY$"
    r"|(?:^|_)(?:PAGE|NEXT|CONTINUATION)_TOKEN$"
)
_PRODUCTION = lazily(r"(?<![a-z])(?<!non-)(?<!pre-)prod(?:uction)?(?![a-z])", re.IGNORECASE)
_SPELLED_AS_A_FILE = lazily(r"\.|^id_|^[/~]|secrets/|/(?:credentials|kubeconfig)\Z")
_A_FIELD = lazily(r"\w\.(?:key|secrets?|token|pass\w*|cred\w*)\Z")
_FILE_NAME = lazily(
    r"(?![\w-]+\.[\w.-]+/)[\w@.*/-]*(?:/[\w@.*-]*|\.(?!(?:com|net|org|io|dev|app|co)\Z)\w{1,6})"
)

HOLDS_A_COMMAND = lazily(r"\w*(?:PAGER|EDITOR|_COMMAND|ASKPASS|EXTERNAL_DIFF)|VISUAL|GIT_SSH")


def is_secret(path: str) -> bool:
    """In a glob, `*` may stand for nothing or for a word, which is then tried as a digit."""
    name = "/" + folded(path[-_MAX_PATH:]).lstrip("/").rstrip("*")
    if "*" in name:
        return any(holds_secrets(name.replace("*", word)) for word in ("", "0"))
    return holds_secrets(name)


def mentions_secret(word: str) -> bool:
    """For a word that may not be a path at all, such as `credentials` or `user.key`."""
    word = folded(word)
    if len(word) > 1024 or "://" in word or not _SPELLED_AS_A_FILE.search(word):
        return False
    return is_secret(word) and ("/" in word or not _A_FIELD.search(word))


def control_rule(path: str, access: str) -> Rule | None:
    name = "/" + folded(path)
    if CONTROL_FILE.search(name) or (access != "create" and HOLDS_CONTROL_FILES.search(name)):
        return common.CONTROL
    return common.TOOL_FILE if TOOLING.search(name) else None


def is_secret_name(variable: str) -> bool:
    name = variable[-80:].upper()
    return bool(_SECRET_NAME.search(name)) and not _NOT_A_SECRET_NAME.search(name)


def names_secret_variable(text: str) -> bool:
    return any(map(is_secret_name, re.findall(r"\w+", text)))


def is_production(word: str) -> bool:
    return "prod" in word.lower() and bool(_PRODUCTION.search(word))


def is_file_name(word: str) -> bool:
    """Rather than a host, a setting or a bare word."""
    return bool(_FILE_NAME.fullmatch(word[-200:]))
