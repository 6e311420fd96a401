"""Version control other than git: Jujutsu, Mercurial, Sapling and Subversion."""

from actors.classifier.judging.arguments import parse_arguments, parse_flags
from actors.classifier.judging.call import Call
from actors.classifier.judging.common import CREDENTIALS, NETWORK, READ, TEAR_DOWN
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.development.git import PUSH_FORCED, PUSH_UNNAMED, push_rule

CHANGE = Rule("vcs.change", "B", "may change the repository or its history")

_MESSAGE = "-[m]=data --message=data"
_BRANCHES = parse_flags("-[bB]=branch --bookmark=branch --branch=branch --to=branch")


def _pushes_branches(call: Call) -> None:
    words = call.words()
    if words[:1] != ["push"] and words[:2] != ["git", "push"]:
        call.follow_table()
        return
    parsed = parse_arguments(call.args, _BRANCHES)
    branches = [value for role, value in parsed.values if role == "branch"]
    for branch in branches or [""]:
        is_pattern = ":" in branch
        call.note(
            PUSH_UNNAMED if is_pattern else push_rule(branch, call.shell.place.default_branch)
        )
    if {"--all", "--tracked", "--deleted"}.intersection(call.args):
        call.note(PUSH_UNNAMED)
    if {"-f", "--force"}.intersection(call.args):
        call.note(PUSH_FORCED)
    call.follow_table(NETWORK)


SUBJECT = Subject(
    rows=(
        # Even `jj status` records the working copy, so no jj command only reads.
        Row("jj|hg|sl|svn", CHANGE, _MESSAGE),
        Row("hg|svn status|st|diff", READ, "-q", "none"),
        Row("hg|sl|svn clone|pull|checkout|co|update|up|push", NETWORK),
        Row("jj git fetch|clone|push", NETWORK),
        Row("svn commit|ci|import", PUSH_UNNAMED, _MESSAGE),
        Row("svn delete|del|rm|remove ... *://*|^/*", TEAR_DOWN, _MESSAGE),
        Row("svn auth", CREDENTIALS),
    ),
    options={"jj|hg|sl": "-R=folder --repository=folder"},
    handlers={"jj|hg|sl": _pushes_branches},
)
