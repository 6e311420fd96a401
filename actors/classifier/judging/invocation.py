"""One run of one program: where it is, what it is given, and what it can be seen to do."""

from collections.abc import Sequence

from actors.classifier.judging import common, sensitive
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.paths import Access
from actors.classifier.judging.state import Outcome, Shell
from actors.classifier.shell.values import (
    DOWNLOADED_NAME,
    NOTHING,
    UNKNOWN,
    Folders,
    Stream,
    merge,
)
from events.patterns import lazily

_LEAVES_FOLDER = lazily(r"[/~]|(?:.*/)?\.\.(?:/|$)")
_FILE_PREFIX = lazily(r"[\w.-]*+=(?:[@<]|file://)?|[@<]|file://")
_CHECKS = lazily(r"[\w-]{0,30}(?:lint(?:er)?|fmt|format)|validate|analy[sz]e|test|py_compile")
_OPAQUE = frozenset((common.UNRECOGNISED, common.SCRIPT_FILE, common.TASK, common.MIGRATION))


class Invocation(Outcome):
    def __init__(self, shell: Shell, name: str, args: list[str], stdin: Stream) -> None:
        self.shell = shell
        self.name = name
        self.args = args
        self.stdin = stdin
        self.folders = shell.folders
        self.output = Stream(downloaded=True) if stdin.downloaded else NOTHING
        self.files_read = NOTHING  # What the request itself had put in them.
        self.moved_to: Folders | None = None
        self.may_fail = True
        self.minds_production = True
        self.rule: Rule | None = None  # Of the row that it followed.
        self.subcommand: Sequence[str] = ()

    @property
    def is_opaque(self) -> bool:
        """Whether its row leaves open what it does."""
        return self.rule in _OPAQUE

    def note(self, rule: Rule, path: str = "", word: str = "") -> None:
        self.shell.note(rule, path, word)
        if "network_access" in rule.hints:
            self.output = Stream(downloaded=True)

    def touch(self, path: str, access: Access) -> None:
        self.shell.touch(path, access, self.folders)
        saved = self.shell.saved
        if access == "read" and DOWNLOADED_NAME in path:
            self.files_read = self.files_read._replace(downloaded=True)
        elif saved.has_any and (access == "read" or self.name == "mv"):
            self.files_read = merge(self.files_read, saved.load(path, self.folders))
        if access == "write":
            saved.save(path, self.folders, self.output)
            saved.save(path, self.folders, self.stdin if self.name == "tee" else self.files_read)

    def check_production(self, value: str, word: str = "") -> None:
        if not self.minds_production or self.shell.only_text or not sensitive.is_production(value):
            return
        if not (sensitive.is_file_name(value) and self._only_checks_files()):
            self.note(common.PRODUCTION_NAME, word=word or value)

    def _only_checks_files(self) -> bool:
        """As a linter, a formatter or a test runner does, by its row or by its name."""
        names = (self.name, *self.args[:2])
        return self.rule in (common.CHECK, common.REWRITE) or any(map(_CHECKS.fullmatch, names))

    def folders_after(self, path: str) -> Folders:
        """Where a program would be after changing to `path`."""
        if UNKNOWN in path:
            return (None,)
        bases = ("/",) if path.startswith("/") else self.folders
        return tuple(base and self.shell.paths.resolve(path, base) for base in bases)

    def run(self, argv: Sequence[str]) -> None:
        """Judge a command that this one runs."""
        inner = self.shell.unwrap(list(argv), self.folders, self.stdin)
        if inner:
            self.stdin, self.output = inner.stdin, inner.output
            if self.name in ("builtin", "command", "time"):
                self.moved_to = inner.moved_to

    def run_script(self, value: str) -> None:
        self.note(common.WRAPPER)
        if value.lstrip("\0 \n").startswith(DOWNLOADED_NAME):
            self.note(common.REMOTE_SCRIPT)
        stdin, self.stdin = self.stdin, self.stdin._replace(unread=False)
        self.output = self.shell.run_inner(value, self.folders, stdin)

    def mention(self, value: str) -> None:
        """Any argument may name a secret or production, or hide a command."""
        if value.isdigit():
            return
        if value.isascii() and value.isalpha():  # With no dot or slash, it is spelled as no file.
            self.check_production(value)
            return
        self.shell.mention_text(value)
        if " " in value or "\n" in value:
            return
        self.check_production(value)
        if not self.shell.only_text:
            prefix = _FILE_PREFIX.match(value)
            path = value[prefix.end() :] if prefix else value
            if sensitive.mentions_secret(path):
                self.note(common.SECRET_USE, path, value)
            elif _LEAVES_FOLDER.match(value):
                self.touch(value, "list")
            elif value.startswith("@") and self.shell.paths.leads_to_secret(path, self.folders):
                self.note(common.SECRET_USE, path, value)
