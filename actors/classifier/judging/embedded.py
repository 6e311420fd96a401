"""Code and SQL inside a command. Neither is interpreted: both are searched for what is Tier C."""

import re

from actors.classifier.judging import code_literals, common, sensitive, wipes
from actors.classifier.judging.invocation import Invocation
from actors.classifier.judging.paths import Access
from actors.classifier.shell.values import DOWNLOADED_NAME
from actors.classifier.shell.words import decode_escapes
from events.patterns import lazily

_CLIENT_ESCAPE = lazily(r"^[ \t]*+(?:\\!|\.shell|\.system|system )(.*)", re.MULTILINE)

_STRING = r"""'((?:[^'\\\n]++|\\.)*+)'|"((?:[^"\\\n]++|\\.)*+)"|`([^`]*+)`"""
_CALL = lazily(r"\b(\w{2,24}+)(?:[ \t]*+\([\s\[]*+|[ \t]++)(?=[fr]?['\"`])[fr]?|(?=`)")
_NEXT_STRING = lazily(rf"[\s,\[]*+(?:{_STRING})")
_RUNS = lazily(
    r"(?i)system|popen|shell_exec|passthru|proc_open|exec\w*|spawn\w*|run|call|check_\w+|get\w*output|\w*script"
)
_QUERIES = lazily(r"(?i)exec\w*|query\w*|run|sql|raw|text")
_FILE_CALLS: tuple[tuple[re.Pattern[str], Access], ...] = (
    (lazily(r"rmtree|rm_rf|rm_r|rmSync|rm|removedirs|rmdirSync|remove_(?:tree|dir)"), "sweep"),
    (lazily(r"remove|unlink(?:Sync)?|delete"), "delete"),
    (lazily(r"(?:write|append)File(?:Sync)?|file_put_contents|makedirs|mkdir\w*"), "write"),
    (
        lazily(r"write_(?:text|bytes)|writeTextFile(?:Sync)?|createWriteStream|chmod\w*"),
        "write",
    ),
    (
        lazily(
            r"open|Path|createReadStream|read\w*|file|file_get_contents|load_dotenv|dotenv_values"
        ),
        "read",
    ),
)
_COPIES = lazily(r"copy(?:2|file|tree|File|FileSync)?|cp(?:Sync|_r)?|move|mv|rename(?:Sync)?")
_PATH_METHOD = lazily(r"\)\.(write_text|write_bytes|unlink|mkdir|chmod)\(")
_QUOTED_COMMAND = lazily(r"(?:\bqx|%x)[({\[/]([^)}\]\n]{1,500}+)")
_EVALUATES = lazily(r"(?<![\w.])(?:exec\(|eval\b|Function\()|\b(?:system|execSync)\((?!['\"])")
_EVALUATES_A_DOWNLOAD = lazily(
    r"(?<![\w.])(?:exec|eval)[( ][^;\n]{0,80}?"
    r"(?:urlopen|(?:requests|httpx|HTTP)\.get|\bfetch|URI\.open|file_get_contents(?=\(.http))\("
    r"|\.then\(eval\)"
)
_PRINTS_ENVIRONMENT = lazily(
    r"\b(?:p?print|log|dumps|stringify|puts|pp?)[( ](?:dict\()?(?:os\.environ|process\.env|ENV)"
    r"(?:\.to_h|\.inspect)?(?:[),;]|$)"
)
_WRITE_MODE = lazily(r"[wax][bt+]*|r[bt]?\+")
_READS_ENVIRONMENT = lazily(
    r"""(?:env\.|(?:environ|env|ENV|ENVIRON|getenv)(?:\.get)?[\[({]['"]?)(\w++)"""
)


def judge_sql(call: Invocation, sql: str) -> None:
    for escape in _CLIENT_ESCAPE.finditer(sql):
        call.run_script(escape[1])
    if wipes.query_empties_a_store(sql):
        call.note(common.DROP_DATA)
    if " " not in sql:
        call.mention(sql)


def judge_code(call: Invocation, code: str) -> None:
    call.note(common.INLINE_CODE)
    if code.lstrip("\0 \n").startswith(DOWNLOADED_NAME):
        call.note(common.REMOTE_SCRIPT)
    if (call.stdin.downloaded and _EVALUATES.search(code)) or _evaluates_a_download(call, code):
        call.note(common.REMOTE_SCRIPT)
    mentions_environment = "env" in code.lower()
    if mentions_environment and _PRINTS_ENVIRONMENT.search(code):
        call.note(common.SECRET_VARIABLE)
    if mentions_environment and any(
        map(sensitive.is_secret_name, _READS_ENVIRONMENT.findall(code))
    ):
        call.note(common.SECRET_VARIABLE)
    if wipes.code_empties_a_store(code):
        call.note(common.DROP_DATA)
    if call.name == "osascript" and "with administrator privileges" in code:
        call.run(["sudo"])
    if call.name in ("perl", "ruby"):
        for quoted in _QUOTED_COMMAND.finditer(code):
            call.run_script(quoted[1])
    call.shell.budget.spend(min(len(code), code_literals.MAX_CODE) // 8)
    folded, at = code_literals.fold(code), 0
    while found := _CALL.search(folded, at):
        strings, at = _strings_at(call, folded, found.end())
        if strings:
            method = _PATH_METHOD.match(folded, at) if found[1] == "Path" else None
            _judge_call(call, method[1] if method else found[1] or "`", strings)
    call.shell.read_text(code)


def _evaluates_a_download(call: Invocation, code: str) -> bool:
    starts = code.count("eval") + code.count("exec")
    call.shell.budget.spend(starts * 4)
    return bool(starts and _EVALUATES_A_DOWNLOAD.search(code))


def _strings_at(call: Invocation, code: str, start: int) -> tuple[list[str], int]:
    """The string literals that open an argument list, and where to search next."""
    strings, at = [], start
    call.shell.budget.spend(4)
    while found := _NEXT_STRING.match(code, at):
        call.shell.budget.spend(2)
        strings.append(decode_escapes(found[1] or found[2] or found[3] or ""))
        at = found.end()
    if not strings:  # An unclosed quote was searched to the end of its line, or further.
        call.shell.budget.spend((len(code) - start) // 256)
    return strings, max(at, start + 1)


def _judge_call(call: Invocation, function: str, strings: list[str]) -> None:
    if function == "`":
        if call.name in ("perl", "ruby", "php"):
            call.run_script(strings[0])
        return
    if _QUERIES.fullmatch(function):
        judge_sql(call, strings[0])
    if _RUNS.fullmatch(function):
        if " " in strings[0] or len(strings) == 1:
            call.run_script(strings[0])
        else:
            call.run(strings)
    if _COPIES.fullmatch(function) and len(strings) == 2:
        call.touch(strings[0], "read")
        call.touch(strings[1], "write")
    for names, access in _FILE_CALLS:
        if names.fullmatch(function):
            writes = function == "open" and any(map(_WRITE_MODE.fullmatch, strings[1:2]))
            call.touch(strings[0], "write" if writes else access)
