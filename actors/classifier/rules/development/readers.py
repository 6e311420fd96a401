"""Programs that only read, unless a flag makes them write or run something."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    FILTER,
    READ,
    REWRITE,
    UNKNOWN_FLAG,
    WRAPPER,
)
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules import environment
from events.patterns import lazily

_GREP = """-- -0 -[abcEFGHhIiLlnoPqRrsTUvwxyZz] -[ABCm]= -[dD]= -[e]=pattern -[f]=patterns
    --regexp=pattern --file=patterns --include=glob --exclude=data --exclude-dir=data --color
    --colour --after-context= --before-context= --context --max-count= --binary-files= --count
    --recursive --ignore-case --line-number --invert-match --word-regexp --line-regexp --quiet
    --extended-regexp --fixed-strings --perl-regexp --only-matching --files-with-matches --text
    --files-without-match --no-filename --with-filename --no-messages --line-buffered --null"""
_RIPGREP = """-- -[.0abcFHhIiLlNnoPpqSsUuvwx] -[ABCEMdjmtT]= -[r]=data -[e]=pattern -[f]=patterns
    -[g]=glob --glob=glob --iglob=glob --regexp=pattern --file=patterns --files:list --type=
    --type-not= --type-list --hidden --no-ignore --no-ignore-vcs --color= --context= --count
    --after-context= --before-context= --max-count= --max-depth= --max-columns= --max-filesize=
    --line-number --no-line-number --ignore-case --smart-case --case-sensitive --fixed-strings
    --word-regexp --invert-match --files-with-matches --files-without-match --count-matches
    --only-matching --heading --no-heading --with-filename --no-filename --no-messages --json
    --multiline --multiline-dotall --pcre2 --sort= --sortr= --stats --trim --vimgrep --column
    --replace=data --quiet --text --null --follow --pretty --passthru --max-columns-preview"""
_JQ = """-[acCejMnRrSs] --raw-output --compact-output --slurp --null-input --tab
    --raw-input --sort-keys --exit-status --join-output --indent= --stream"""
_YQ = "-[eMPr] -[op]= -[i]:write --inplace:write"
_SORT = """-- -[bcCdfghiMmnRrsuVz] -[kS]= -[t]=data -[o]=write --output=write --reverse --unique
    --numeric-sort --human-numeric-sort --version-sort --ignore-case
    --key= --field-separator=data"""
_TREE = """-[aACdDfFghiJlnpQrsStuvx] -L= -I=data -P=data -o=write --dirsfirst --noreport --prune
    --gitignore --du --charset= --filelimit="""
_DIFF = """-- -0 -[abBcdiNpqrstuwy] -[CUW]= -[xI]=data --brief --recursive --unified --color
    --side-by-side --exclude=data --ignore-all-space --suppress-common-lines --new-file"""

_DATE_VALUE = lazily(r"-[uRI]*[rd]|--date")
_DU = "-- -[achHkLmsx] -[d]= --max-depth= --exclude=data --apparent-size"


def _passes_input_on(call: Call) -> None:
    call.follow_table()
    if call.name == "tee" or all(arg.startswith("-") for arg in call.args):
        call.output = call.stdin


def _jq(call: Call) -> None:
    args, call.args = iter(call.args), []
    for arg in args:
        if arg in ("--arg", "--argjson"):  # A name and a value, which are neither filter nor file.
            next(args, None)
            next(args, None)
        else:
            call.args.append(arg)
    call.follow_table()


def _printenv(call: Call) -> None:
    if all(arg.startswith("-") for arg in call.args):
        environment.judge_listing(call)
    call.follow_table()
    if not set(call.args) <= {"PATH", "HOME", "PWD", "SHELL", "USER", "LANG", "TERM"}:
        call.note(UNKNOWN_FLAG)


def _date(call: Call) -> None:
    # Any operand but a format sets the clock.
    pairs = zip(["", *call.args], call.args, strict=False)
    call.args = [arg for before, arg in pairs if arg[:1] != "+" or _DATE_VALUE.fullmatch(before)]
    call.follow_table()


SUBJECT = Subject(
    rows=(
        Row("cat|tac|nl|rev|od|hexdump|strings", READ, "*", "read"),
        Row("cmp|comm|paste|fold|expand|column", READ, "*", "read"),
        Row("head|tail", READ, "* -0 -[nc]= --lines= --bytes=", "read"),
        Row("cut", READ, "* -[bcf]= -[d]=data", "read"),
        Row("wc", READ, "-- -[clLmw] --lines --words --bytes --chars", "read"),
        Row("md5|md5sum|sha1sum|sha256sum|sha512sum|shasum|cksum", READ, "-- -[bqt] -[a]=", "read"),
        Row("base64", READ, "-[dD] --decode -[w]= -[i]=read -[o]=write", "read"),
        Row("ls|realpath|readlink|df", READ, "*", "list"),
        Row("stat", READ, "* -[c]=data --format=data --printf=data", "list"),
        Row("du", READ, _DU, "list"),
        Row("file", READ, "-- -[bhiIL] --mime --mime-type --brief", "list"),
        Row("tree", READ, _TREE, "list"),
        Row("grep|egrep|fgrep", READ, _GREP, "pattern read"),
        Row("rg", READ, _RIPGREP, "pattern read"),
        Row("jq", READ, _JQ, "jq read"),
        Row("yq", READ, _YQ, "jq read"),
        Row("yq e|eval|ea|eval-all", READ, _YQ, "jq read"),
        Row("sort", READ, _SORT, "read"),
        Row("uniq", READ, "-[cdDiu] -[fsw]= --count", "read write"),
        Row("xxd", READ, "-a -b -C -e -i -p -ps -u -c= -g= -l= -s=", "read write"),
        Row("diff", READ, _DIFF, "read"),
        Row("tr|basename|dirname|seq|sleep", READ, "*", "data"),
        Row("which|whereis|whoami|id|groups|nproc|uptime|tty", READ, "*", "printed"),
        Row("uname", READ, "-[amnoprsv] --all --machine --kernel-name --kernel-release", "none"),
        Row("arch", WRAPPER, "-arch= -e= -d=", "command"),  # On macOS it runs its operands.
        Row("cal|sw_vers|locale|getconf|logname", READ, "-a", "printed"),
        Row("join", READ, "-[i] -[12aejov]= -[t]=data", "read"),
        Row("fmt|unexpand|tsort|sum|b2sum|sha224sum|sha384sum", READ, "-[w]=", "read"),
        Row("zcat|bzcat|xzcat", READ, "", "read"),
        Row("bat|batcat", READ, "-[Anp] -[lr]= --plain --line-range= --style= --color=", "read"),
        Row("bat|batcat ... cache", REWRITE),
        Row("less|more", FILTER, "-[oO]=write", "read"),
        Row("eza|exa|lsd", READ, "-[1aAdFhlRrT] -[L]= --tree --long --all --level=", "list"),
        Row("cloc|tokei|scc", READ, "", "read"),
        Row("ag|ack", READ, "-[cilLnvwQ] -[ABC]=", "pattern read"),
        Row("hostname", READ, "-[fisI]", "none"),
        Row("date", READ, "-[uRI] --utc --iso-8601 -[rd]= --date=", "none"),
        Row("printenv", READ, "", "variable"),
    ),
    handlers={
        "jq": _jq,
        "cat|tee": _passes_input_on,
        "printenv": _printenv,
        "date": _date,
    },
)
