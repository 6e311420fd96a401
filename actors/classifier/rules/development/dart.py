"""The Dart and Flutter toolchain."""

from actors.classifier.judging.common import CHECK, CREDENTIALS, INSTALL, READ, RELEASE, TASK
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.development.choices import limited

_TEST = """--coverage --branch-coverage --no-pub -n=data --name=data -N=data --plain-name=data -r=
    --reporter= -t= --tags= -x= --exclude-tags= -j= --concurrency= --timeout= --fail-fast -v
    --verbose --machine --no-color --run-skipped --test-randomize-ordering-seed= --total-shards=
    --shard-index= --chain-stack-traces -p= --platform= --file-reporter= --coverage-path=write"""
_ANALYZE = """--fatal-infos --fatal-warnings --no-fatal-infos --no-fatal-warnings --no-pub --format=
    --no-congratulate --no-preamble --current-package -v --verbose"""
_FORMAT = "-- -[ol]= --output= --set-exit-if-changed --line-length= --page-width= --show="
_BUILD = "--debug --profile --release --no-pub --flavor= --split-per-abi --target-platform="
_DEPS = "-s= --style= --dev --no-dev --json --executables"
_CHOICES = {
    "-o|--output": "none|show|json",  # The default is `write`.
    "--file-reporter": r"\w+:(?P<file>.+)",
}

SUBJECT = Subject(
    rows=(
        Row("flutter test", CHECK, _TEST, "target"),
        Row("dart test", CHECK, f"{_TEST} --coverage=write", "target"),
        Row("flutter|dart analyze", CHECK, _ANALYZE, "target"),
        Row("dart format -o|--output", CHECK, _FORMAT, "read"),
        Row("dart fix -n|--dry-run", CHECK, "--", "read"),
        Row("flutter build apk|appbundle|web|linux|windows|bundle", CHECK, _BUILD, "none"),
        Row("flutter doctor|devices", READ, "-v --verbose --machine", "none"),
        Row("flutter|dart pub deps", READ, _DEPS, "none"),
        Row("flutter|dart run|build|create|clean|format|fix|compile", TASK),
        Row("flutter|dart pub|upgrade", INSTALL),
        Row("flutter|dart pub publish", RELEASE),
        Row("flutter|dart pub token|login|logout", CREDENTIALS),
    ),
    handlers={"flutter|dart": limited(_CHOICES)},
)
