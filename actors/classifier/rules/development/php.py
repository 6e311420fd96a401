"""The PHP toolchain."""

from actors.classifier.call import Call
from actors.classifier.rules.common import (
    CHECK,
    CREDENTIALS,
    INSTALL,
    REWRITE,
    SCRIPT_FILE,
    TASK,
    WRAPPER,
)
from actors.classifier.rules.development.task_names import task_rule
from actors.classifier.rules.development.tasks import runner
from actors.classifier.table import Row, Subject

_PHPUNIT = """--filter=data --testsuite= --group= --exclude-group= --testdox --stop-on-failure
    --no-coverage --colors --parallel"""
_SECRET_SETTINGS = "*-oauth*|*-token*|http-basic*|bearer*"
_run_script = runner("--no-interaction -n")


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
        Row("composer exec", WRAPPER, "", "command"),
        Row("composer create-project|global|self-update|dump-autoload|i|u", INSTALL),
        Row(f"composer config ... {_SECRET_SETTINGS}", CREDENTIALS),
        Row("phpunit|pest", CHECK, _PHPUNIT, "target"),
        Row("phpstan analyse|analyze", CHECK, "-l= --level= --no-progress --memory-limit=", "read"),
        Row("phpcs|psalm", CHECK, "--standard= --no-cache", "read"),
        Row("phpcbf|php-cs-fixer|pint|rector", REWRITE),
    ),
    handlers={"composer": _composer},
)
