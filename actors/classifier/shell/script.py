"""A script as a flat list of simple commands and the operators between them.

It is built from tokens in source order, so it does not matter where the grammar hung a redirect.
"""

import re
from itertools import pairwise
from typing import Literal

from msgspec import Struct, field

from actors.classifier.shell.budget import Budget
from actors.classifier.shell.origins import piece, pieces
from actors.classifier.shell.words import Word, WordReader
from events.patterns import lazily

# `begin` and `end` enclose a group, loop, conditional or function.
Operator = Literal["&&", "||", ";", "|", "&", "!", "(", ")", "begin", "end"]

OPERATOR = lazily(
    r"(?P<redirect>&>>?(?:!(?= ))?"
    r"|(?:\{\w++\}|[0-9]*+)(?:<<<|<<-?|<>|[<>]&|>>?\||>>?!(?= )|>>|[<>](?!\()))"
    r"|&&|\|[|&]?|;;&?|;&|[;&()]"
)
_OPERATORS: dict[str, Operator] = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&"}
_KEYWORDS: dict[str, Operator] = {
    **dict.fromkeys(("if", "while", "until", "{"), "begin"),
    **dict.fromkeys(("then", "else", "elif", "do", "coproc", "always"), ";"),
    **dict.fromkeys(("fi", "done", "esac", "}"), "end"),
    "!": "!",
}
_WORD_FOLLOWS = lazily(r" ++[A-Za-z{]")
_WORD_AFTER_CLOSING = lazily(r"-[^\s;&|<>)]")  # To bash, `>&-a` is `>&- a`.
_BARE_WORD = r"[\w./:@%+,~*=-]++(?![^ ;])"
_PLAIN_TOKEN = lazily(
    rf"(?P<bare>{_BARE_WORD}(?: {_BARE_WORD})*+)|(?P<operator>&&|\|\|?|;)"
    r"""|(?P<redirect>2(?P<operation>>&?)[^ ;]++)|(?:[^ ;'"]++|'[^']*+'|"[^"]*+")++""",
    re.ASCII,
)
_HEADINGS = ("for", "select", "case", "function")
_RESERVED = frozenset((*_KEYWORDS, *_HEADINGS))
_NOTABLE = _RESERVED | {"[[", "]]"}


class Heredoc(Struct, eq=False):
    marker: str
    expands: bool
    strips_tabs: bool
    body: str = ""
    closing_line: str = ""
    substitutions: list[str] = field(default_factory=list)


class Redirect(Struct):
    operator: str
    target: Word
    heredoc: Heredoc | None = None


class Command(Struct):
    """`heading` is the keyword whose words these are, if they name no program."""

    start: int
    end: int = 0
    words: list[Word] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)
    heading: str = ""


class Script:
    """Each `read_` method takes the token at an index and returns the index after it."""

    def __init__(self, text: str, budget: Budget) -> None:
        self.text = text
        self.steps: list[Command | Operator] = []
        self.is_plain = True  # Nothing but simple commands, lists, pipes and subshells.
        self._budget = budget
        self._reader = WordReader(text, budget)
        self._command: Command | None = None
        self._redirect = ""
        self._awaiting_bodies: list[Heredoc] = []
        self._open_cases = 0
        self._in_case_pattern = False
        self._in_test = False

    @property
    def is_broken(self) -> bool:
        return self._reader.broken

    def pipes_a_group(self) -> bool:
        return any(left in (")", "end") and right == "|" for left, right in pairwise(self.steps))

    def function_names(self) -> list[str]:
        commands = (step for step in self.steps if isinstance(step, Command))
        return [c.words[0].source for c in commands if c.heading == "function" and c.words]

    def redirected_groups(self) -> "Script":
        """Only the groups and loops whose input comes from a redirect after them."""
        groups, starts = Script(self.text, self._budget), []
        for at, (step, following) in enumerate(pairwise(self.steps)):
            if step in ("(", "begin"):
                starts.append(at)
            elif step in (")", "end") and starts:
                start = starts.pop()
                if isinstance(following, Command) and any(
                    redirect.operator.startswith("<") for redirect in following.redirects
                ):
                    self._budget.spend(at - start)
                    groups.steps += [*self.steps[start : at + 1], ";"]
        return groups

    def read_word(self, start: int) -> int:
        word, end = self._reader.word(start)
        command = self._command
        if (
            command
            and not (command.heading or self._redirect or word.source in _NOTABLE)
            and self.text[end : end + 1] not in ("<", ">")
        ):
            command.words.append(word)  # As most words are, and none of the rest applies.
            command.end = end
            return end
        if self.text.startswith(("<", ">"), end) and ("\\\n" in word.source or "}" in word.source):
            self.is_plain = False  # It may be a descriptor, as in `{fd[0]}<a`, and no argument.
        if word.source in _RESERVED and self._awaits_keyword(word.source):
            self._end_command(";")
        if self._redirect:
            self._add_redirect(word, self._extend(start, end))
        elif self._command is None and word.source in _KEYWORDS:
            self.steps.append(_KEYWORDS[word.source])
            self.is_plain = self._in_case_pattern = False
            self._open_cases -= word.source == "esac"
        elif self._command is None and word.source in _HEADINGS and not self._in_case_pattern:
            self.steps.append(";" if word.source == "function" else "begin")
            self._extend(start, end).heading = word.source
            self.is_plain = False
        else:
            self._add_word(word, self._extend(start, end))
        return end

    def read_plain_line(self) -> None:
        """All of a line of simple commands, with one blank between tokens and no keyword."""
        text, command = self.text, None
        for token in _PLAIN_TOKEN.finditer(text):
            kind, (start, end) = token.lastgroup, token.span()
            if kind == "operator":
                self._budget.spend()
                self.steps.append(_OPERATORS.get(token[0], ";"))
                command = None
                continue
            if command is None:
                command = Command(start)
                self.steps.append(command)
            command.end = end
            if kind == "bare":
                sources = token[0].split(" ")
                self._budget.spend(2 * len(sources))
                for source in pieces(text, start, sources):
                    command.words.append(Word(source, None))
            elif kind == "redirect":
                self._budget.spend(3)
                target = Word(piece(text, token.end("operation"), end), None)
                command.redirects.append(Redirect(token["operation"], target))
            else:
                command.words.append(self._reader.word(start)[0])
        self.steps.append(";")

    def read_operator(self, token: re.Match[str]) -> int:
        self._budget.spend()
        symbol, (start, end) = token[0], token.span()
        if self._in_test and symbol != ";":
            return end
        if token.lastgroup == "redirect":
            self._redirect = symbol.rpartition("}")[2].lstrip("0123456789")
            self._extend(start, end)
            if symbol[0] == "{":  # `{name}<file` sets a variable.
                self.is_plain = False
            if symbol[-1] == "&" and _WORD_AFTER_CLOSING.match(self.text, end):
                self._redirect, self.is_plain = "", False
                return end + 1
        elif self._in_case_pattern:
            self._in_case_pattern = symbol != ")"
            self._end_command(";")
        elif symbol == "(":
            return self._open_bracket(start)
        elif symbol == ")":
            self._end_command(")")
        else:
            self._end_command(_OPERATORS.get(symbol, ";"))
            if symbol in (";;", ";&", ";;&"):  # The grammar takes these outside a `case` too.
                self._in_case_pattern = self._open_cases > 0
                self._reader.broken |= not self._in_case_pattern
        return end

    def read_newline(self, start: int) -> int:
        self._budget.spend()
        if self._command or (self.steps and self.steps[-1] not in ("&&", "||", "|", ";")):
            self._end_command(";")
        end = start
        for heredoc in self._awaiting_bodies:
            begin = end + 1
            heredoc.body, end = self._reader.heredoc_body(
                begin, heredoc.marker, heredoc.strips_tabs
            )
            heredoc.closing_line = self.text[begin + len(heredoc.body) : end]
            if heredoc.expands and "\\\n" + heredoc.marker[:1] in heredoc.body:
                self._reader.broken = True  # Joined lines can spell the marker.
        self._awaiting_bodies.clear()
        return max(end, start + 1)

    def finish(self) -> None:
        self._end_command(";")

    def _awaits_keyword(self, keyword: str) -> bool:
        """Whether a keyword is one here, though no separator comes before it."""
        command = self._command
        if command and keyword == "}" and self.text.startswith(" } always {", command.end):
            return True
        if command is None or self._redirect or len(command.words) > 4:
            return False
        if command.heading in ("for", "select"):
            return keyword == "do" and len(command.words) == 1
        words = [word.source for word in command.words]
        if words[:1] == ["repeat"] or self._names_a_coprocess(command):
            return keyword in ("{", "do")
        return words[:1] == ["time"] and set(words) <= {"time", "-p", "--"}

    def _names_a_coprocess(self, command: Command) -> bool:
        return len(command.words) == 1 and self.text.endswith("coproc ", 0, command.start)

    def _extend(self, start: int, end: int) -> Command:
        if self._command is None:
            self._command = Command(start, heading="pattern" if self._in_case_pattern else "")
            self.steps.append(self._command)
        self._command.end = end
        return self._command

    def _add_word(self, word: Word, command: Command) -> None:
        command.words.append(word)
        if command.heading == "function":
            self._end_command(";")
        elif command.heading == "case" and word.source == "in":
            self._end_command(";")
            self._in_case_pattern = True
            self._open_cases += 1
        elif word.source == "[[" and len(command.words) == 1:
            self._in_test, self.is_plain = True, False
        elif word.source == "]]" and self._in_test:
            self._in_test = False
            if _WORD_FOLLOWS.match(self.text, command.end):  # zsh's `if [[ … ]] command`.
                self._end_command(";")

    def _add_redirect(self, target: Word, command: Command) -> None:
        redirect = Redirect(self._redirect, target)
        if self._redirect in ("<<", "<<-"):
            parts = target.parts or ()
            marker = "".join(part.text for part in parts) if parts else target.source
            redirect.heredoc = Heredoc(
                marker, not any(part.quoted for part in parts), self._redirect == "<<-"
            )
            self._awaiting_bodies.append(redirect.heredoc)
        command.redirects.append(redirect)
        self._redirect = ""

    def _open_bracket(self, start: int) -> int:
        if self.text.startswith("((", start):
            inner_end = self._reader.closing(start + 2, ")")
            if self.text.startswith("))", inner_end):
                self.is_plain = False
                command = self._extend(start, inner_end + 2)
                command.heading = "arithmetic"
                inner = WordReader(piece(self.text, start + 2, inner_end), self._budget)
                command.words.append(inner.expandable())
                self._end_command(";")
                return inner_end + 2
        if self._command:  # A function's definition, or no shell at all.
            self.is_plain = False
            if self.text.startswith("()", start) and len(self._command.words) == 1:
                self._command.heading = "function"
        self._end_command("(")
        return start + 1

    def _end_command(self, operator: Operator) -> None:
        self._command, self._redirect, self._in_test = None, "", False
        self.steps.append(operator)
