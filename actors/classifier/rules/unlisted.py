"""Scripts, frameworks' consoles and unknown programs, judged by the words that they are given."""

from actors.classifier.judging import sensitive, wipes
from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CREDENTIALS,
    DROP_DATA,
    MIGRATION,
    RELEASE,
    UNRECOGNISED,
)
from actors.classifier.rules import signs
from actors.classifier.rules.operations.verbs import asks_for_help, reveals_a_secret
from events.patterns import lazily

_MAX_ARGUMENTS = 8
_SUBCOMMAND = lazily(r"(?!.*\.(?:[cm]?[jt]sx?|py|rb|php|sh|go|json|ya?ml|md)\Z)\w[\w:./-]*")
_HOW_FAR = lazily(r"--?(?:all|drop)|(?:VERSION|--?(?:t|to|target|batch|version|to-version))=0+")
_GENERATES = frozenset(("generate", "g", "make", "new", "create", "revision", "add", "gen"))
_UNDOES_A_GENERATOR = ("rails", "destroy")
_TAKES_CODE = lazily(
    r"runner|r|tinker|shell(?:_plus)?|dbshell|console|c|repl|(?:php[:-])?eval|ev|-e|query|sqlq"
    r"|(?:\w+[:-])+(?:sql|query|cli)|sql|execute|exec|rpc"
)
_PRINTS = lazily(r"\b(?:puts|pp?|print\w*|echo|dump|dd|var_dump|log|inspect)\b")
_FRAMEWORK_SECRET = lazily(r"\.credentials\b|app\.key|DATABASES")


def judge(call: Call) -> None:
    if asks_for_help(call) or (call.name, call.args[0]) == _UNDOES_A_GENERATOR:
        return
    args = call.args[:_MAX_ARGUMENTS]
    if call.rule is UNRECOGNISED and args[0] == "publish":
        call.note(RELEASE)
    if "down" in args and ("-v" in args or "--volumes" in args):  # A wrapper of Compose.
        call.note(DROP_DATA)
    words = _subcommand_words(args)
    if _GENERATES.isdisjoint(words[:2]) and (rule := signs.rule_for(words, call.rule is MIGRATION)):
        call.note(rule)
    if reveals_a_secret(call):
        call.note(CREDENTIALS)
    _judge_code(call)


def _subcommand_words(args: list[str]) -> list[str]:
    """A script's own name says nothing for certain, and neither does a message."""
    words: list[str] = []
    for at, arg in enumerate(args):
        is_a_path = "/" in arg and not arg.startswith("migrate/")
        if _HOW_FAR.fullmatch(arg) or (_SUBCOMMAND.fullmatch(arg[:80]) and not is_a_path):
            is_a_name = at and args[at - 1] in ("--name", "-n", "-m", "--message", "--filter")
            words += () if is_a_name else signs.words_of(arg[:80])
        elif arg in ("--dry-run", "--pretend", "--dump-sql"):
            words.append("dry")
    return words


def _judge_code(call: Call) -> None:
    """What follows `rails runner` or `artisan tinker`, or is piped to them."""
    at = next((at for at, arg in enumerate(call.args[:4]) if _TAKES_CODE.fullmatch(arg)), None)
    if at is None:
        return
    for code in filter(None, (*call.args[at + 1 : at + _MAX_ARGUMENTS], call.stdin.gist)):
        with call.shell.also_marking(code):
            if wipes.query_empties_a_store(code.partition("=")[2] if code[:2] == "--" else code):
                call.note(DROP_DATA)
            if _PRINTS.search(code) and (
                _FRAMEWORK_SECRET.search(code) or sensitive.names_secret_variable(code)
            ):
                call.note(CREDENTIALS)
