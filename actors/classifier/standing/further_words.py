"""Words after a pattern that make it another command, though they raise no reason of their own."""

import posixpath

from actors.classifier.judging import common
from actors.classifier.judging.trace import Run
from events.facts import Facts
from events.patterns import lazily

_NAMES_A_PROGRAM = lazily(
    r"--(?:[\w-]+-)?(?:exec|eval|cmd|shell|editor|node-options|(?:upload|receive)-pack)(?:=|\Z)"
    r"|(?:-C)?linker="
)
_SETS_UP_A_CLONE = lazily(r"-[a-z]*[cu]|--(?:co|te|u)|ext::")
_INSTALLS_FOR_THE_MACHINE = lazily(
    r"(?:-g|--global|--location|--system|--break-system-packages)(?:=|\Z)"
)
# git takes any start of a long flag for the whole of it.
_GIT_FLAGS = ("--hard", "--exec", "--force", "--discard-changes", "--delete", "--upload-pack")


def change_its_meaning(run: Run, further: list[str], facts: Facts) -> bool:
    """`run` is the innermost, and `further` are the last of its words."""
    if any(map(_NAMES_A_PROGRAM.match, further)):
        return True
    if any(cause.rule is common.INSTALL for cause in run.causes):
        if any(map(_INSTALLS_FOR_THE_MACHINE.match, further)):
            return True
        # `pnpm add` is any package, but `pnpm add zod` is that one alone.
        is_bare = len(run.argv) - len(further) <= 1 + len(run.subcommand)
        return not is_bare and any(word[:1] != "-" or "=" in word for word in further)
    is_git = posixpath.basename(run.argv[0]) == "git"
    return is_git and any(_changes_git(run, word, facts) for word in further)


def _changes_git(run: Run, word: str, facts: Facts) -> bool:
    flag = word.partition("=")[0]
    if len(flag) > 2 and any(whole != flag and whole.startswith(flag) for whole in _GIT_FLAGS):
        return True
    if run.args[:1] == ["checkout"] and "-b" not in run.args:  # Of a file, it discards changes.
        paths = (posixpath.join(folder, word) for folder in run.folders if folder)
        return any(facts.kind(path) != "missing" for path in paths)
    return run.args[:1] == ["clone"] and bool(_SETS_UP_A_CLONE.match(word))
