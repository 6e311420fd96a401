"""How much of a command says what it is for, and whether a rule for that would be too wide."""

import posixpath
from itertools import takewhile

from actors.classifier.judging import common
from actors.classifier.judging.trace import Run
from actors.classifier.rules import wrappers
from actors.classifier.rules.catalogue import find_program
from actors.classifier.rules.development import files, git
from actors.classifier.rules.operations import agents, databases, system, verbs
from events.patterns import lazily

_SUBCOMMAND_WORDS = 2
_PLAIN_WORD = lazily(r"[a-z][a-z:_-]*[a-z0-9]?")
# A standing allow of one of these would amount to "run anything", or "change anything".
_DOES_ANYTHING = frozenset(
    (
        *(common.INLINE_CODE, common.FILTER, common.DELETE, common.RUNS_OUTSIDE),
        *(files.REMOVE, files.OVERWRITE, files.ARCHIVE),
        *(git.DISCARD, git.SETTINGS, git.OTHER, databases.CLIENT, agents.AGENT),
    )
)
_REACHES_ANYWHERE = lazily(
    r"(?:curl|wget|https?|xh|curlie|aria2c|ssh|scp|sftp|rsync|nc|ncat|netcat|socat|telnet|l?ftp"
    r"|kill|pkill|killall|open|xdg-open|export|set|source|\.|eval|alias|(?:gh|glab) api"
    r"|\w*sh -\w+|rclone|gh alias|git (?:send-email|imap-send|daemon|instaweb)|docker cp"
    r"|tmux (?:send|new|split|run)[\w-]*|\S+ (?:repl|console)|rails c|python\S* -i"
    r"|pdb|timeit|code|runpy)(?: |\Z)"
)
_FINE_WHEN_BARE = {common.REWRITE, common.WRITE, common.QUOTED_SEPARATOR, system.INSPECT}
_HANDS_OVER = ("run", "exec", "x", "dlx", "shell")

# A pattern that ends like this has yet to say what is run or installed.
_OPEN_ENDED = lazily(
    rf"(?:.* )?(?:--|{'|'.join(_HANDS_OVER)}|deno task|(?:docker|podman) compose|make(?: -\S+)+"
    r"|(?:npm|pnpm|bun|deno|go|cargo|gem|brew|pipx|pip3?|tool) (?:install|i|it|add|a|get))|cmake"
)
_RUNS_THE_PROJECT = lazily(r"(?:.* )?(?:cargo|dotnet|flutter|swift|vitest|golangci-lint) run")

_FILE = lazily(r"(?!-).*\w[./]\w.*|\.")
_PLAIN_GIT = (git.COMMIT, git.HISTORY, git.TRANSFER, common.GIT_STAGE)


def does_anything(run: Run) -> bool:
    line = " ".join([posixpath.basename(run.argv[0]), *run.argv[1:2]])
    return bool(_REACHES_ANYWHERE.match(line)) or any(
        cause.rule in _DOES_ANYTHING for cause in run.causes
    )


def is_open_ended(words: list[str]) -> bool:
    line = " ".join([posixpath.basename(words[0]), *words[1:]])
    return bool(_OPEN_ENDED.fullmatch(line)) and not _RUNS_THE_PROJECT.fullmatch(line)


def head_of(run: Run) -> int:
    """A number of words. It is 0 if whatever follows them could be any command."""
    argv, rules = run.argv, {cause.rule for cause in run.causes}
    if common.WRAPPER in rules or (run.rule is wrappers.CONTAINER and set(argv) & set(_HANDS_OVER)):
        return 0
    if common.INSTALL in rules:  # Any package can run anything.
        return len(argv)
    if git.PUSH in rules:  # Up to the remote, but without the branch.
        return len(argv) - 1
    if rules & {files.MOVE, files.COPY, files.PERMISSIONS}:
        return 1
    if run.rule is common.SCRIPT_FILE or (run.rule is None and common.SCRIPT_FILE in rules):
        return _through_the_script(run)
    end = _through_the_subcommand(run)
    if end > 1 or rules <= _FINE_WHEN_BARE or (run.rule and run.rule.tier == "A"):
        return end
    return len(argv) if argv[1:] else 0


def _through_the_script(run: Run) -> int:
    if not _is_known(run):
        return 1
    scripts = (at for at, word in enumerate(run.argv) if at and _FILE.fullmatch(word))
    return next(scripts, len(run.argv) - 1 if run.subcommand else -1) + 1


def _through_the_subcommand(run: Run) -> int:
    argv, end = run.argv, 1
    for word in run.subcommand:
        end = argv.index(word, end) + 1 if word in argv[end:] else len(argv)
    if run.rule in _PLAIN_GIT or (run.rule and run.rule.tier == "A"):
        return end
    more = argv[end : end + max(_SUBCOMMAND_WORDS - len(run.subcommand), 0)]
    for word in takewhile(_PLAIN_WORD.fullmatch, more):
        if end > 1 and word.count("-") > 1:  # Likelier a name than a command.
            break
        end += 1
        if (word in verbs.READS or word in verbs.CHANGES) and word not in _HANDS_OVER:
            break  # What follows is only its object.
    return end


def _is_known(run: Run) -> bool:
    return find_program(posixpath.basename(run.argv[0])) is not None
