"""Reading git's configuration format. Included files are not followed."""

import re

_SECTION = re.compile(r'\s*\[\s*([\w.-]+)(?:\s+"((?:[^"\\]|\\.)*)")?\s*\]')
_SETTING = re.compile(r'\s*([A-Za-z][\w-]*)\s*=((?:[^"\\#;]|\\.|"(?:[^"\\]|\\.)*")*)')
_QUOTING = re.compile(r'\\(.)|"')
_ESCAPES = {"n": "\n", "t": "\t", "b": "\b"}


def config_values(text: str, wanted: str) -> list[str]:
    """Every value of a key such as `remote.origin.url`. Its section and name are in lower case."""
    values = []
    section = ""
    for line in text.replace("\\\n", "").split("\n"):
        if header := _SECTION.match(line):
            section = header[1].lower() + (f".{header[2]}" if header[2] else "")
            line = line[header.end() :]
        if (setting := _SETTING.match(line)) and f"{section}.{setting[1].lower()}" == wanted:
            values.append(_QUOTING.sub(_unquote, setting[2].strip()))
    return values


def _unquote(found: re.Match[str]) -> str:
    escaped = found[1] or ""
    return _ESCAPES.get(escaped, escaped)
