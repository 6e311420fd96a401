"""One run of `pagr replay`. Whatever is shown, all that is read is checked."""

from collections import deque
from collections.abc import Callable

from events.errors import PagrError, Refused
from events.records import Record
from events.stored import Run
from events.text import one_line
from pagr.audit.chain import read_chain
from pagr.audit.describe import counted, describe
from pagr.audit.marker import read_marker
from pagr.audit.reclassify import TodaysRules
from pagr.audit.replay import Replay
from pagr.audit.selection import Selection
from pagr.audit.story import Story
from pagr.audit.summary import Summary
from pagr.audit.times import local_time, written_ms
from pagr.audit.verify import ChainCheck
from pagr.cli import findings, replay_views
from pagr.cli.log_source import LogSource
from pagr.cli.replay_numbers import Reference
from pagr.cli.replay_runs import print_turn, turn_json
from pagr.cli.replay_story import print_story
from pagr.cli.replay_summary import print_summary, summary_json
from pagr.state.home import Home
from pagr.system.terminal import print_json, print_json_lines, say, warn

_TURNS_SHOWN = 10


class Report:
    def __init__(self, log: LogSource, as_json: bool, reclassify: bool, with_records: bool) -> None:
        self._as_json = as_json
        self._with_records = with_records
        self._today = TodaysRules() if reclassify else None
        self._first = log.first
        self._pruned = read_marker(log.folder)
        self._on_turn: Callable[[Run], None] = lambda run: None
        self._on_told: Callable[[Record], None] = lambda record: None
        self._audit = Replay(lambda run: self._on_turn(run), lambda record: self._on_told(record))
        self._stories = self._audit.stories(read_chain(*log))

    def table(self, selection: Selection) -> None:
        if self._as_json:
            print_json_lines(map(self._row, selection.among(self._stories)))
        else:
            self._print_table(selection)
        self._conclude()

    def _print_table(self, selection: Selection) -> None:
        turns: deque[Run] = deque(maxlen=_TURNS_SHOWN)
        self._on_turn = lambda run: turns.append(run) if selection.holds_turn(run) else None
        told: deque[Record] = deque(maxlen=_TURNS_SHOWN)
        self._on_told = lambda record: told.append(record) if selection == Selection() else None
        shown, projects = 0, set()
        for story in self._stories:
            projects.add(story.request.project)
            if not selection.holds(story):
                continue
            opinion = self._today.judge(story) if self._today else None
            replay_views.print_row(story, opinion, not shown, with_today=bool(self._today))
            shown += 1
        if not (shown or self._audit.damage):
            everything = selection == Selection()
            say("The log holds no request." if everything else "No approval matches.")
            if selection.projects and projects:
                say(findings.projects_line(projects, self._first))
        if turns:
            say("\nThe latest turns of started runs. `pagr replay --runs` lists all.")
            for place, run in enumerate(turns):
                print_turn(run, first=not place)
        if told:
            say("\nThe latest messages for terminal sessions. `pagr log tail` has all.")
            for record in told:
                say(f"{local_time(written_ms(record))}  {one_line(describe(record.event), 140)}")

    def runs(self, selection: Selection) -> None:
        shown = 0

        def show(run: Run) -> None:
            nonlocal shown
            if not selection.holds_turn(run):
                return
            if self._as_json:
                print_json(turn_json(run))
            else:
                print_turn(run, first=not shown)
            shown += 1

        self._on_turn = show
        deque(self._stories, maxlen=0)
        if not (shown or self._as_json or self._audit.damage):
            say("No started run matches.")
        self._conclude()

    def story(self, start: str) -> None:
        reference = Reference(Home.locate(), start)
        found = reference.find(self._stories)
        ids = list(dict.fromkeys(story.request.approval_id for story in found))
        if len(ids) == 1:
            for story in found:  # More than one only if the id was used twice.
                if self._as_json:
                    print_json(self._row(story))
                else:
                    opinion = self._today.judge(story) if self._today else None
                    damage = self._audit.damage
                    print_story(story, opinion, damage.seq if damage else None)
        if len(ids) == 1 or self._audit.damage or self._audit.violations:
            self._conclude()
        elif no_number := reference.why_no_number():
            raise no_number
        elif ids:
            hint = f"Give more of the id. These start so, perhaps among others: {', '.join(ids)}."
            raise Refused(f'More than one approval starts with "{start}".', hint)
        else:
            hint = "`pagr history` lists requests with their numbers and ids."
            pruned = ", though it may have been pruned" if self._pruned else ""
            raise Refused(f'The log has no approval "{start}"{pruned}.', hint)

    def summary(self, selection: Selection) -> None:
        summary = Summary()
        for story in selection.among(self._stories):
            summary.add(story)
            if self._today:
                self._today.judge(story)
        if self._as_json:
            answers = findings.findings_json(self._chain(), self._audit.violations, self._today)
            print_json(summary_json(summary) | answers)
        else:
            print_summary(summary)
        self._conclude()

    def _row(self, story: Story) -> dict[str, object]:
        row = replay_views.as_json(story)
        if self._today:
            row["today"] = self._today.judge(story)
        if self._with_records:
            row["records"] = story.records
        return row

    def _chain(self) -> ChainCheck:
        audit = self._audit
        head = audit.last.head if audit.last else None
        return ChainCheck(audit.records, head, audit.damage, self._pruned, first=self._first)

    def _conclude(self) -> None:
        violations = self._audit.violations
        if self._as_json:  # Standard output holds nothing but rows.
            for violation in violations:
                warn(findings.violation_line(violation))
            if self._first:
                warn(findings.skipped_line(self._first))
        elif self._audit.records or self._audit.damage:
            say()
            findings.print_findings(self._chain(), violations, self._today)
        if self._audit.damage:
            raise self._audit.damage
        if violations:
            raise PagrError(
                f"The log holds {counted(len(violations), 'violation')} of the guarantees,"
                f" beginning at {findings.violation_line(violations[0])}.",
                "Keep a copy of the log: either it was rewritten, or Pagr has a fault to report.",
            )
