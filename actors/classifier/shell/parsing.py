"""Splitting a command line into tokens: by its syntax tree, or failing that by a linear scan."""

import re
import threading

import tree_sitter_bash
from tree_sitter import Language, Parser

from actors.classifier.shell.budget import Budget
from actors.classifier.shell.script import OPERATOR, Script
from events.patterns import lazily

# The parser is quadratic on pipes, brackets and stray ampersands, and keeps open heredocs in a
# small fixed buffer.
_MAX_TREE_CHARACTERS = 16 * 1024
_MAX_PIPES = 200
_MAX_BRACKETS = 600
_MAX_AMPERSANDS = 1000
_MAX_HEREDOCS = 4
_LONG_HEREDOC_LINE = lazily(r"""<<-?\s*+(?:['"][^'"\n]{100}|\S{100}|\S*\\\s)""")

_BASH = Language(tree_sitter_bash.language())
_this_thread = threading.local()  # A parser may be used by one thread only.

_NOT_CONTROLS = b"\t\n" + bytes(range(0x20, 0x7F))  # The grammar takes some controls for blanks.
_STAND_INS = bytes.maketrans(b"?\0", b"x?")
_BLANKS = lazily(r"(?:[ \t]++|\\\n)*+")
_COMMENT = lazily(r"#[^\n]*+")

# Simple commands of plain words, joined by operators. Most are, and they hide nothing from a scan.
_WORD = r"""(?:[\w./:@%+,~*=-]++|'[^'\n]*+'|"[^"\\$`\n]*+")++"""
_KEYWORD = (
    "(?:if|then|else|elif|fi|do|done|while|until|for|select|case|esac|in|function|coproc|time"
    "|repeat|always|export|local|declare|readonly|typeset|unset|unsetenv)"
)
_SIMPLE = rf"(?!{_KEYWORD}\b)[A-Za-z./][\w./-]*+(?: {_WORD}(?!>))*+(?: 2>&1| 2>/dev/null)?"
_PLAIN_LINE = lazily(rf"{_SIMPLE}(?:(?: && | \|\| | \| |; ){_SIMPLE})*+", re.ASCII)
# How agents write a message or a file. A tree would only confirm where the body ends.
_HEREDOC_OPENING = lazily(r"cat (?:>>? [\w./-]++ )?<< ?'([A-Z]++)'\n", re.ASCII)

# Nodes that only arrange tokens. Any other node must be one whole token or a part of one.
_STRUCTURE = frozenset(
    """program list pipeline command redirected_statement file_redirect heredoc_redirect
    herestring_redirect subshell compound_statement negated_command test_command unary_expression
    binary_expression parenthesized_expression declaration_command unset_command
    variable_assignments for_statement c_style_for_statement while_statement do_group if_statement
    elif_clause else_clause case_statement case_item function_definition""".split()  # noqa: SIM905
)


def parse(text: str, budget: Budget) -> Script | None:
    """None unless the tree has no error and accounts for every character as the shell would."""
    if not _suits_the_parser(text):
        return None
    if _PLAIN_LINE.fullmatch(text):
        script = Script(text, budget)
        script.read_plain_line()
        return script
    if _is_one_heredoc(text):
        return scan(text, budget)
    if not hasattr(_this_thread, "parser"):
        _this_thread.parser = Parser(_BASH)
    budget.spend(len(text) // 16)
    root = _this_thread.parser.parse(_one_byte_each(text)).root_node
    if root.has_error:
        return None
    script, at, pending = Script(text, budget), 0, [root]
    while pending:
        node = pending.pop()
        if node.type in _STRUCTURE:
            pending += node.children[::-1]
            continue
        start, end = node.byte_range
        if at < start:
            at = start if text[at:start] == " " else _read_gap(script, at, start)
        if end <= at:
            continue  # Part of a word or heredoc that has been read.
        if at != start or (node.type == "comment") != (text[at] == "#"):
            return None
        at = _read_token(script, at)
        if at < end:
            return None
    if _read_gap(script, at, len(text)) < len(text) or script.is_broken:
        return None
    script.finish()
    return script


def scan(text: str, budget: Budget) -> Script:
    """A best effort in linear time, whatever the text. Tier A cannot rest on it alone."""
    script, at = Script(text, budget), 0
    while (at := _read_gap(script, at, len(text))) < len(text):
        budget.spend()  # Finding a token without the tree costs as much as reading it.
        at = max(_read_token(script, at), at + 1)
    script.finish()
    return script


def _one_byte_each(text: str) -> bytes:
    """So that the tree's offsets are indexes into the text. Beyond ASCII, all is `x`."""
    return text.replace("?", "\0").encode("ascii", "replace").translate(_STAND_INS)


def _is_one_heredoc(text: str) -> bool:
    """The marker must not even be part of the body, where the tree and the shell may differ."""
    opening = _HEREDOC_OPENING.match(text)
    if not opening:
        return False
    at = text.find(opening[1], opening.end())
    return text[at - 1 :].rstrip("\n") == f"\n{opening[1]}"


def _suits_the_parser(text: str) -> bool:
    if text.encode("ascii", "ignore").translate(None, _NOT_CONTROLS):
        return False
    if len(text) <= _MAX_PIPES and "<<" not in text:
        return True
    return (
        len(text) <= _MAX_TREE_CHARACTERS
        and text.count("|") <= _MAX_PIPES
        and text.count("(") <= _MAX_BRACKETS
        and text.count("&") <= _MAX_AMPERSANDS
        and text.count("<<") <= _MAX_HEREDOCS
        and not ("<<" in text and _LONG_HEREDOC_LINE.search(text))
    )


def _read_gap(script: Script, at: int, limit: int) -> int:
    """Pass blanks and newlines. A newline ends a command even where the tree says otherwise."""
    text = script.text
    while at < limit:
        if blanks := _BLANKS.match(text, at, limit):
            at = blanks.end()
        if at == limit or text[at] != "\n":
            break
        at = script.read_newline(at)
    return at


def _read_token(script: Script, at: int) -> int:
    text = script.text
    if text[at] in "#&|;<>(){0123456789":
        if comment := _COMMENT.match(text, at):
            return comment.end()
        if operator := OPERATOR.match(text, at):
            return script.read_operator(operator)
    return script.read_word(at)
