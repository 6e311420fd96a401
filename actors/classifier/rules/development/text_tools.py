"""sed and awk, whose scripts can write files and run commands."""

import re

from actors.classifier.judging.arguments import parse_arguments, parse_flags
from actors.classifier.judging.call import Call
from actors.classifier.judging.common import FILTER, READ, UNKNOWN_FLAG
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from events.patterns import lazily

_SED_FLAGS = parse_flags(
    """-- -[nErsuz] -[e]=pattern -[f]=run --expression=pattern --file=run --quiet --silent
    --regexp-extended --in-place:write -i:write"""
)
_ADDRESS = r"(?:\d++|\$|/(?:[^/\\\n\[]|\\.|\[[^\]/\\\n\[]++\])*+/)"
_PRINTS_ONLY = lazily(rf"(?:(?:{_ADDRESS}(?:,(?:{_ADDRESS}|\+\d++))?)? *+[pq=] *+(?:;|\Z) *+)++")
_SED_FILE = lazily(r"(?:^|[;{\d$/])[gp]? *+([wWrR]) ++([^\s;]++)$", re.MULTILINE)
_SED_RUNS = lazily(r"(?:^|;) *+\d*+ *+e (.*)", re.MULTILINE)
_IN_PLACE = lazily(r"-([nErsuz]*)[iI].*")
_AWK_PIPE = lazily(r'\| *+"([^"]++)"|"([^"]++)" *+\| *+getline')
_AWK_WRITE = lazily(r'>>? *+"([^"]++)"')


def _sed(call: Call) -> None:
    # `-i` takes its suffix attached, or on BSD as an argument that is usually empty.
    args = ["-i" if _IN_PLACE.fullmatch(arg) else arg for arg in call.args if arg]
    parsed = parse_arguments(args, _SED_FLAGS)
    scripts = [value for role, value in parsed.values if role == "pattern"]
    script_files = [value for role, value in parsed.values if role == "run"]
    files = parsed.operands
    if not scripts and not script_files:
        scripts, files = files[:1], files[1:]
    elif files and args[0] == files[0]:  # BSD's sed would take that operand for the script.
        call.note(UNKNOWN_FLAG)
    call.minds_production = bool(parsed.operand_role)
    for file in files:
        call.treat(parsed.operand_role or "read", file)
    for file in script_files:
        call.treat("run", file)
    prints = bool(scripts) and all(map(_PRINTS_ONLY.fullmatch, scripts))
    call.note(READ if prints and not parsed.operand_role else FILTER)
    for script in scripts if prints else ():
        call.treat("data", script)
    if parsed.unknown_flags:
        call.note(UNKNOWN_FLAG)
    for script in () if prints else scripts:
        for letter, file in _SED_FILE.findall(script):
            if not file.endswith(("/", "/g")):  # More likely the end of a substitution.
                call.touch(file, "write" if letter in "wW" else "read")
        for command in _SED_RUNS.findall(script):
            call.treat("script", command)


def _awk(call: Call) -> None:
    call.follow_table()
    for arg in call.args:
        if "system" in arg or "ENVIRON" in arg:
            call.treat("code", arg)
        for written, read in _AWK_PIPE.findall(arg):
            call.treat("script", written or read)
        for file in _AWK_WRITE.findall(arg) if "print" in arg else ():
            call.touch(file, "write")


SUBJECT = Subject(
    rows=(Row("awk|gawk|mawk|nawk", FILTER, "-[Fv]=data -[f]=patterns -[i]=", "pattern read"),),
    handlers={"sed|gsed": _sed, "awk|gawk|mawk|nawk": _awk},
)
