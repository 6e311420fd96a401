"""What an argument can be to its program. Rule tables refer to these by name."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from actors.classifier import embedded
from actors.classifier.paths import Access
from actors.classifier.rules import common, sensitive
from actors.classifier.shell.values import DOWNLOADED_NAME

if TYPE_CHECKING:
    from actors.classifier.call import Call

Role = Callable[["Call", str], None]

_LEAVES_FOLDER = re.compile(r"[/~]|(?:.*/)?\.\.(?:/|$)")
_SHELL = re.compile(r"\b(?:ba|z|da|k|a)?sh\b|^source$|^\.$")
_REMOTE = re.compile(r"[^/]+:")
_JQ_REACHES_OUT = re.compile(r"(?<![\w.\"$])(?:env|import|include|load\w*|strenv)\b|\$ENV")
_FILE_PREFIX = re.compile(r"(?:[\w.-]*=)?(?:[@<]|file://)?")


def _data(call: Call, value: str) -> None:
    """A search pattern or a message, which cannot run and names nothing."""


def _text(call: Call, value: str) -> None:
    """Anything else. It may still name a secret or production, or hide a command."""
    if value.isdigit():
        return
    call.shell.mention_text(value)
    if " " in value or "\n" in value:
        return
    call.check_production(value)
    if not call.shell.only_text:
        path = _FILE_PREFIX.sub("", value, count=1)
        if sensitive.mentions_secret(path):
            call.note(common.SECRET_USE, path)
        elif _LEAVES_FOLDER.match(value):
            call.touch(value, "list")
        elif value.startswith("@") and call.shell.paths.leads_to_secret(path, call.folders):
            call.note(common.SECRET_USE, path)


def _printed(call: Call, value: str) -> None:
    call.shell.mention_text(value)


def _path(access: Access) -> Role:
    def treat(call: Call, value: str) -> None:
        if value != "-" or access not in ("read", "write"):
            call.touch(value, access)
        call.shell.mention_text(value)
        call.check_production(value.removeprefix(call.shell.place.root))

    return treat


def _local_or_remote(access: Access) -> Role:
    local = _path(access)
    return lambda call, value: (_text if _REMOTE.match(value) else local)(call, value)


def _moved(call: Call, value: str) -> None:
    ROLES["write"](call, value)
    if sensitive.control_rule(value, "delete") is common.CONTROL:
        call.note(common.CONTROL, value)


def _target(call: Call, value: str) -> None:
    """What to test or build: a path, a test's name, or a package that may be downloaded."""
    if re.match(r"\w+://|[\w.-]+\.\w+/.*@|\w+=|@|(?:npm|jsr):", value):
        call.note(common.UNKNOWN_FLAG)
    ROLES["read"](call, value.partition("::")[0])


def _revision(call: Call, value: str) -> None:
    """A git revision, a path, or `revision:path`."""
    if not value.startswith((":!", ":^", ":(exclude")):
        ROLES["read"](call, value)
        if ":" in value and sensitive.is_secret(path := re.split(r"[:)]", value)[-1]):
            call.note(common.SECRET_READ, path)


def _glob(call: Call, value: str) -> None:
    """A filter that picks which files are read."""
    if not value.startswith("!") and sensitive.is_secret(value.replace("*.env", ".env")):
        call.note(common.SECRET_READ, value)


def _folder(call: Call, value: str) -> None:
    call.touch(value, "list")
    call.folders = call.folders_after(value)
    call.check_production(value.removeprefix(call.shell.place.root))


def _run(call: Call, value: str) -> None:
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
        first_line = saved.gist.partition("\n")[0]
        runs_itself = value.rpartition("/")[2] == call.name
        by_shebang = runs_itself and first_line.startswith("#!")
        is_shell = _SHELL.search(first_line if by_shebang else "sh" if runs_itself else call.name)
        call.treat("script" if is_shell else "code", saved.gist)


def _script(call: Call, value: str) -> None:
    call.note(common.WRAPPER)
    if value.lstrip("\0 \n").startswith(DOWNLOADED_NAME):
        call.note(common.REMOTE_SCRIPT)
    stdin, call.stdin = call.stdin, call.stdin._replace(unread=False)
    call.output = call.shell.run_inner(value, call.folders, stdin)


def _variable(call: Call, value: str) -> None:
    if sensitive.is_secret_name(value):
        call.note(common.SECRET_VARIABLE)


def _jq(call: Call, value: str) -> None:
    if call.name == "yq":  # Its filter is optional, so this may be a file.
        call.touch(value, "read")
    if _JQ_REACHES_OUT.search(value):
        call.note(common.INLINE_CODE)
        if value.strip() in ("env", "$ENV") or sensitive.names_secret_variable(value):
            call.note(common.SECRET_VARIABLE)


def _unexpected(call: Call, value: str) -> None:
    call.note(common.UNKNOWN_FLAG)
    _text(call, value)


ROLES: dict[str, Role] = {
    "data": _data,
    "pattern": _data,  # As the first operand, it is absent when a flag gave the pattern.
    "patterns": _path("read"),  # A file of patterns.
    "text": _text,
    "module": _text,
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
    "script": _script,  # Shell text.
    "code": embedded.judge_code,  # Text in another language.
    "sql": embedded.judge_sql,
}
