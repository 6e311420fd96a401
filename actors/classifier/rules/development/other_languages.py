"""Languages whose tools need only a few rows each."""

from actors.classifier.rules.common import (
    CHECK,
    CREDENTIALS,
    DROP_DATA,
    INSTALL,
    MIGRATION,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    TASK,
)
from actors.classifier.table import Row, Subject

_SHELLCHECK = "-[xa] -[eSsf]= --severity= --shell= --exclude= --format= --external-sources"

SUBJECT = Subject(
    rows=(
        Row("perl", SCRIPT_FILE, "-[eE]=code -[MI]=", "run", stdin="code"),
        Row("perl -i", REWRITE, "-[eE]=code -[MI]=", "write"),
        Row("osascript|lua|Rscript|julia|elixir", SCRIPT_FILE, "-[e]=code", "run", stdin="code"),
        Row("shellcheck", CHECK, _SHELLCHECK, "read"),
        Row("shfmt", CHECK, "-d -l -s -i= -ci -w:write", "read"),
        Row("yamllint|hadolint|actionlint", CHECK, "--strict --no-color", "read"),
        Row("markdownlint", CHECK, "-f:write --fix:write", "read"),
        Row("mix test|compile|credo", CHECK, "--warnings-as-errors --strict --trace", "target"),
        Row("mix format", REWRITE),
        Row("mix format --check-formatted", CHECK, "", "read"),
        Row("mix deps.*|archive.install|local.*", INSTALL),
        Row("mix ecto.*", MIGRATION),
        Row("mix ecto.drop", DROP_DATA),
        Row("mix hex.publish|hex.retire|hex.owner", RELEASE),
        Row("mix hex.user|hex.organization", CREDENTIALS),
        Row("flutter|dart test|analyze", CHECK, "--coverage --name=data --no-pub", "target"),
        Row("flutter|dart run|build|create|clean|format|fix|compile", TASK),
        Row("flutter|dart pub|upgrade", INSTALL),
        Row("flutter|dart pub publish", RELEASE),
        Row("flutter|dart pub token|login|logout", CREDENTIALS),
        Row("zig|cabal|stack build|test", CHECK, "", "none"),
        Row("cabal|stack|luarocks upload", RELEASE),
    ),
)
