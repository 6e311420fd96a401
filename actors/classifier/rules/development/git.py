"""git."""

from actors.classifier.judging.arguments import parse_arguments, parse_flags
from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CONTROL,
    CREDENTIALS,
    DESTROYS,
    GIT_READ,
    GIT_STAGE,
    NET,
    PROD,
    UNKNOWN_FLAG,
    WRITE_OUTSIDE,
)
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.shell.values import UNKNOWN, Stream
from events.containment import folded
from events.patterns import lazily

COMMIT = Rule("git.commit", "B", "makes a git commit")
HISTORY = Rule("git.history", "B", "changes git branches or history")
DISCARD = Rule("git.discard", "B", "discards work in git", (DESTROYS,))
TRANSFER = Rule("git.fetch", "B", "contacts a git remote", (NET,))
SETTINGS = Rule("git.config", "B", "reads or changes git settings")
OTHER = Rule("git.other", "B", "runs a git command that may change the repository")
PUSH = Rule("git.push", "B", "pushes to an unprotected branch", ("git_push", NET))
PUSH_PROTECTED = Rule(
    "git.push-protected", "C", "pushes to a protected branch", (*PUSH.hints, PROD)
)
PUSH_UNNAMED = Rule("git.push-unnamed", "C", "pushes without naming a branch", PUSH.hints)
PUSH_FORCED = Rule("git.push-forced", "C", "force-pushes", (*PUSH.hints, DESTROYS))
PUSH_TAGS = Rule("git.push-tags", "C", "pushes a tag, which can start a release", PUSH.hints)
REWRITE_ALL = Rule("git.rewrite-all", "C", "rewrites or expires git history", (DESTROYS,))

_PROTECTED = lazily(r"main|master|trunk|live|stable|(?:prod(?:uction)?(?![a-z])|release|staging).*")
_VERSION_TAG = lazily(r"(?:refs/)?tags/.*|v?\d+\.\d+.*")
_SECRET_SETTING = lazily(r"(?i)credential|token|password|extraheader|signingkey")
_PLAIN_SETTING = lazily(
    r"(?i)(?:user|color|advice|init|pull|fetch|log|status|rerere|commit)\.[\w.]+"
    r"|core\.(?:autocrlf|safecrlf|filemode|ignorecase|quotepath|eol|longpaths|whitespace)"
    r"|push\.autosetupremote|merge\.(?:ff|conflictstyle)|diff\.(?:algorithm|renames|colormoved)"
    r"|rebase\.auto(?:stash|squash)|gc\.auto|(?:branch|tag)\.sort"
)

_SHOWING = """-- -0 -[abcDEFgimNpPqrRstuvwWz] -M -C -B -[n]= -U0 -U1 -U2 -U3 -U5 -U10 -[SG]=sought
    -[L]=revision --oneline --graph --decorate --no-decorate --all --branches --tags --remotes
    --stat --shortstat --numstat --dirstat --summary --compact-summary --name-only --name-status
    --raw --patch --no-patch --cached --staged --check --quiet --exit-code --color --no-color
    --word-diff --color-words --color-moved --unified --diff-filter= --find-renames --no-renames
    --ignore-all-space --ignore-space-change --ignore-blank-lines --no-ext-diff --no-index --binary
    --format --pretty --date= --abbrev --abbrev-commit --no-abbrev --author=data --committer=data
    --grep=data --invert-grep --all-match --regexp-ignore-case --since= --until= --after= --before=
    --max-count= --skip= --reverse --follow --first-parent --merges --no-merges --left-right --not
    --cherry --cherry-pick --cherry-mark --ancestry-path --topo-order --date-order --full-history
    --simplify-by-decoration --parents --count --objects --source --relative --merge-base --cc
    --no-commit-id --root --submodule --function-context --minimal --patience --histogram
    --max-parents= --min-parents= --boundary --merge --walk-reflogs --ignore-submodules --no-notes
    --ignore-space-at-eol --ignore-cr-at-eol --diff-algorithm= --find-copies --pickaxe-regex --text
    --pickaxe-all --extended-regexp --fixed-strings --relative-date --left-only --right-only
    --full-index --patch-with-stat --stat-width= --no-textconv --include-untracked -U4 -U8 -U15 -U20
    --no-walk --no-prefix --numbered --email --output=write"""
_LISTING = """-[l] --all --remotes --verbose --list --show-current --contains= --no-contains=
    --merged= --no-merged= --points-at= --sort=pattern --format=data --color --no-color --column"""
_GREP = """-- -0 -[acEFGhHiIlLnopPqvwW] -[ABCm]= -[e]=pattern -[f]=patterns --cached --untracked
    --line-number --ignore-case --name-only --count --files-with-matches --fixed-strings --and --or
    --not --heading --break --color --no-color --extended-regexp --word-regexp"""
_BLAME = (
    """-- -[bceflnpstwCM] -[L]=data --porcelain --line-porcelain --date= --since= --show-email"""
)
_MESSAGE = "-[m]=data --message=data -[F]=read --file=read --author=data --trailer=data"
_OPTIONS = "-C=folder --no-pager -P --no-optional-locks -c=none --git-dir=none --work-tree=none"
_OPTION_FLAGS = parse_flags(f"{_OPTIONS} --namespace=none --config-env=none")
_PUSH_FLAGS = parse_flags(
    "-- -[fdnquv46] -[o]= --push-option= --repo= --receive-pack=script --exec=script"
)
_CONFIG_FLAGS = parse_flags("-[lze] -[f]=file --file=file --type= --default= --global --system")
_CONFIG_READ_FLAGS = frozenset(("--get", "--get-all", "--local", "--bool", "--show-origin"))
_LS_FILES = "* -[x]=data --exclude=data -[X]=read --exclude-from=read"
_OUTPUT = "-[o]=write --output=write --output-directory=write"


def _git_options(call: Call) -> None:
    """Judges those before the subcommand, and takes them away."""
    leading = parse_arguments(call.args, _OPTION_FLAGS, own_operands=0)
    for role, value in leading.values:
        call.treat(role, value)
        if role == "none":
            call.shell.read_text(value.partition("=")[2].lstrip("!"))
            if _SECRET_SETTING.search(value.partition("=")[0]):
                call.note(CREDENTIALS)
    if leading.unknown_flags:
        call.note(UNKNOWN_FLAG)
    call.args = leading.rest


def _git(call: Call) -> None:
    if call.args and call.args[0].startswith("-"):
        _git_options(call)
    subcommand = call.args[0] if call.args else ""
    if subcommand == "push":
        _push(call)
    elif subcommand == "config":
        _config(call)
    elif subcommand == "stash" and call.args[1:] and call.args[1].startswith("-"):
        call.args = ["stash", "push", *call.args[1:]]  # `git stash -m list` lists nothing.
        call.follow_table(OTHER)
    else:
        call.follow_table(OTHER)
    if call.args == ["rev-parse", "--show-toplevel"]:
        call.output = Stream(call.shell.place.root)
    elif subcommand in _CHANGES_THE_TREE and _changes_here(call):
        call.touch(".", "create")


_CHANGES_THE_TREE = frozenset(
    """add am apply checkout cherry-pick clean commit merge mv pull rebase reset restore revert rm
    switch init stash""".split()  # noqa: SIM905
)


def _git_extension(call: Call) -> None:
    """`git-lfs push` is `git lfs push`."""
    call.run(["git", call.name.removeprefix("git-"), *call.args])


def _changes_here(call: Call) -> bool:
    if call.args[0] == "stash":
        return call.args[1:2] not in (["list"], ["show"])
    return call.args[0] != "init" or all(arg.startswith("-") for arg in call.args[1:])


def _push(call: Call) -> None:
    parsed = parse_arguments(call.args[1:], _PUSH_FLAGS)
    long_flags = [flag.partition("=")[0] for flag in parsed.unknown_flags if len(flag) > 3]

    def given(*names: str) -> bool:  # git accepts any unambiguous start of a long flag.
        return any(name.startswith(flag) for name in names for flag in long_flags)

    refspecs = parsed.operands[1:]
    forced = "-f" in parsed.flags or given("--force-with-lease", "--mirror", "--prune")
    if forced or any(refspec.startswith("+") for refspec in refspecs):
        call.note(PUSH_FORCED)
    if given("--tags", "--follow-tags") or "tag" in refspecs:
        call.note(PUSH_TAGS)
    if not refspecs or given("--all", "--branches"):
        call.note(PUSH_UNNAMED)
    for refspec in refspecs:
        call.note(push_rule(refspec, call.shell.place.default_branch))
    if "-d" in parsed.flags or given("--delete") or any(ref[:1] == ":" for ref in refspecs):
        call.note(DISCARD)
    for role, value in (*parsed.values, *(("text", operand) for operand in parsed.operands)):
        call.treat(role, value)


def push_rule(refspec: str, default_branch: str | None) -> Rule:
    branch = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/").removeprefix("heads/")
    name = folded(branch)  # A branch is a file.
    if (default_branch and name == folded(default_branch)) or _PROTECTED.fullmatch(name):
        return PUSH_PROTECTED
    if name in ("", "head") or branch[0] == "@" or UNKNOWN in branch or "*" in branch:
        return PUSH_UNNAMED
    return PUSH_TAGS if _VERSION_TAG.fullmatch(branch) else PUSH


def _config(call: Call) -> None:
    parsed = parse_arguments(call.args[1:], _CONFIG_FLAGS)
    words, flags = parsed.operands, parsed.flags | set(parsed.unknown_flags)
    verb = words.pop(0) if words and words[0].replace("-", "").isalpha() else ""
    changes = ("unset", "edit", "-e", "remove-section", "rename-section", "set")
    reads = verb in ("get", "list") or any(flag.startswith("--get") for flag in flags)
    writes = any(
        word.startswith(changes) for word in (verb, *(f.removeprefix("--") for f in flags))
    )
    writes = writes or (len(words) > 1 and not reads)
    # One named setting is a plain read. A whole listing may hold a token.
    is_plain = len(words) == 1 and verb in ("", "get") and flags <= _CONFIG_READ_FLAGS
    call.note(GIT_READ if is_plain and not writes else SETTINGS)
    if words and _SECRET_SETTING.search(words[0]):
        call.note(CREDENTIALS)
    for role, value in parsed.values:
        if role == "file":
            call.touch(value, "write" if writes else "read")
    if writes and flags & {"--global", "--system"}:
        call.note(WRITE_OUTSIDE, "~/.gitconfig" if "--global" in flags else "/etc/gitconfig")
    elif writes and not (words and _PLAIN_SETTING.fullmatch(words[0])):
        call.note(CONTROL, ".git/config")


SUBJECT = Subject(
    rows=(
        Row("git log|show|diff|shortlog|whatchanged|rev-list", GIT_READ, _SHOWING, "revision"),
        Row("git range-diff|diff-tree|diff-index|diff-files", GIT_READ, _SHOWING, "revision"),
        Row("git status|ls-tree|check-ignore|check-attr", GIT_READ, "*", "list"),
        Row("git ls-files", GIT_READ, _LS_FILES, "list"),
        Row("git rev-parse|merge-base|describe|name-rev|show-ref|cherry", GIT_READ, "*", "printed"),
        Row("git for-each-ref|count-objects|show-branch|version", GIT_READ, "*", "data"),
        Row("git cat-file", GIT_READ, "-[epst]", "revision"),
        Row("git blame|annotate", GIT_READ, _BLAME, "revision"),
        Row("git grep", GIT_READ, _GREP, "pattern revision"),
        Row("git branch", GIT_READ, f"{_LISTING} -[arv]", "none"),
        Row("git branch -l|--list", GIT_READ, f"{_LISTING} -[arv]", "data"),
        Row("git tag -l|--list", GIT_READ, f"{_LISTING} -n", "data"),
        Row("git tag", GIT_READ, f"{_LISTING} -n", "none"),
        Row("git remote", GIT_READ, "-v --verbose", "none"),
        Row("git remote get-url", GIT_READ, "--push --all"),
        Row("git reflog", GIT_READ, _SHOWING, "none"),
        Row("git stash|reflog list|show", GIT_READ, _SHOWING, "revision"),
        Row("git worktree list", GIT_READ, "-v --porcelain", "none"),
        Row("git symbolic-ref", GIT_READ, "-q --quiet --short", "printed none"),
        Row("git submodule status", GIT_READ, "--recursive --cached", "list"),
        Row("git notes list|show", GIT_READ, "", "printed"),
        Row("git sparse-checkout list", GIT_READ, "", "none"),
        Row("git bisect log", GIT_READ, "", "none"),
        Row("git check-ref-format|check-mailmap", GIT_READ, "--branch", "printed"),
        Row("git fsck", GIT_READ, "--full --strict --unreachable --dangling --no-dangling", "none"),
        Row("git lfs ls-files|status|version", GIT_READ, "-l -s -n", "none"),
        Row("git add", GIT_STAGE, "--", "read"),
        Row("git commit", COMMIT, _MESSAGE, stdin="data"),
        Row("git tag -a|-s|-m|-d|-f|--delete|--annotate", HISTORY, _MESSAGE, stdin="data"),
        Row("git merge|revert|cherry-pick|notes|am", HISTORY, _MESSAGE, stdin="data"),
        Row("git switch|reset|update-ref", HISTORY, _MESSAGE, stdin="data"),
        Row("git checkout", HISTORY),
        Row("git checkout ... .", DISCARD),
        Row("git checkout|switch --|-f|--force|--discard-changes", DISCARD),
        Row("git stash", HISTORY, _MESSAGE, "data"),
        Row("git rebase", HISTORY, "-[x]=script --exec=script --exe=script --ex=script"),
        Row("git branch -m|-M|-c|-f|-u|--move|--force", HISTORY),
        Row("git branch -d|-D|--delete", DISCARD),
        Row("git reset --hard|--har|--ha", DISCARD),
        Row("git stash drop|clear", DISCARD),
        Row("git clean", DISCARD, "-[e]=data --exclude=data"),
        Row("git restore", DISCARD, "-- -[s]= --source= -[S]:list --staged:list", "write"),
        Row("git rm", DISCARD, "-- --cached:list", "delete"),
        Row("git mv", HISTORY, "--", "moved* into"),
        Row("git init", HISTORY, "-[b]= --initial-branch=", "write"),
        Row("git worktree add", HISTORY, "-[bB]= --reason=data", "write text"),
        Row("git worktree remove|move", DISCARD, "", "write"),
        Row("git archive|format-patch", OTHER, _OUTPUT),
        Row("git bisect run", OTHER, "", "command"),
        Row("git submodule foreach", OTHER, "", "line"),
        Row("git fetch|pull|ls-remote|submodule|lfs", TRANSFER, "--upload-pack=script"),
        Row("git clone", TRANSFER, "-[bocj]= --branch= --depth= --origin= --filter=", "text write"),
        Row("git remote show|update|prune", TRANSFER),
        Row("git remote add|remove|rm|rename|set-url", SETTINGS),
        Row("git subtree push", PUSH_UNNAMED),
        Row("git send-pack|http-push", PUSH_UNNAMED),
        Row("git svn|p4 dcommit|set-tree|submit", PUSH_UNNAMED),
        Row("git flow release|hotfix publish", PUSH_PROTECTED),
        Row("git flow ... finish -p|--push", PUSH_PROTECTED),
        Row("git send-email|imap-send|request-pull|daemon|instaweb|svn", TRANSFER),
        Row("git difftool|mergetool", OTHER, "-[x]=script --extcmd=script"),
        Row("git bundle create", OTHER, "", "write text"),
        Row("git apply", HISTORY, "--directory=write", "read"),
        Row("git checkout-index", OTHER, "--prefix=write"),
        Row("git lfs migrate import|export", REWRITE_ALL),
        Row("git-filter-repo|bfg", REWRITE_ALL),
        Row("git filter-branch|filter-repo", REWRITE_ALL),
        Row("git reflog expire", REWRITE_ALL),
        Row("git reflog delete|drop", DISCARD),
        Row("git gc|prune|repack", DISCARD),
        Row("git credential|credential-*|secret|crypt", CREDENTIALS),
    ),
    handlers={"git": _git, "git-lfs|git-push|git-svn|git-flow|git-secret": _git_extension},
)
