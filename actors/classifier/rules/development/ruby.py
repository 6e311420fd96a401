"""The Ruby toolchain."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CHECK,
    CREDENTIALS,
    NETWORK,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    TASK,
    WRAPPER,
)
from actors.classifier.judging.rows import Entry, Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.development.choices import limited

_RSPEC = """-[bwn] -[eE]=data -[tf]= -[o]=write --example=data --tag= --format= --fail-fast --seed=
    --order= --backtrace --only-failures --next-failure --no-color --color --force-color --out=write
    --dry-run --profile --no-profile --warnings --pattern=target --exclude-pattern=data"""
_RUBOCOP = """--only= --except= -[f]= --format= -[PDlESFL] --parallel --lint --no-color --color
    --display-cop-names --extra-details --fail-level= --fail-fast --force-exclusion --show-cops
    --list-target-files --display-only-fail-level-offenses --cache= -[c]=read --config=read --no-fix
    -[aAx]:write --autocorrect:write --autocorrect-all:write --fix:write -[o]=write --out=write"""
# Any other format is a class, which is loaded from the file of that name.
_RSPEC_FORMATS = "p|progress|d|doc|documentation|j|json|h|html|f|failures"
_RUBOCOP_FORMATS = (
    "[a-z]|progress|simple|clang|emacs|files|fuubar|github|html|json|junit|markdown|offenses"
    "|pacman|quiet|tap|worst"
)
_BRAKEMAN = """-[qAz] -[wftx]= -[p]=read -[o]=write --quiet --no-pager --no-color --no-progress
    --format= --confidence-level= --no-exit-on-warn --no-exit-on-error --exit-on-warn --summary
    --run-all-checks --skip-files=data --only-files=data --path=read --output=write"""
_ERB_LINT = "--lint-all --format= --enable-all-linters --config=read -a:write --autocorrect:write"
_BUNDLE = "--name-only --paths --version --without-group= --only-group= --dry-run --ruby"
_GEM = "-[ladie] --local --all --details --installed --exact --no-versions -[v]= --version="
_SYNTAX_CHECK = Entry(Row("ruby -c", CHECK, "-[cw]", "read"))


def _ruby(call: Call) -> None:
    # After a script's name, `-c` is the script's own.
    if call.args[:1] in (["-c"], ["-cw"], ["-wc"]) or call.args[:2] == ["-w", "-c"]:
        call.follow(_SYNTAX_CHECK)
    else:
        call.follow_table()


SUBJECT = Subject(
    rows=(
        Row("ruby", SCRIPT_FILE, "-[e]=code -[rI]=", "run", stdin="code"),
        Row("ruby -i", REWRITE, "-[e]=code -[rI]=", "write"),
        Row("rvm list|current", READ, "", "none"),
        Row("bundle|bundler|rbenv|gem exec|e", WRAPPER, "", "command"),
        Row("bundle list|show|check|platform|licenses|version", READ, _BUNDLE, "printed"),
        Row("bundle info", READ, "--path --version", "printed"),
        Row("gem list|info|which|contents|dependency|env|environment", READ, _GEM, "printed"),
        Row("bundle outdated|audit", NETWORK),
        Row("bundle config ... *.com|*.org|*.io|*.net", CREDENTIALS),
        Row("bundle config without", TASK, "", "data"),  # Groups of gems, such as `production`.
        Row("bundle config set without", TASK, "", "data"),
        Row("rspec", CHECK, _RSPEC, "target"),
        Row("rubocop|standardrb", CHECK, _RUBOCOP, "read"),
        Row("brakeman", CHECK, _BRAKEMAN, "read"),
        Row("reek", CHECK, "-f= --format= -c=read --config=read -s --single-line", "read"),
        Row("erb_lint|erblint", CHECK, _ERB_LINT, "read"),
        Row("haml-lint|slim-lint|flog|flay|fasterer", CHECK, "", "read"),
        Row("steep check", CHECK, "", "read"),
        Row("srb tc|typecheck", CHECK, "", "target"),
        Row("gem build", REWRITE, "-o=write --output=write"),
        Row("gem push|yank|owner", RELEASE),
        Row("gem signin|signout|cert", CREDENTIALS),
    ),
    options={"bundle": "--without=data"},
    handlers={
        "ruby": _ruby,
        "rspec": limited({"-f|--format": _RSPEC_FORMATS}),
        "rubocop|standardrb": limited({"-f|--format": _RUBOCOP_FORMATS}),
    },
)
