"""Following a script without running it: which programs it starts, where, and with what."""

from actors.classifier.judging import common, flow, text_scan
from actors.classifier.judging.call import Call
from actors.classifier.judging.expansion import expand, expand_text
from actors.classifier.judging.findings import Findings
from actors.classifier.judging.redirects import Redirects
from actors.classifier.judging.state import ASSIGNMENT, SEPARATOR, Shell
from actors.classifier.judging.table import Catalogue
from actors.classifier.shell import parsing
from actors.classifier.shell.budget import COMMAND_STEPS
from actors.classifier.shell.folders import FolderTracker
from actors.classifier.shell.origins import Written, piece, spans_of
from actors.classifier.shell.script import Command, Script
from actors.classifier.shell.values import (
    DOWNLOADED_NAME,
    NOTHING,
    UNKNOWN,
    UNKNOWN_VALUE,
    Stream,
    merge,
)
from events.actions import Place
from events.facts import Facts
from events.patterns import lazily

# The word scan ignores quoting and variables, so on its own it lets a fifth wrapper hide some of
# Tier C. In a command of ordinary size it is cheap to keep searching with the same care.
_MAX_SEARCH_DEPTH = 16
_ORDINARY_SIZE = 16 * 1024
_RUNS_ARGUMENTS = lazily(r'(?:[\n;{(&|!]|\b(?:if|then|else|do|until))[ \t]*+"?\$@')
_MAY_EXPAND = lazily(r"[*?\[{~=]")
_ONLY_REPORT = ("echo", "printf", "exit", "test", "[")  # To these, any `$?` is as good as 0.
_DECLARES = ("export", "local", "declare", "readonly", "typeset")


class Interpreter(Shell):
    __slots__ = ("_at_the_root", "_catalogue", "_forwarders", "_redirects_a_download")

    def __init__(
        self, place: Place, facts: Facts, findings: Findings, catalogue: Catalogue
    ) -> None:
        super().__init__(place, facts, findings)
        self._catalogue = catalogue
        self._at_the_root = (place.root,)
        self._redirects_a_download = False  # Into a group, as in `done < <(curl …)`.
        self._forwarders: set[str] = set()

    def knows(self, name: str) -> bool:
        """In text that may be prose, a capital makes a word no program."""
        if self._catalogue.find(name):
            return True
        return (
            not self.only_text
            and self._catalogue.find(self._catalogue.usual_spelling(name)) is not None
        )

    def run(self, text: str, stdin: Stream = NOTHING) -> Stream:
        if self.depth == 0 and len(text) <= _ORDINARY_SIZE:
            self._max_depth = _MAX_SEARCH_DEPTH
        script = None if self.only_text else parsing.parse(text, self.budget)
        if not self.only_text:
            self.part = piece(text, 0, text.index("\n")) if "\n" in text else text
        self.where = self._pipeline = ()  # How a script is written is no one part of it.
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
            self.where = ()
            self.scan_loosely(text)
        return output

    def read_text(self, text: str) -> None:
        if self.may_unwrap:
            inner = self._inner()
            inner.only_text = True
            text_scan.read_lines(inner, self._as_script(text))
        else:
            self.scan_loosely(text)

    def scan_loosely(self, text: str, stdin: Stream = NOTHING) -> None:
        self.note(common.NOT_UNDERSTOOD)
        if not self.scanning:
            inner = self._inner()
            inner.scanning = True
            text_scan.scan_words(inner, self._as_script(text), stdin)

    def end_pipeline(self, output: Stream) -> None:
        if output.heredoc and output.saved_to and not self._output_may_run:
            self.file_contents.wrote(output.heredoc, output.saved_to)
        self.discard(output)

    def invoke(self, argv: list[str], stdin: Stream) -> Call:
        if not self.trace or self.only_text:
            return self._invoke(argv, stdin)
        run = self.trace.enter(argv, self.folders, self.depth)
        call = self._invoke(argv, stdin)
        run.args, run.rule, run.subcommand = call.args, call.rule, tuple(call.subcommand)
        run.is_opaque = call.is_opaque
        self.trace.leave()
        return call

    def _invoke(self, argv: list[str], stdin: Stream) -> Call:
        self.budget.spend(COMMAND_STEPS + len(argv) * 2)
        path, args = argv[0], argv[1:]
        name = path.rpartition("/")[2]
        program = self._catalogue.find(name)
        if program is None and not self.only_text:
            usual = self._catalogue.usual_spelling(name)
            if program := self._catalogue.find(usual):
                name = usual
                self.note(common.UNRECOGNISED)
        call = Call(self, name, args, program, stdin)
        if self.only_text and (program is None or text_scan.looks_like_code(call)):
            return call
        everything, risks = " ".join(argv), len(self.findings.spans["C"])
        if SEPARATOR.search(everything):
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
        if self.folders != self._at_the_root and not all(map(self.paths.is_inside, self.folders)):
            self.note(common.RUNS_OUTSIDE)
        if len(args) == 1 and args[0] in self._catalogue.version_flags.get(name, ()):
            self.note(common.READ)
        elif program and program.handler:
            program.handler(call)
        else:
            call.follow_table(common.SCRIPT_FILE if "/" in path else None)
        if call.is_opaque and call.args and not self.only_text:
            self._catalogue.judge_unlisted(call)
        if name == "ln" and not self.only_text:
            flow.remember_links(call)
        if program is None and args and self._may_run_its_arguments(path) and self.knows(args[0]):
            call.run(args)
        if name == "which" and len(args) == 1:
            call.output = Stream(f"{UNKNOWN_VALUE}/{args[0]}")
        if (
            stdin is not NOTHING
            or self.saved.has_any
            or call.files_read.downloaded
            or call.output.downloaded
        ):
            flow.pass_on(call, stdin)
        if not (self.only_text or self.scanning):
            self.executed.command(argv)
            # A program that is written plainly at the start of a command is never masked.
            if self.depth or not (isinstance(path, Written) and path.verbatim):
                self.executed.word(path)
        elif len(self.findings.spans["C"]) > risks:
            self.executed.word(path)
        return call

    def _may_run_its_arguments(self, path: str) -> bool:
        """As `$SUDO` does, or a function such as `retry() { "$@"; }`."""
        return (path.startswith(UNKNOWN) and "/" not in path) or path in self._forwarders

    def _follow(self, script: Script, stdin: Stream) -> Stream:
        tracker = FolderTracker(self.folders)
        output, piped, downloaded = NOTHING, False, False
        outer: list[
            tuple[Stream, Stream]
        ] = []  # Each open group's input, and the output before it.
        printed = NOTHING  # By the commands of the innermost group.
        steps = script.steps
        for at, step in enumerate(steps[:-1] if steps[-1:] == [";"] else steps):
            if isinstance(step, Command):
                if not piped and output is not NOTHING:
                    self.end_pipeline(output)
                    printed = merge(printed, output) if outer else printed
                self.folders = tracker.current
                part = piece(script.text, step.start, step.end)
                self._pipeline = (self._pipeline or self.where) if piped else ()
                self.where = spans_of(part)
                if not self.only_text:
                    self.part = part
                self.steps_after = [] if step.redirects else steps[at + 1 : at + 3]
                if self.trace and not self.depth:
                    self.trace.begin_part()
                call = self._command(step, output if piped else stdin)
                if self.trace and not self.depth:
                    self.trace.part = None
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
                        stdin = merge(NOTHING, output)
                elif step in (")", "end"):
                    output = output._replace(
                        downloaded=output.downloaded or downloaded,
                        resembles=merge(printed, output).gist,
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
        if call.output is NOTHING and call.stdin is NOTHING:
            return call
        if call.output.text and not isinstance(call.output.text, Written):
            call.output = call.output._replace(text=self._placed(call.output.text))
        if call.output.downloaded or call.output.gist:
            self._deliver(call.output, command, redirects.files if redirects else [])
        if not call.output.unread:
            if call.stdin.unread:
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
                self.run_inner(word.parts[0].text, self.folders, merge(NOTHING, output))

    def _arguments(self, command: Command) -> tuple[list[str], dict[str, list[str]] | None]:
        """The command's arguments, and the variables to return to after its own assignments."""
        argv: list[str] = []
        assignments, has_status = [], False
        for word in command.words:
            source, parts = word.source, word.parts
            if parts is None and (source.isalnum() or not _MAY_EXPAND.search(source)):
                argv.append(source)
                continue
            if parts and "?" in source:
                has_status |= any((part.kind, part.text) == ("variable", "?") for part in parts)
            if "=" not in source or not ASSIGNMENT.match(source):
                argv += expand(word, self)
            elif not argv and not command.heading:
                assignments.append(expand_text(word, self))
            else:
                argv += (expand_text if argv and argv[0] in _DECLARES else expand)(word, self)
        if has_status and argv and argv[0] not in _ONLY_REPORT:
            self.note(common.UNKNOWN_EXPANSION)
        if command.heading in ("for", "select") and argv:
            self._remember(argv[0], argv[2:] or [UNKNOWN])
        before = dict(self.variables) if assignments else None
        for choices in assignments:
            self.assign(choices)
        return [] if command.heading else argv, before
