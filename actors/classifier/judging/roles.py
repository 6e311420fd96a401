"""What an argument can be to its program. Rule tables refer to these by name."""

import re
from collections.abc import Callable

from actors.classifier.judging import common, embedded, sensitive
from actors.classifier.judging.invocation import Invocation
from actors.classifier.judging.paths import Access
from actors.classifier.judging.searches import hunts_for_secrets
from actors.classifier.shell.origins import within
from actors.classifier.shell.values import DOWNLOADED_NAME
from events.containment import folded
from events.patterns import lazily

Role = Callable[[Invocation, str], None]

_SHELL = lazily(r"\b(?:ba|z|da|k|a)?sh\b|^source$|^\.$")
_REMOTE = lazily(r"[^/]+:")
_NOT_A_PATH = lazily(r"\w++://|[\w.-]+\.\w+/.*@|\w++=|@|(?:npm|jsr):")
_JQ_REACHES_OUT = lazily(r"(?<![\w.\"$])(?:env|import|include|load\w*|strenv)\b|\$ENV")


def _data(call: Invocation, value: str) -> None:
    """A search pattern or a message, which cannot run and names nothing."""


def _pattern(call: Invocation, value: str) -> None:
    if hunts_for_secrets(value, call.name, call.args):
        call.note(common.SECRET_SEARCH, word=value)


def _printed(call: Invocation, value: str) -> None:
    call.shell.mention_text(value)


def _path(access: Access) -> Role:
    def treat(call: Invocation, value: str) -> None:
        if value != "-" or access not in ("read", "write"):
            call.touch(value, access)
        call.shell.mention_text(value)
        call.check_production(value.removeprefix(call.shell.place.root), value)

    return treat


def _local_or_remote(access: Access) -> Role:
    local = _path(access)
    return lambda call, value: (Invocation.mention if _REMOTE.match(value) else local)(call, value)


def _moved(call: Invocation, value: str) -> None:
    ROLES["write"](call, value)
    if sensitive.control_rule(value, "delete") is common.CONTROL:
        call.note(common.CONTROL, value, value)


def _target(call: Invocation, value: str) -> None:
    """What to test or build: a path, a test's name, or a package that may be downloaded."""
    if _NOT_A_PATH.match(value):
        call.note(common.UNKNOWN_FLAG)
    path = within(value, value.partition("::")[0])
    is_a_package = path.rstrip("/").rpartition("/")[2].isidentifier()  # `./secrets`, to `go test`.
    ROLES["list" if is_a_package and "/." not in path else "read"](call, path)


def _revision(call: Invocation, value: str) -> None:
    """A git revision, a path, or `revision:path`."""
    if not value.startswith((":!", ":^", ":(exclude")):
        ROLES["read"](call, value)
        if ":" in value and sensitive.is_secret(path := re.split(r"[:)]", value)[-1]):
            call.note(common.SECRET_READ, path, value)


def _glob(call: Invocation, value: str) -> None:
    """A filter that picks which files are read."""
    if not value.startswith("!") and sensitive.is_secret(folded(value).replace("*.env", ".env")):
        call.note(common.SECRET_READ, value, value)


def _folder(call: Invocation, value: str) -> None:
    call.touch(value, "list")
    call.folders = call.folders_after(value)
    call.check_production(value.removeprefix(call.shell.place.root), value)


def _run(call: Invocation, value: str) -> None:
    """A script file."""
    if DOWNLOADED_NAME in value or value.startswith(("http://", "https://")):
        call.note(common.REMOTE_SCRIPT)
    call.note(common.INLINE_CODE if value == "-" else common.SCRIPT_FILE)
    ROLES["read"](call, value)
    call.shell.file_contents.ran(value)
    saved = call.shell.saved.load(value, call.folders)
    if saved.downloaded:
        call.note(common.REMOTE_SCRIPT)
    if saved.gist:
        first_line = folded(saved.gist.partition("\n")[0])
        runs_itself = folded(value.rpartition("/")[2]) == folded(call.name)
        by_shebang = runs_itself and first_line.startswith("#!")
        is_shell = _SHELL.search(first_line if by_shebang else "sh" if runs_itself else call.name)
        with call.shell.also_marking(saved.gist):
            ROLES["script" if is_shell else "code"](call, saved.gist)


def _variable(call: Invocation, value: str) -> None:
    if sensitive.is_secret_name(value):
        call.note(common.SECRET_VARIABLE, word=value)


def _jq(call: Invocation, value: str) -> None:
    if call.name == "yq":  # Its filter is optional, so this may be a file.
        call.touch(value, "read")
    if _JQ_REACHES_OUT.search(value):
        call.note(common.INLINE_CODE)
        if value.strip() in ("env", "$ENV") or sensitive.names_secret_variable(value):
            call.note(common.SECRET_VARIABLE)


def _unexpected(call: Invocation, value: str) -> None:
    call.note(common.UNKNOWN_FLAG)
    call.mention(value)


ROLES: dict[str, Role] = {
    "data": _data,
    "pattern": _pattern,  # As the first operand, it is absent when a flag gave the pattern.
    "sought": _pattern,  # A pattern that takes the place of no operand.
    "patterns": _path("read"),  # A file of patterns.
    "text": Invocation.mention,
    "module": Invocation.mention,
    "printed": _printed,
    "none": _unexpected,  # Its presence ends Tier A.
    "list": _path("list"),
    "read": _path("read"),
    "create": _path("create"),
    "write": _path("write"),
    "delete": _path("delete"),
    "sweep": _path("sweep"),
    "moved": _moved,
    "from": _local_or_remote("read"),
    "into": _local_or_remote("write"),
    "target": _target,
    "revision": _revision,
    "glob": _glob,
    "folder": _folder,  # The program changes to it.
    "variable": _variable,
    "jq": _jq,
    "run": _run,
    "script": Invocation.run_script,  # Shell text.
    "code": embedded.judge_code,  # Text in another language.
    "sql": embedded.judge_sql,
}
