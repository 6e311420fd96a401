"""The Ruby toolchain."""

from actors.classifier.rules.common import (
    CHECK,
    CREDENTIALS,
    NETWORK,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    WRAPPER,
)
from actors.classifier.table import Row, Subject

_RSPEC = """-e=data --example=data -t= --tag= -f= --format= --fail-fast --seed= --order= -b
    --backtrace --only-failures --next-failure --no-color --color -o=write --out=write"""
_RUBOCOP = """--only= --except= -f= --format= -P --parallel -D -l --lint --no-color -a:write
    -A:write -x:write --autocorrect:write --autocorrect-all:write --fix:write -o=write"""

SUBJECT = Subject(
    rows=(
        Row("ruby", SCRIPT_FILE, "-[e]=code -[rI]=", "run", stdin="code"),
        Row("ruby -i", REWRITE, "-[e]=code -[rI]=", "write"),
        Row("bundle|bundler|rbenv|gem exec|e", WRAPPER, "", "command"),
        Row("bundle|gem list", READ, "", "printed"),
        Row("bundle outdated|audit", NETWORK),
        Row("bundle config ... *.com|*.org|*.io|*.net", CREDENTIALS),
        Row("rspec", CHECK, _RSPEC, "target"),
        Row("rubocop|standardrb", CHECK, _RUBOCOP, "read"),
        Row("gem build", REWRITE, "-o=write --output=write"),
        Row("gem push|yank|owner", RELEASE),
        Row("gem signin|signout|cert", CREDENTIALS),
    ),
)
