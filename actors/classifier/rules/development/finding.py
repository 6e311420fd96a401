"""find and fd: what they select, and what they do to it."""

from actors.classifier.judging import sensitive
from actors.classifier.judging.call import Call
from actors.classifier.judging.common import READ, UNKNOWN_FLAG, WRAPPER
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.shell.values import UNKNOWN_VALUE, Stream
from events.patterns import lazily

_FD = """-- -[01aFgHIiLlpsu] -[deEStc]=data --hidden --no-ignore --glob --type= --extension=data
    --exclude=data --max-depth= --full-path --absolute-path --color= --ignore-case"""
_FD_RUNS = lazily(r"-[HIaisu]*[xX]|--exec(?:-batch)?")
_TESTS = frozenset(
    """-name -iname -path -ipath -wholename -regex -iregex -regextype -lname -type -xtype -maxdepth
    -mindepth -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -size -perm -user -group
    -links -inum -samefile -printf""".split()  # noqa: SIM905
)
_SWITCHES = frozenset(
    """( ) ! , -o -or -a -and -not -print -print0 -ls -prune -quit -empty -depth -xdev -mount
    -nouser -nogroup -executable -readable -writable -true -false -daystart""".split()  # noqa: SIM905
)
_NAMES = ("-name", "-iname", "-path", "-ipath", "-regex")
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
# What a tool makes, and would make again.
_CACHE = lazily(
    r"(?:\*/)?(?:__pycache__|[._]?[\w-]*[_-]cache|\.\w*cache|node_modules|\.DS_Store|Thumbs\.db|htmlcov"
    r"|coverage|build|dist|target|bin|obj|Pods|DerivedData|CMakeFiles|TestResults|\.coverage"
    r"|\.(?:tox|nox|eggs|hypothesis|ipynb_checkpoints|next|nuxt|turbo|svelte-kit|gradle|terraform)"
    r"|\.(?:dart_tool|nyc_output|build|angular|vite|venv)"
    r"|\*\.(?:py[cod]|py\[[cod]+\]|egg-info|dist-info|egg|class|o|tsbuildinfo|dSYM))"
)
_MAX_NAMES = 8


class _Selection:
    """Follows find's tests, to tell whether each alternative so far asks for a cache by name."""

    def __init__(self, starts: list[str], follows_links: bool) -> None:
        self.starts = starts[:_MAX_NAMES]
        self.names: list[str] = []
        self.skips_some = False
        self._caches: list[str] = []
        self._is_open = follows_links  # An earlier alternative may take anything.
        self._has_cache = False
        self._depth = 0

    def read(self, previous: str, word: str, value: str) -> None:
        negated = previous in ("!", "-not")
        self._depth += (word == "(") - (word == ")")
        if word in _NAMES and not negated and value != "*":
            self.names.append(value)
            if _CACHE.fullmatch(value):
                self._caches.append(value.removeprefix("*/"))
                self._has_cache = True
        elif word in ("-o", "-or", ","):
            skips = previous == "-prune" and word != "," and not self._depth
            self.skips_some |= skips and not self._has_cache
            self._is_open |= not (self._has_cache or skips)
            self._has_cache = False
        elif (word == "(" and negated) or word == "-printf":
            self._is_open = True

    def paths(self) -> list[str]:
        """Each stands for all that have its name."""
        if self._has_cache and not self._is_open:
            names = self._caches
        else:
            names = [UNKNOWN_VALUE, *filter(sensitive.is_secret, self.names)]
        return [f"{start}/{name}" for start in self.starts for name in names[:_MAX_NAMES]]


def _find(call: Call) -> None:
    call.note(READ)
    args = [arg for arg in call.args[:1] if arg not in ("-H", "-L", "-P", "-E")] + call.args[1:]
    count = next((at for at, arg in enumerate(args) if arg[:1] in "-(!" and arg), len(args))
    starts, words = args[:count] or ["."], iter(args[count:])
    for start in starts:
        call.touch(start, "list")
    selection, previous = _Selection(starts, "-L" in call.args or len(starts) > _MAX_NAMES), ""
    printed: list[str] = []
    for word in words:
        selection.read(previous, word, next(words, "") if word in _TESTS else "")
        if word in _RUNS:
            call.note(WRAPPER)
            inner = []
            while (part := next(words, ";")) not in (";", "+"):
                inner.append(part)
            for path in selection.paths():
                call.run([part.replace("{}", path) for part in inner])
            printed.append(UNKNOWN_VALUE)
        elif word == "-delete":
            _delete(call, starts, selection)
        elif word in ("-fprint", "-fprint0", "-fprintf", "-fls"):
            call.touch(next(words, ""), "write")
        elif word in ("-print", "-print0"):
            printed += selection.paths()
        elif word not in _SWITCHES and word not in _TESTS:
            call.note(UNKNOWN_FLAG)
        previous = word
    if not printed:  # It then prints what it skips as well.
        printed = selection.paths() + [UNKNOWN_VALUE] * selection.skips_some
    if selection.names and not call.output.downloaded:
        call.output = Stream("\n".join(printed))


def _delete(call: Call, starts: list[str], selection: _Selection) -> None:
    for start in starts:
        call.touch(f"{start}/{UNKNOWN_VALUE}", "delete")
        if not selection.names or not call.shell.paths.is_inside(call.folders_after(start)[0]):
            call.touch(start, "sweep")
    for name in selection.names:
        call.touch(name.replace("/", "_") if "*" in name else name, "delete")


def _fd(call: Call) -> None:
    at = next((at for at, arg in enumerate(call.args) if _FD_RUNS.fullmatch(arg)), None)
    if at is not None:
        inner, call.args = call.args[at + 1 :], call.args[:at]
        name, *starts = call.words() or [""]
        name = name.strip("^$").replace("\\.", ".")
        # A short word such as `bin` is a pattern that much else matches.
        is_known = (_CACHE.fullmatch(name) and not name.isalpha()) or sensitive.is_secret(name)
        for start in starts[:_MAX_NAMES] or ["."]:
            call.run([*inner, f"{start}/{name}" if is_known else UNKNOWN_VALUE])
    call.follow_table()


SUBJECT = Subject(
    rows=(Row("fd|fdfind", READ, _FD, "pattern list"),),
    options={"fd|fdfind": "-[deEStc]=data --type= --extension=data --exclude=data --max-depth="},
    handlers={"find": _find, "fd|fdfind": _fd},
)
