"""Commands that store a secret or sign in, known by their words whatever the program."""

from collections.abc import Iterator

from actors.classifier.credentials.positions import word_set
from actors.classifier.credentials.programs import operands
from actors.classifier.credentials.spelling import Spelled
from events.patterns import lazily
from events.secret_signs import names_a_secret

_VAULTS = word_set(
    "secret secrets user-secrets secretsmanager keyvault vault credential credentials"
)
_VERBS = word_set("set put add create update edit write store insert patch set-secret")
# These say on their own that a name and its value follow.
_SETTING_WORDS = _VERBS | word_set(
    """config configure setenv setx set-env put-parameter put-secret-value create-secret put-secret
    store-secret -replace -insert"""
)
SETTING_WORDS = frozenset(word.encode() for word in _SETTING_WORDS)
_VALUE_FLAGS = word_set("--value -v --body -b -string --string-value --secret-binary --data --text")
_MARKED_SECRET = word_set("--secret --sensitive --masked --secure --private securestring secret")
_PRINTS_OR_SEARCHES = word_set("echo printf grep rg ag ls cat find mkdir touch")
_TAKE_A_FILE = ("docker", "podman")
_NAME = lazily(r"[\w./:@-]{1,200}")
_PAIR = lazily(r"(?s)[\w./:-]++=([^=].*)")  # Not base64, which only ends in `=`.
_FILE = lazily(r"[\w./-]+\.(?:txt|json|ya?ml|pem|key|crt|env|toml|p12|md|[jt]s|go|py)")
CHANGES_A_PASSWORD = lazily(
    r"(?:(?:set|change|update|hash)(?:[_:-](?:admin|user|root))?[_:-]?password|password[:-](?:re)?set)(?!\S)"
)
_TAKES_INPUT = lazily(
    r"--?(?:[\w-]{0,30}(?:pass|token|secret|key)[a-z]{0,6}-?(?:stdin|fd|file=(?:-|/dev/stdin))"
    r"|with-(?:token|api-key)|stdinpass|stdin-pass\w*)(?:=.*)?|login"
)


def stored(words: list[Spelled], fed: list[Spelled]) -> Iterator[Spelled]:
    """`fed` is the text that the request puts on the command's standard input."""
    texts = [word.text.lower() for word in words]
    if not texts or texts[0] in _PRINTS_OR_SEARCHES or texts[:2] == ["git", "add"]:
        return
    if fed and _reads_a_credential(texts):
        yield from fed
    for at, text in enumerate(texts[1:5], 1):
        if CHANGES_A_PASSWORD.search(text) and _NAME.fullmatch(text) and text[0] != "-":
            given = operands(words[at + 1 :])
            yield from given[:1] if "hash" in text else given[1:2]  # After the account's name.
            yield from fed
    for at, text in enumerate(texts):
        if _is_verb(text) and not words[at].text.istitle():  # A capital starts a sentence.
            yield from _set_by(at, words, texts, fed)
            return


def _set_by(
    verb: int, words: list[Spelled], texts: list[str], fed: list[Spelled]
) -> Iterator[Spelled]:
    """A vault's values are all secret. A setting's value is if its name says so."""
    before = {part for text in texts[: verb + 1] for part in text.split(":")}
    rest, after = words[verb + 1 :], texts[verb + 1 :]
    is_vault = (
        not _VAULTS.isdisjoint(before)
        or "secret" in texts[verb]
        or not _MARKED_SECRET.isdisjoint(text.rpartition("=")[2] for text in after)
    )
    if is_vault or any(_is_secret_name(word.text.rpartition("=")[2]) for word in rest):
        yield from fed
        yield from _flagged_values(rest)
    # In `create secret generic NAME`, the operands are a kind and a name.
    takes_operands = is_vault and "secret" not in after and before.isdisjoint(_TAKE_A_FILE)
    given = [word for word in operands(rest) if word.text.lower() not in _VERBS]
    for at, word in enumerate(given):
        if pair := _PAIR.fullmatch(word.text):
            name = word.text[: pair.start(1) - 1]
            if takes_operands or names_a_secret(name) or name.endswith(".key"):
                yield word.cut(pair.start(1))
            elif at and _is_secret_name(given[at - 1].text):
                yield word
        elif not at or _FILE.fullmatch(word.text):
            continue
        elif _is_secret_name(given[at - 1].text):
            is_prose = at > 2 or (word.text.isalpha() and at + 1 < len(given))
            if not is_prose and (takes_operands or texts[verb] != "create"):
                yield word
        elif takes_operands and at == 1:
            yield word


def _is_verb(text: str) -> bool:
    return text.rpartition(":")[2] in _SETTING_WORDS


def _is_secret_name(text: str) -> bool:
    """Poetry's `pypi-token.pypi` has the telling word first."""
    if (
        not _NAME.fullmatch(text)
        or text.startswith("-")
        or text in _VAULTS
        or _FILE.fullmatch(text)
    ):
        return False
    return names_a_secret(text) or ("." in text and names_a_secret(text.partition(".")[0]))


def _reads_a_credential(texts: list[str]) -> bool:
    for text, following in zip(texts, [*texts[1:], ""], strict=True):
        if _TAKES_INPUT.fullmatch(text):
            return True
        name, _, value = text.partition("=")
        if (value or following) in ("-", "stdin", "/dev/stdin", "fd:0") and (
            name in ("-passin", "-passout") or names_a_secret(name.removesuffix("-file"))
        ):
            return True
    return False


def _flagged_values(args: list[Spelled]) -> Iterator[Spelled]:
    for at, arg in enumerate(args):
        flag, equals, _ = arg.text.partition("=")
        if flag[:2] == "-b" and flag[2:]:
            yield arg.cut(2)
        elif flag in _VALUE_FLAGS:
            yield from [arg.cut(len(flag) + 1)] if equals else args[at + 1 : at + 2]
