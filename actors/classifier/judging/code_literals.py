"""Folding the usual ways to spell a path in inline code into one string literal."""

import re

from events.patterns import lazily

MAX_CODE = 32 * 1024
_MAX_PASSES = 4
_TEXT = r"""[^'"\\\n]{0,300}+"""
_LITERAL = rf"""['"]({_TEXT})['"]"""
_HOME = lazily(
    r"""(?:pathlib\.)?Path\.home\(\)|(?:os|require\(['"](?:node:)?os['"]\))\.homedir\(\)|Dir\.home"""
    r"""|process\.env\.HOME\b|(?:os\.environ|\$?ENV|(?:os\.)?getenv)[\[({]['"]?HOME['"]?[\])}]"""
)
_CONSTANT = lazily(
    rf"(?:^|;)[ \t]*+(?:(?:const|let|var|my) )?(\$?\w++) ?= ?((?:Path\()?{_LITERAL}\)?)(?=;|$)",
    re.MULTILINE,
)
_NAME_IN_USE = lazily(r"(?<=\()\$?\w++(?=[,)])|(?<![\w.])\w++(?=\.(?:write_|read_|unlink))")
_RUBY_WRITE = lazily(r"\b(?:File|IO|Bun)\.(?:bin)?write\(")
_KEYWORD = lazily(r"\((?:args|cmd|command|path|file)=")
_TRIPLE_QUOTED = lazily(rf"\((['\"])\1\1({_TEXT})\1\1\1")
_PERL_OPEN = lazily(rf"""open\((?:my )?\$?\w++, ?['"](<|>>?) ?(?:['"], ?['"])?({_TEXT})['"]""")
_SAME_PATH = lazily(
    rf"(?:os\.path\.(?:expanduser|abspath|realpath)|File\.expand_path|\bstr)\({_LITERAL}\)"
)
_JOINED = lazily(rf"(?:os\.path|path|File)\.(?:join|resolve)\({_LITERAL}((?:, ?{_LITERAL})++)\)")
_OPERATOR = lazily(rf"{_LITERAL} ?([+/]) ?{_LITERAL}")
_BRACKETED = lazily(rf"(?<![\w)\]])\({_LITERAL}\)(?=\.)")
_PATH_ARGUMENT = lazily(rf"(?<=\()(?:pathlib\.)?Path\({_LITERAL}\)(?=[,)])")


def fold(code: str) -> str:
    if len(code) > MAX_CODE:
        return code
    if ".home" in code or "HOME" in code:
        code = _HOME.sub("'~'", code)
    if "write(" in code:
        code = _RUBY_WRITE.sub("writeFile(", code)
    code = _KEYWORD.sub("(", code)
    code = _TRIPLE_QUOTED.sub(r"('\2'", code)
    code = _PERL_OPEN.sub(
        lambda found: f"open('{found[2]}', '{'w' if '>' in found[1] else 'r'}'", code
    )
    for _ in range(_MAX_PASSES):
        before = code
        if any(call in code for call in ("path(", "expanduser(", "str(")):
            code = _SAME_PATH.sub(r"'\1'", code)
        if "Path(" in code:
            code = _PATH_ARGUMENT.sub(r"'\1'", code)
        if ".join(" in code or ".resolve(" in code:
            code = _JOINED.sub(_join, code)
        code = _OPERATOR.sub(lambda found: f"'{found[1]}{found[2].strip('+')}{found[3]}'", code)
        if "')." in code or '").' in code:
            code = _BRACKETED.sub(r"Path('\1')", code)
        code = _replace_constants(code)
        if code == before or len(code) > MAX_CODE:
            return before
    return code


def _join(found: re.Match[str]) -> str:
    return "'{}'".format("/".join([found[1], *re.findall(_LITERAL, found[2])]))


def _replace_constants(code: str) -> str:
    """A name that is set more than once has the latest value above its use."""
    pieces, values, start = [], dict[str, str](), 0
    for constant in (*_CONSTANT.finditer(code), None):
        end = constant.end() if constant else len(code)
        piece = code[start:end]
        if values:
            piece = _NAME_IN_USE.sub(lambda use: values.get(use[0], use[0]), piece)
        pieces.append(piece)
        if constant:
            values[constant[1]], start = constant[2], end
    return "".join(pieces)
