"""Putting markers in place of projects' roots and the home folder, however they are spelled."""

import json
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from urllib.parse import unquote

from events.actions import OtherRoot
from events.containment import folded, is_under
from events.edits import Edit, TrackedText

PROJECT = "[project]"
ANOTHER_PROJECT = "[another project]"
MAIN_CHECKOUT = "[main checkout]"

_NOT_IN_A_MARKER = re.compile(r"[^\w .+@-]")  # A quote would change how a command reads.
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_WORD = re.compile(r"[a-z0-9]+")
_QUOTES = r"""(?:['"]|\\\n){0,4}"""
_SEPARATOR = rf"{_QUOTES}(?:\\{{0,2}}/|%2[fF])(?:\.?/){{0,8}}{_QUOTES}"
_END = r"(?![\w\u0300-\u036f-]|\.\w)"
_QUOTING = re.compile(r"""\\\n|['"\\]""")
_ESCAPE_OR_STRING = re.compile(r"""\\.|'[^']*'|"[^"]*"|['"]""")
_HOME = re.compile(r"\A(?:~[^/]*|\$HOME|\$\{HOME\})")

Resolve = Callable[[str], str]


def named_marker(kind: str, name: str) -> str:
    return f"[{kind}: {_NOT_IN_A_MARKER.sub('_', name)}]"


class RootMarkers:
    """`resolve` tells whether a folder spelled in another case is the same. Without it, it is."""

    def __init__(
        self, root: str, others: Iterable[OtherRoot], home: str, resolve: Resolve | None = None
    ) -> None:
        self._markers = {home: "~"}
        for other in others:
            self._markers[other.path] = other.marker
        self._markers[root] = PROJECT
        self._home = home
        self._resolve = resolve

    def hide(self, tracked: TrackedText) -> None:
        text = tracked.text
        lower = (text if text.isascii() else _NON_ASCII.sub(_fold_match, text)).lower()
        matches = []
        for folder in self._markers:
            if _clue(folder) in lower and folder != "/":
                spellings = _pattern(folder, self._home, _fold).finditer(lower)
                matches += [(match, folder) for match in spellings]
        if not matches:
            return
        origins, found = _origins(text), []
        for match, folder in matches:
            start, end = origins[match.start()], origins[match.end() - 1] + 1
            if self._is_spelling(text[start:end], folder):
                found.append((start, end, folder))
        edits: list[Edit] = []
        for start, end, folder in sorted(found, key=lambda span: (span[0], -span[1])):
            if not edits or edits[-1][1] <= start:
                edits.append((start, end, self._markers[folder] + _unpaired(text[start:end])))
        tracked.edit(edits)

    def _is_spelling(self, spelled: str, folder: str) -> bool:
        if spelled == folder or self._resolve is None:
            return True
        if _pattern(folder, self._home, str).fullmatch(spelled):
            return True
        path = _HOME.sub(lambda _: self._home, unquote(_QUOTING.sub("", spelled)))
        return posixpath.isabs(path) and self._resolve(path) == self._resolve(folder)


@lru_cache(maxsize=4096)
def _fold(char: str) -> str:
    return unicodedata.normalize("NFD", folded(char)).lower()


def _fold_match(found: re.Match[str]) -> str:
    return _fold(found[0])


def _origins(text: str) -> Sequence[int]:
    """For each character of the folded text, the index of the one that it came from."""
    if text.isascii() or all(len(_fold(char)) == 1 for char in set(text)):
        return range(len(text))
    return [at for at, char in enumerate(text) for _ in _fold(char)]


@lru_cache(maxsize=4096)
def _clue(folder: str) -> str:
    """What every spelling holds, so that most texts meet no pattern at all."""
    words: list[str] = _WORD.findall(
        posixpath.basename(folder).encode("ascii", "replace").decode().lower()
    )
    return max(words, key=len, default="")


@lru_cache(maxsize=256)
def _pattern(folder: str, home: str, fold: Callable[[str], str]) -> re.Pattern[str]:
    """Each spelling starts with a literal, which lets the search skip most of a text."""

    def spell(word: str) -> str:
        return "".join(map(fold, word))

    def below(path: str) -> str:
        names = path.strip("/").split("/")
        return _SEPARATOR.join("".join(_character(char, fold) for char in name) for name in names)

    # A short name such as `/app` is also the end of many other paths, but not of a flag.
    is_short = folder.count("/") == 1
    start = r"(?:(?<![\w.\]~-].)|(?<=\s-\w.))" if is_short else ""
    slashes = (f"/{start}", rf"\\{start}\\?/", f"%{start}2[fF]")
    spellings = [f"{slash}{_QUOTES}{below(folder)}" for slash in slashes]
    if folder != home and is_under(folded(folder), folded(home)):
        tail = _SEPARATOR + below("/".join(folder.split("/")[home.rstrip("/").count("/") + 1 :]))
        user, variable = re.escape(spell(posixpath.basename(home))), spell("HOME")
        spellings += [f"~(?:{user})?{tail}", rf"\$(?:{variable}|\{{{variable}\}}){tail}"]
    if folder != home and not is_short:  # Claude Code names folders of its own after a root.
        spellings.append("-(?<![^/]-)" + spell(re.sub("[^A-Za-z0-9]", "-", folder[1:])))
    return re.compile(f"(?:{'|'.join(spellings)}){_END}")


def _character(char: str, fold: Callable[[str], str]) -> str:
    """As it is, or escaped for a shell, a URL, JSON or a list of files."""
    if char.isascii() and (char.isalnum() or char in "._-"):
        return re.escape(fold(char))
    in_url = "".join(f"%{byte:02x}" for byte in char.encode(errors="surrogatepass"))
    in_json = re.escape(json.dumps(char)[1:-1])
    forms = [rf"\\{{0,3}}{re.escape(fold(char))}", f"(?i:{in_url}|{in_json})"]
    # A reason that comes from the word scan has lost its quotes.
    forms += ["⏎"] if char == "\n" else [""] if char in "'\"\\" else []
    any_form = f"(?:{'|'.join(forms)})"
    return f"{_QUOTES}{any_form}{_QUOTES}" if char.isascii() else any_form


def _unpaired(spelled: str) -> str:
    """The quotes that a spelling opens or closes, which stay so that the rest reads the same."""
    return "".join(quote for quote in _ESCAPE_OR_STRING.findall(spelled) if quote in ("'", '"'))
