"""Shell words, read from the source text: the grammar misses substitutions and decodes nothing."""

import re
from typing import Literal

from msgspec import Struct

from actors.classifier.shell.budget import Budget
from actors.classifier.shell.origins import made_from, piece
from events.patterns import lazily

PartKind = Literal["text", "variable", "opaque", "command", "backticks", "process"]


class Part(Struct, frozen=True):
    """`opaque` is an expansion that is not evaluated, such as `${x%y}` or arithmetic."""

    kind: PartKind
    text: str
    quoted: bool


class Word(Struct, frozen=True):
    """`parts` is None for a word without quotes or expansions."""

    source: str
    parts: tuple[Part, ...] | None


_BARE = lazily(r"""[^ \t\n|&;<>()'"`\\$]+""")
_WHOLLY_BARE = lazily(r"""[^ \t\n|&;<>()'"`\\$]++(?![<>]?\(|['"`\\$])""")
_WHOLLY_QUOTED = lazily(r"""(?:'[^']*+'|"[^"`\\$]*+")(?![^ \t\n|&;])""")
_IN_QUOTES = lazily(r"""(?:[^"`\\$]++|\\[^"`\\$\n])++""")
_IN_HEREDOC = lazily(r"(?:[^`\\$]++|\\[^`\\$\n])++")
_VARIABLE = lazily(r"\$(?:([A-Za-z_]\w*+|[0-9@*#?$!-])|\{(\w++)(?::?\?[\w ]*+)?\})", re.ASCII)
_UNTIL_BACKTICK = lazily(r"((?:[^`\\]++|\\.)*+)`", re.DOTALL)
_ANSI_STRING = lazily(r"\$'((?:[^'\\]++|\\.)*+)'", re.DOTALL)
_ESCAPE = lazily(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|[0-7]{1,3}|.)")
_ESCAPED_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_NESTING = {
    ")": lazily(
        r"""\\.|\$'(?:[^'\\]++|\\.)*+'|'[^']*+'|(?<![^\s(;])#[^\n]*+|\$\{|[()"\n]|<<<"""
        r"|(?:(?<=[\n(;&|])|(?<=[(;&|{] )|(?<=do )|(?<=then ))[ \t]*+(?P<case>case) \S++ in\b"
        r"|(?<=[\s;])esac\b"
        r"""|<<(?P<dash>-?)[ \t]*+(?P<marker>'[^'\n]++'|"[^"\n]++"|\\?[A-Za-z_][\w.-]*+)""",
        re.DOTALL,
    ),
    "}": lazily(r"""\\.|'[^']*+'|`[^`]*+`|\$[({]|[<>]\(|["}]""", re.DOTALL),
    '"': lazily(r'\\.|\$[({]|"', re.DOTALL),
}
_NESTING["esac"] = _NESTING[")"]  # Within a `case`, a lone `)` only ends a pattern.
_CLOSERS = {"(": ")", "$(": ")", "<(": ")", ">(": ")", "${": "}", '"': '"'}


def decode_escapes(text: str) -> str:
    """Backslash escapes, as `$'…'` and `printf` read them."""
    return _ESCAPE.sub(_unescape, text)


def _unescape(found: re.Match[str]) -> str:
    code = found[1]
    if code[0] in "01234567":
        return chr(int(code, 8) & 0xFF)
    if len(code) > 1:
        return chr(min(int(code[1:], 16), 0x10FFFF))
    return _ESCAPED_LETTERS.get(code, found[0])


class WordReader:
    """`broken` turns true on meeting something that is never closed."""

    def __init__(self, text: str, budget: Budget) -> None:
        self.text = text
        self.broken = False
        self._budget = budget

    def word(self, start: int) -> tuple[Word, int]:
        text, at = self.text, start
        self._budget.spend(2)
        if plain := _WHOLLY_BARE.match(text, at):
            return Word(piece(text, at, plain.end()), None), plain.end()
        if quoted := _WHOLLY_QUOTED.match(text, at):
            self._budget.spend(2)
            inside = Part("text", piece(text, at + 1, quoted.end() - 1), True)
            return Word(quoted[0], (inside,)), quoted.end()
        parts: list[Part] = []
        while at < len(text):
            self._budget.spend()
            char = text[at]
            if at == start and text.startswith("=(", at):  # zsh's form of `<(`.
                end = self.closing(at + 2, ")")
                parts.append(Part("process", piece(text, at + 2, end), False))
                at = end + 1
            elif bare := _BARE.match(text, at):
                parts.append(Part("text", bare[0], False))
                at = bare.end()
            elif char == "'":
                end = text.find("'", at + 1)
                end = self._unclosed() if end < 0 else end
                parts.append(Part("text", text[at + 1 : end], True))
                at = end + 1
            elif char == '"':
                parts.append(Part("text", "", True))
                at = self._quoted(at + 1, parts, _IN_QUOTES)
                at = self._unclosed() if at >= len(text) else at + 1
            elif char in "\\$`":
                at = self._special(at, parts, quoted=False)
            elif char in "<>" and text.startswith("(", at + 1):
                end = self.closing(at + 2, ")")
                parts.append(Part("process", piece(text, at + 2, end), False))
                at = end + 1
            elif char == "(" and at > start and text[at - 1] in "=?*+@":  # An array or extglob.
                end = self.closing(at + 1, ")")
                parts.append(Part("opaque", text[at + 1 : end], False))
                at = end + 1
            else:
                break
        return Word(piece(text, start, at), tuple(parts)), min(at, len(text))

    def expandable(self) -> Word:
        """The whole text, read as the body of an unquoted heredoc."""
        parts = [Part("text", "", True)]
        self._quoted(0, parts, _IN_HEREDOC)
        return Word(self.text, tuple(parts))

    def heredoc_body(self, start: int, marker: str, strip_tabs: bool) -> tuple[str, int]:
        """The body that begins at `start`, and where its closing line ends."""
        text, at = self.text, start
        while marker and (found := text.find(marker, at)) >= 0:
            self._budget.spend()
            line_start = max(text.rfind("\n", start, found) + 1, start)
            line_end = text.find("\n", found)
            line_end = len(text) if line_end < 0 else line_end
            line = text[line_start:line_end]
            if (line.lstrip("\t") if strip_tabs else line) == marker:
                return piece(text, start, line_start), line_end
            at = line_end + 1
        return piece(text, start, len(text)), self._unclosed()

    def closing(self, at: int, closer: str) -> int:
        """The index of the bracket that closes one opened just before `at`."""
        expected = [closer]
        heredocs: list[tuple[str, bool]] = []
        while found := _NESTING[expected[-1]].search(self.text, at):
            self._budget.spend()
            token, at = found[0], found.end()
            if token == expected[-1]:
                expected.pop()
                if not expected:
                    return found.start()
            elif token in _CLOSERS:
                expected.append(_CLOSERS[token])
            elif found.lastgroup == "case":
                expected.append("esac")
            elif token == "\n":
                for marker, strip_tabs in heredocs:
                    at = self.heredoc_body(at, marker, strip_tabs)[1]
                heredocs.clear()
            elif found.lastgroup == "marker":
                heredocs.append((found["marker"].strip("'\"\\"), bool(found["dash"])))
        return self._unclosed()

    def _quoted(self, at: int, parts: list[Part], literal: re.Pattern[str]) -> int:
        text = self.text
        while at < len(text):
            self._budget.spend()
            if run := literal.match(text, at):
                parts.append(Part("text", run[0], True))
                at = run.end()
            elif text[at] == '"':
                break
            else:
                at = self._special(at, parts, quoted=True)
        return at

    def _special(self, at: int, parts: list[Part], quoted: bool) -> int:
        text = self.text
        char, following = text[at], text[at + 1 : at + 2]
        if char == "\\":
            if following != "\n":
                parts.append(Part("text", following or char, True))
            return at + 2
        if char == "`":
            if not (found := _UNTIL_BACKTICK.match(text, at + 1)):
                return self._unclosed()
            inner = piece(text, *found.span(1))
            if "\\" in inner:
                inner = made_from(inner, re.sub(r"\\([`\\$])", r"\1", found[1]))
            parts.append(Part("backticks", inner, quoted))
            return found.end()
        if found := _VARIABLE.match(text, at):
            parts.append(Part("variable", found[1] or found[2], quoted))
            return found.end()
        if following in ("(", "{"):
            end = self.closing(at + 2, _CLOSERS[char + following])
            inner = piece(text, at + 2, end)
            arithmetic = inner[:1] == "(" and self.closing(at + 3, ")") == end - 1
            runs = following == "(" and not arithmetic
            if runs and inner.count("case ") > inner.count("esac") and "<<" not in inner:
                self.broken = True  # The bracket of a case pattern may have closed it early.
            parts.append(Part("command" if runs else "opaque", inner, quoted))
            return end + 1
        if following == "'" and not quoted:
            if not (found := _ANSI_STRING.match(text, at)):
                return self._unclosed()
            self._budget.spend(found[1].count("\\"))
            parts.append(Part("text", decode_escapes(found[1]).partition("\0")[0], True))
            if "\\c" in found[1]:
                parts.append(Part("opaque", "", True))
            return found.end()
        if text.startswith("\\\n", at + 1):
            self.broken = True  # The shell joins the lines first, and may then see an expansion.
        if following and following in ("[=~^+" if quoted else '[=~^+"'):  # Old, zsh or translated.
            parts.append(Part("opaque", "", quoted))
        else:
            parts.append(Part("text", "$", True))
        return at + 1

    def _unclosed(self) -> int:
        self.broken = True
        return len(self.text)
