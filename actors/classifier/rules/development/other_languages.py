"""Languages whose tools need only a few rows each."""

from actors.classifier.judging.common import (
    CHECK,
    CREDENTIALS,
    DROP_DATA,
    INSTALL,
    MIGRATION,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
)
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject

_MIX_TEST = """--warnings-as-errors --trace --cover --failed --stale --only= --exclude= --include=
    --seed= --max-failures= --max-cases= --slowest= --timeout= --no-start --no-color --color"""
_MIX_COMPILE = "--warnings-as-errors --all-warnings --force --no-deps-check --verbose"
_CREDO = "--strict --all -a --format= --only= --ignore= --min-priority="

SUBJECT = Subject(
    rows=(
        Row("perl", SCRIPT_FILE, "-[eE]=code -[MI]=", "run", stdin="code"),
        Row("perl -i", REWRITE, "-[eE]=code -[MI]=", "write"),
        Row("osascript|lua|Rscript|julia|elixir", SCRIPT_FILE, "-[e]=code", "run", stdin="code"),
        Row("mix test", CHECK, _MIX_TEST, "target"),
        Row("mix compile", CHECK, _MIX_COMPILE, "none"),
        Row("mix credo", CHECK, _CREDO, "target"),
        Row("mix credo gen.*", REWRITE),
        Row("mix dialyzer", CHECK, "--format= --quiet", "none"),
        Row("mix deps|deps.tree|app.tree|phx.routes", READ, "--all --only=", "none"),
        Row("mix xref graph|callers", READ, "--label= --sink=list --source=list", "printed"),
        Row("mix format", REWRITE),
        Row("mix format --check-formatted", CHECK, "-- --dry-run", "read"),
        Row("mix deps.get|deps.update|deps.clean|deps.unlock|archive.install|local.*", INSTALL),
        Row("mix ecto.*", MIGRATION),
        Row("mix ecto.drop", DROP_DATA),
        Row("mix hex.publish|hex.retire|hex.owner", RELEASE),
        Row("mix hex.user|hex.organization", CREDENTIALS),
        Row("zig fmt --check", CHECK, "", "read"),
        Row("zig|cabal|stack build|test", CHECK, "", "none"),
        Row("cabal|stack|luarocks upload", RELEASE),
    ),
)
