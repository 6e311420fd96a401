"""The PHP toolchain."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CHECK,
    CREDENTIALS,
    INSTALL,
    READ,
    REWRITE,
    SCRIPT_FILE,
    TASK,
    WRAPPER,
)
from actors.classifier.judging.rows import Entry, Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.development.choices import limited
from actors.classifier.rules.development.task_names import task_rule
from actors.classifier.rules.development.tasks import runner

_PHPUNIT = """--filter=data --testsuite= --group= --exclude-group= --testdox --stop-on-failure
    --no-coverage --colors --parallel -c=read --configuration=read --stop-on-error --stop-on-defect
    --fail-on-warning --fail-on-risky --list-tests --list-groups --list-suites --order-by= --debug
    --random-order-seed= --display-warnings --display-deprecations --display-skipped --no-progress
    --display-notices --display-errors --coverage-text --coverage --min= --compact --bail --dirty
    -v --verbose --do-not-cache-result --log-junit=write --coverage-clover=write
    --coverage-html=write"""
_PHPSTAN = """-l= --level= --no-progress --memory-limit= --error-format= --no-ansi --no-interaction
    -[vqn] -c=read --configuration=read --debug"""
_PSALM = """--no-cache --no-progress --show-info --output-format --threads --stats --no-diff -m
    --find-unused-code --find-dead-code --taint-analysis --monochrome"""
_PHPCS = """-[psnqvw] --standard --no-cache --report --extensions --ignore --colors --no-colors
    --severity --warning-severity --error-severity --parallel --sniffs --exclude -i"""
_PHPCS_CHOICES = {  # As paths, these load PHP.
    "--standard": r"[\w,-]+|\.?phpcs\.xml(?:\.dist)?",
    "--report": "full|summary|source|code|json|xml|checkstyle|csv|emacs|diff|junit",
}
_FIXER = "-- -[vqn] --diff --verbose --format= --using-cache= --show-progress= --allow-risky="
_COMPOSER = """-[tDiNPsrvqn] --tree --direct --installed --locked --name-only --path --platform
    --no-dev --recursive --format= -[f]= --strict --no-check-all --no-check-publish --no-check-lock
    --check-lock --with-dependencies --lock --no-ansi --no-interaction --no-plugins --quiet
    --self"""
_COMPOSER_READS = (
    "show|info|why|why-not|prohibits|depends|validate|licenses|check-platform-reqs|suggests"
)
_SYNTAX_CHECK = Entry(Row("php", CHECK, "-l --syntax-check", "read"))
# By the number of arguments. Not `-i`, which prints the whole environment.
_INFORMATION = {1: ("-m", "--modules", "--ini"), 2: ("--ri", "--re", "--rf", "--rc")}
_SECRET_SETTINGS = "*-oauth*|*-token*|http-basic*|bearer*"
_run_script = runner("--no-interaction -n")


def _php(call: Call) -> None:
    # After a script's name, these flags are the script's own.
    if call.args and call.args[0] in _INFORMATION.get(len(call.args), ()):
        call.note(READ)
    elif call.args[:1] in (["-l"], ["--syntax-check"]) and not any(
        arg.startswith("-") for arg in call.args[1:]
    ):
        call.follow(_SYNTAX_CHECK)
    else:
        call.follow_table()


def _composer(call: Call) -> None:
    """Anything that is not one of Composer's own commands is a script."""
    if call.has_row() or not call.args:
        call.follow_table()
    elif call.args[0] in ("run", "run-script") and call.args[1:]:
        call.args = call.args[1:]
        _run_script(call)
    elif call.args[0] == "test" or task_rule(call.args[0]) is not CHECK:
        _run_script(call)
    else:  # Composer completes a name, so `check` may be one of its commands.
        call.follow_table(TASK)


SUBJECT = Subject(
    rows=(
        Row("php", SCRIPT_FILE, "-[r]=code -[d]=", "run", stdin="code"),
        Row(f"composer {_COMPOSER_READS}", READ, _COMPOSER, "printed"),
        Row("composer exec", WRAPPER, "", "command"),
        Row("composer create-project|global|self-update|dump-autoload|i|u", INSTALL),
        Row(f"composer config ... {_SECRET_SETTINGS}", CREDENTIALS),
        Row("phpunit|pest", CHECK, _PHPUNIT, "target"),
        Row("phpstan", CHECK, _PHPSTAN, "none"),
        Row("phpstan analyse|analyze", CHECK, _PHPSTAN, "read"),
        Row("psalm", CHECK, _PSALM, "read"),
        Row("phpcs", CHECK, _PHPCS, "read"),
        Row("phpmd * text|ansi|json|xml|github", CHECK, "--exclude=data --strict", "read"),
        Row("parallel-lint|phplint", CHECK, "--exclude=data --no-progress --colors", "read"),
        Row("pint --test", CHECK, "-- -[vq] --dirty --preset= --format= --parallel", "read"),
        Row("php-cs-fixer check", CHECK, _FIXER, "read"),
        Row("php-cs-fixer fix --dry-run", CHECK, _FIXER, "read"),
        Row("rector --dry-run", CHECK, "-- --no-progress-bar", "none"),
        Row("rector process --dry-run", CHECK, "-- --no-progress-bar", "read"),
        Row("phpcbf|php-cs-fixer|pint|rector", REWRITE),
    ),
    handlers={
        "php": _php,
        "composer": _composer,
        "phpunit|pest": limited({"--coverage-text": "(?P<file>.+)"}),
        "phpstan": limited({"-c|--configuration": r".*\.neon(?:\.dist)?"}),
        "phpcs": limited(_PHPCS_CHOICES),
    },
)
