"""Following a script without running it: which programs it starts, where, and with what."""

import copy
import re
from collections.abc import Iterator
from contextlib import contextmanager

from actors.classifier import flow, text_scan
from actors.classifier.budget import COMMAND_STEPS, Budget
from actors.classifier.call import Call
from actors.classifier.contents import FileContents
from actors.classifier.findings import Findings, Rule
from actors.classifier.paths import Access, PathJudge
from actors.classifier.redirects import Redirects
from actors.classifier.rules import common, sensitive
from actors.classifier.rules.catalogue import VERSION_FLAGS, find_program
from actors.classifier.shell import parsing
from actors.classifier.shell.expansion import expand, expand_text
from actors.classifier.shell.folders import FolderTracker
from actors.classifier.shell.script import Command, Script
from actors.classifier.shell.values import (
    DOWNLOADED_NAME,
    NOTHING,
    UNKNOWN,
    UNKNOWN_VALUE,
    Folders,
    Stream,
)
from events.actions import Place
from events.facts import Facts

MAX_WRAPPERS = 4
# The word scan ignores quoting and variables, so on its own it lets a fifth wrapper hide some of
# Tier C. In a command of ordinary size it is cheap to keep searching with the same care.
_MAX_SEARCH_DEPTH = 16
_ORDINARY_SIZE = 16 * 1024
_MAX_VARIABLES = 256
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*+)(?:\[[^\]]*+\])?\+?=")
_SEPARATOR = re.compile(r"[;|\n&](?:(?<!&)|&)")  # Or "&&", spelled so that a search is quick.
_VARIABLE_LEFT_UNKNOWN = re.compile(r"\0\$\{(\w++)\}")
_RUNS_ARGUMENTS = re.compile(r'(?:[\n;{(&|!]|\b(?:if|then|else|do|until))[ \t]*+"?\$@')
_ONLY_REPORT = ("echo", "printf", "exit", "test", "[")  # To these, any `$?` is as good as 0.
_DECLARES = ("export", "local", "declare", "readonly", "typeset")


class Shell:
    """The state of one shell. An inner shell is a copy that shares the findings and the budget."""

    def __init__(self, place: Place, facts: Facts, findings: Findings) -> None:
        self.place = place
        self.findings = findings
        self.budget = Budget()
        self.paths = PathJudge(place, facts, self.budget)
        self.file_contents = FileContents()
        self.saved = flow.SavedFiles()
        self.folders: Folders = (place.cwd,)
        self.variables: dict[str, list[str]] = {}
        self.depth = 0
        self._max_depth = MAX_WRAPPERS
        self.part = ""  # The command being judged, as it was written.
        self.only_text = False  # Reading text that may be prose: only Tier C counts.
        self.scanning = False  # In the last-resort scan, which unwraps nothing.
        self._output_may_run = False
        self._redirects_a_download = False  # Into a group, as in `done < <(curl …)`.
        self._forwarders: set[str] = set()

    @property
    def may_unwrap(self) -> bool:
        return self.depth < self._max_depth and not self.scanning

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.depth += 1
        yield
        self.depth -= 1

    def knows(self, name: str) -> bool:
        return find_program(name) is not None

    def note(self, rule: Rule, path: str = "") -> None:
        if not self.only_text:
            self.findings.add(rule, self.part, path)
        elif rule.tier == "C":
            self.findings.add(rule, self.part, only_text=True)

    def touch(self, path: str, access: Access, folders: Folders | None = None) -> None:
        for rule, named in self.paths.judge(path, folders or self.folders, access):
            self.note(rule, named)

    def run(self, text: str, stdin: Stream = NOTHING) -> Stream:
        """Judge a script, and return what it prints."""
        if self.depth == 0 and len(text) <= _ORDINARY_SIZE:
            self._max_depth = _MAX_SEARCH_DEPTH
        script = None if self.only_text else parsing.parse(text, self.budget)
        if not self.only_text:
            self.part = text.partition("\n")[0]
        if script is None:
            self.note(common.NOT_UNDERSTOOD)
            script = parsing.scan(text, self.budget)
        elif not script.is_plain:
            self.note(common.CONTROL_FLOW)
        if "<<" in text and script.pipes_a_group():
            self._output_may_run = True
        if "$@" in text and _RUNS_ARGUMENTS.search(text):
            self._forwarders.update(script.function_names())
        output = self._follow(script, stdin)
        if self._redirects_a_download and not stdin.downloaded and not script.is_plain:
            self._inner()._follow(script.redirected_groups(), Stream(downloaded=True))
        if script.is_broken and not self.only_text:
            self.scan_loosely(text)
        return output

    def run_inner(self, text: str, folders: Folders, stdin: Stream = NOTHING) -> Stream:
        text = text.replace(UNKNOWN, "")
        if not self.may_unwrap:
            self.scan_loosely(text)
            return NOTHING
        inner = self._inner()
        inner.folders = folders
        return inner.run(text, stdin)

    def capture(self, text: str) -> Stream:
        outer, self._output_may_run = self._output_may_run, True
        output = self.run_inner(text, self.folders)
        self._output_may_run = outer
        return output

    def unwrap(self, argv: list[str], folders: Folders, stdin: Stream) -> Call | None:
        self.note(common.WRAPPER)
        if not self.may_unwrap:
            self.scan_loosely(" ".join(argv), stdin)
            return None
        inner = self._inner()
        inner.folders = folders
        while argv and (argv[0] in ("-", "!") or _ASSIGNMENT.match(argv[0])):
            inner.assign(argv[:1])
            argv = argv[1:]
        return inner.invoke(argv, stdin) if argv else None

    def mention_text(self, value: str) -> None:
        """An argument that is not known to be data may hide commands behind a separator."""
        if _SEPARATOR.search(value):
            self.read_text(value)

    def read_text(self, text: str) -> None:
        if self.may_unwrap:
            inner = self._inner()
            inner.only_text = True
            text_scan.read_lines(inner, text.replace(UNKNOWN, ""))
        else:
            self.scan_loosely(text)

    def scan_loosely(self, text: str, stdin: Stream = NOTHING) -> None:
        self.note(common.NOT_UNDERSTOOD)
        if not self.scanning:
            inner = self._inner()
            inner.scanning = True
            text_scan.scan_words(inner, text.replace(UNKNOWN, ""), stdin)

    def end_pipeline(self, output: Stream) -> None:
        if output.heredoc and output.saved_to and not self._output_may_run:
            self.file_contents.wrote(output.heredoc, output.saved_to)
        self.discard(output)

    def discard(self, stream: Stream) -> None:
        """A heredoc that nothing took as code or as a message is still read as commands."""
        if stream.unread and stream.text:
            self.read_text(stream.text)

    def check_secret_variables(self, text: str) -> None:
        if any(map(sensitive.is_secret_name, _VARIABLE_LEFT_UNKNOWN.findall(text))):
            self.note(common.SECRET_VARIABLE)

    def assign(self, choices: list[str]) -> None:
        """Each choice is `NAME=value` for the same name."""
        found = _ASSIGNMENT.match(choices[0])
        if not found:
            return
        self.note(common.ASSIGNMENT)
        values = [choice[found.end() :] for choice in choices]
        # The assignment may be skipped at run time, so the earlier values stay possible.
        self._remember(found[1], list(dict.fromkeys(values + self.variables.get(found[1], []))))
        if self.only_text:
            return
        for value in values:
            named = value.removeprefix(self.place.root) if " " not in value else ""
            if sensitive.is_production(found[1]) or sensitive.is_production(named):
                self.note(common.PRODUCTION_NAME)
            if sensitive.HOLDS_A_COMMAND.fullmatch(found[1]):
                self.read_text(value)

    def invoke(self, argv: list[str], stdin: Stream) -> Call:
        self.budget.spend(COMMAND_STEPS + len(argv) * 2)
        path, args = argv[0], argv[1:]
        name = path.rpartition("/")[2]
        program = find_program(name)
        if program is None and not self.only_text and (program := find_program(name.lower())):
            name = name.lower()  # On macOS, `RM` finds `rm`.
            self.note(common.UNRECOGNISED)
        call = Call(self, name, args, program, stdin)
        if self.only_text and (program is None or text_scan.looks_like_code(call)):
            return call
        everything = " ".join(argv)
        if _SEPARATOR.search(everything):
            self.note(common.QUOTED_SEPARATOR)
        if UNKNOWN in everything and name not in ("test", "[", "[[", *_DECLARES):
            self.check_secret_variables(everything)
        if DOWNLOADED_NAME in path:
            self.note(common.REMOTE_SCRIPT)
        if "/" in path:
            call.treat("run", path)
        elif program is None and self.saved.load(path, self.folders).downloaded:
            self.note(common.REMOTE_SCRIPT)  # A runner such as `uv run` takes a file by its name.
        elif program is None:
            call.treat("printed", path)
            call.check_production(path)
        if not all(map(self.paths.is_inside, self.folders)):
            self.note(common.RUNS_OUTSIDE)
        if len(args) == 1 and args[0] in VERSION_FLAGS.get(name, ()):
            self.note(common.READ)
        elif program and program.handler:
            program.handler(call)
        else:
            call.follow_table(common.SCRIPT_FILE if "/" in path else None)
        if name == "ln" and not self.only_text:
            flow.remember_links(call)
        if program is None and args and self._may_run_its_arguments(path) and self.knows(args[0]):
            call.run(args)
        if name == "which" and len(args) == 1:
            call.output = Stream(f"{UNKNOWN_VALUE}/{args[0]}")
        if (
            stdin is not NOTHING
            or self.saved
            or call.files_read.downloaded
            or call.output.downloaded
        ):
            flow.pass_on(call, stdin)
        return call

    def _may_run_its_arguments(self, path: str) -> bool:
        """As `$SUDO` does, or a function such as `retry() { "$@"; }`."""
        return (path.startswith(UNKNOWN) and "/" not in path) or path in self._forwarders

    def _inner(self) -> "Shell":
        self.budget.spend(COMMAND_STEPS)
        inner = copy.copy(self)
        inner.variables = dict(self.variables)
        inner.depth += 1
        return inner

    def _remember(self, name: str, values: list[str]) -> None:
        if name in self.variables or len(self.variables) < _MAX_VARIABLES:
            self.variables[name] = values

    def _follow(self, script: Script, stdin: Stream) -> Stream:
        tracker = FolderTracker(self.folders)
        output, piped, downloaded = NOTHING, False, False
        outer: list[
            tuple[Stream, Stream]
        ] = []  # Each open group's input, and the output before it.
        printed = NOTHING  # By the commands of the innermost group.
        for step in script.steps:
            if isinstance(step, Command):
                if not piped:
                    self.end_pipeline(output)
                    printed = flow.merge(printed, output) if outer else printed
                self.folders = tracker.current
                if not self.only_text:
                    self.part = script.text[step.start : step.end]
                call = self._command(step, output if piped else stdin)
                tracker.ran(call.moved_to, call.may_fail)
                output, piped = call.output, False
                downloaded = downloaded or output.downloaded
            else:
                tracker.passed(step)
                piped = piped or step == "|"
                if step == "&":
                    self.note(common.BACKGROUND)
                elif step in ("(", "begin"):
                    outer.append((stdin, printed))
                    printed = NOTHING
                    if piped:  # Any command of the group may be the one that reads the pipe.
                        stdin = flow.merge(NOTHING, output)
                elif step in (")", "end"):
                    output = output._replace(
                        downloaded=output.downloaded or downloaded,
                        resembles=flow.merge(printed, output).gist,
                    )
                    if printed.gist and not output.unread:
                        output = output._replace(text=None)
                    stdin, printed = outer.pop() if outer else (stdin, printed)
        return output._replace(downloaded=True) if downloaded else output

    def _command(self, command: Command, stdin: Stream) -> Call:
        argv, before = self._arguments(command)
        if self.only_text and not (argv and self.knows(argv[0].rpartition("/")[2])):
            return Call(self, "", [], None, stdin)
        redirects = Redirects(command, stdin, self) if command.redirects else None
        if redirects:
            stdin = redirects.stdin
        if argv:
            call = self.invoke(argv, stdin)
            if before is not None:
                self.variables = before
        else:
            call = Call(self, "", [], None, stdin)
            self._redirects_a_download |= bool(redirects) and stdin.downloaded
        if call.output.downloaded or call.output.gist:
            self._deliver(call.output, command, redirects.files if redirects else [])
        if not call.output.unread:
            self.discard(call.stdin)
            return call
        files = (redirects.files if redirects else []) + (call.args if call.name == "tee" else [])
        call.output = call.output._replace(saved_to=(*call.output.saved_to, *files))
        return call

    def _deliver(self, output: Stream, command: Command, files: list[str]) -> None:
        for file in files:
            self.saved.save(file, self.folders, output)
        for word in (*command.words, *(redirect.target for redirect in command.redirects)):
            if word.parts and word.source.startswith(">("):
                self.run_inner(word.parts[0].text, self.folders, flow.merge(NOTHING, output))

    def _arguments(self, command: Command) -> tuple[list[str], dict[str, list[str]] | None]:
        """The command's arguments, and the variables to return to after its own assignments."""
        argv: list[str] = []
        assignments = []
        for word in command.words:
            if "=" not in word.source or not _ASSIGNMENT.match(word.source):
                argv += expand(word, self)
            elif not argv and not command.heading:
                assignments.append(expand_text(word, self))
            else:
                argv += (expand_text if argv and argv[0] in _DECLARES else expand)(word, self)
        if argv and argv[0] not in _ONLY_REPORT and _has_status(command):
            self.note(common.UNKNOWN_EXPANSION)
        if command.heading in ("for", "select") and argv:
            self._remember(argv[0], argv[2:] or [UNKNOWN])
        before = dict(self.variables) if assignments else None
        for choices in assignments:
            self.assign(choices)
        return [] if command.heading else argv, before


def _has_status(command: Command) -> bool:
    return any(part[:2] == ("variable", "?") for word in command.words for part in word.parts or ())
