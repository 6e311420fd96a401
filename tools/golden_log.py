"""Writes a golden log: a small one, with every kind of event, that Pagr must always read.

Run as `python -m tools.golden_log tests/golden/NAME`. A golden log is never rewritten. For a new
kind of event or a new format, extend `write_log` and add another folder beside the old ones.
"""

import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from actors.classifier import inquiries
from actors.classifier.evidence import classify_with_evidence
from actors.classifier.standing.assessment import classify_and_assess
from actors.classifier.standing.index import RuleIndex, Rules
from events import messages, stored
from events.actions import AccessFiles, Action, FileAccess, Place, RunCommand
from events.base import Decision, Receipt, RemoteRoute
from events.book import Book
from events.decide import decide, resume
from events.facts import PathKind
from events.inquiries import Choice, Inquiry, Plan, Question, Questions, Selection, Selections
from events.moments import Moment, to_iso
from events.policy import Policy
from events.projects import Project
from events.records import Head, seal_batch, segment_name
from events.standing import StandingRule, new_rule
from events.verdict import Evidence, Verdict
from pagr.audit.chain import read_chain
from pagr.audit.replay import Replay
from pagr.cli.replay_views import as_json

START = Moment(1_787_572_800_000, 1_000_000, "boot-1")  # 2026-08-24T12:00:00Z
API = Project("proj_" + "a" * 32, "checkout-api")
SITE = Project("proj_" + "c" * 32, "site")


class _EmptyFolders:
    def resolve(self, path: str) -> str:
        return path

    def kind(self, path: str) -> PathKind:
        return "missing"

    def entries(self, folder: str) -> tuple[str, ...] | None:
        return ()


class LogWriter:
    """The ledger's own decisions, on a scripted clock and without syncs."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        self.book = Book()
        self.now = START
        self.head = Head()
        self._minted = 0
        self._verdicts: dict[tuple[Action, Project], tuple[Verdict, Evidence]] = {}
        self.roll()

    def write(self, *events: stored.Event) -> None:
        """Seals one batch with no check at all, as a forger would."""
        data, self.head = seal_batch(events, self.head, to_iso(self.now.wall_ms))
        with self.segment.open("ab") as file:
            file.write(data)

    def roll(self, snapshot: stored.Snapshot | None = None) -> None:
        self.segment = self.folder / segment_name(self.head.seq + 1)
        self.write(snapshot or self.book.snapshot(self.now.wall_ms))

    def wait(self, seconds: float) -> None:
        self.now = self.now.after(seconds)

    def start(self, policy: Policy, torn: str | None = None) -> None:
        self._commit(resume(self.book, self.now, "0.1.0", policy, torn))

    def tell(self, message: messages.ToLedger) -> Sequence[stored.Event]:
        return self._commit(decide(self.book, message, self.now, self._new_id))

    def ask(
        self,
        what: str | Action,
        project: Project = API,
        dialog: stored.Dialog = "open",
        session_id: str = "ses_" + "b" * 32,
        with_rules: bool = False,
    ) -> stored.Requested:
        """`with_rules` matches the rules in force to it, and makes its offers."""
        action = RunCommand(what) if isinstance(what, str) else what
        root = f"/home/ada/{project.display_name}"
        place = Place(root, root, "/home/ada", "/home/ada/.pagr", "main")
        if (action, project) not in self._verdicts:
            self._verdicts[action, project] = classify_with_evidence(action, place, _EmptyFolders())
        asker = messages.Asker("claude", session_id, self._new_id("req"), "0" * 64, dialog)
        rated = messages.Rated(asker, project, "main", *self._verdicts[action, project])
        if with_rules:
            rules = Rules([RuleIndex(self.book.rules.values())], project.project_id, session_id)
            _, ruling, offers = classify_and_assess(action, place, _EmptyFolders(), rules)
            rated = replace(rated, ruling=ruling, offers=offers)
        request = self.tell(rated)[0]
        assert isinstance(request, stored.Requested)
        return request

    def inquire(self, inquiry: Inquiry, dialog: stored.Dialog = "open") -> stored.Requested:
        root = f"/home/ada/{API.display_name}"
        shown = inquiries.masked(inquiry, Place(root, root, "/home/ada", "/home/ada/.pagr"))
        asker = messages.Asker("claude", "ses_" + "b" * 32, self._new_id("req"), "0" * 64, dialog)
        verdict = inquiries.verdict_for(inquiry)
        request = self.tell(messages.Rated(asker, API, "main", verdict, None, inquiry=shown))[0]
        assert isinstance(request, stored.Requested)
        return request

    def answer(
        self,
        request: stored.Requested,
        decision: Decision,
        by: RemoteRoute = "text",
        option: str | None = None,
        selections: Selections = (),
        message: str | None = None,
    ) -> Sequence[stored.Event]:
        channel = "telegram" if by == "text" else None
        reply = messages.Respond(0, self._new_id("cmd"), request.binding, decision, by, channel)
        return self.tell(replace(reply, option=option, selections=selections, message=message))

    def deliver(self, request: stored.Requested) -> None:
        self.tell(messages.AnswerTaken(request.approval_id))

    def start_run(self, task: str, project: Project = API, read_only: bool = False) -> str:
        session_id, name = self._new_id("ses"), project.display_name
        self.note_run(
            stored.RunStarted(
                session_id, self.now.wall_ms, "claude", project.project_id, name, task, read_only
            )
        )
        return session_id

    def note_run(self, event: stored.RunChange) -> Sequence[stored.Event]:
        return self.tell(messages.NoteRun(0, event))

    def _commit(self, events: Sequence[stored.Event]) -> Sequence[stored.Event]:
        for event in events:
            self.book.apply(event)
        if events:
            self.write(*events)
        return events

    def _new_id(self, prefix: str) -> str:
        self._minted += 1
        return f"{prefix}_{hashlib.sha256(b'%d' % self._minted).hexdigest()[:32]}"


def write_log(folder: Path) -> None:
    log = LogWriter(folder)
    for day in (
        _answers_by_text,
        _the_terminal_and_silence,
        _faults,
        _started_runs,
        _standing_rules,
        _questions_and_plans,
        _carrying_on,
    ):
        day(log)


def _answers_by_text(log: LogWriter) -> None:
    log.start(Policy(smart_approvals_tier_a=True))
    log.tell(messages.ProjectsSeen((API, SITE)))
    log.deliver(log.ask("git status"))
    log.wait(60)
    install = log.ask("pnpm add zod")
    log.wait(20)
    seen = stored.CommandAccepted("cmd_" + "d" * 32, "approval.respond", "n1", 2 * START.wall_ms)
    log.tell(messages.NoteCommand(0, seen))
    log.answer(install, "allow")
    log.deliver(install)
    log.tell(messages.SeenRunning(install.approval_id, Receipt("failed", 1)))
    log.answer(install, "deny")
    log.tell(messages.NoteCommand(0, stored.CommandRefused("bad_signature")))
    log.wait(3520)
    push = log.ask("git push --force origin main")
    log.roll()  # With a request pending.
    log.wait(45)
    log.answer(push, "deny")
    log.deliver(push)


def _the_terminal_and_silence(log: LogWriter) -> None:
    log.wait(3555)
    log.tell(messages.SetPolicy(0, Policy(high_risk_by_text=False)))
    deploy = log.ask("VERCEL_TOKEN=not-a-real-token-1 vercel --prod", SITE)
    log.wait(30)
    log.answer(deploy, "allow")
    log.wait(60)
    log.answer(deploy, "allow", "step_up")
    log.deliver(deploy)
    log.ask(AccessFiles((FileAccess("src/café.ts", "edit"),)), dialog="held")
    local = log.ask("pnpm add left-pad")
    log.wait(4)
    log.tell(messages.SeenInTerminal(local.approval_id, "allow", "PostToolUse"))
    raced = log.ask("curl https://example.com", SITE)
    log.wait(12)
    log.answer(raced, "deny", "dashboard")
    log.tell(messages.SeenInTerminal(raced.approval_id, "allow", "PostToolUse"))
    ignored = log.ask("pnpm add lodash")
    log.wait(600)
    log.tell(messages.Due(ignored.approval_id, log.now))
    log.deliver(ignored)
    log.roll()


def _faults(log: LogWriter) -> None:
    log.wait(86_400)
    torn = log.ask("rm -rf build ../other")
    log.start(log.book.policy, f"{log.head.seq + 1:012}-0badc0de.torn")
    log.tell(messages.WaiterLost(torn.approval_id))
    orphan = log.ask("npm publish", SITE)
    log.tell(messages.ProjectsSeen((API,)))
    log.deliver(orphan)
    log.tell(messages.Stop(0))
    log.roll()
    log.wait(3600)
    log.start(log.book.policy)
    log.ask("docker compose up")


def _started_runs(log: LogWriter) -> None:
    run = log.start_run("fix the refund test")
    log.note_run(stored.RunOpened(run, log.now.wall_ms, "b11d7496-e960-4465-a825-d2a900122b32"))
    install = log.ask("pnpm add zod", dialog="none", session_id=run)
    log.wait(30)
    log.answer(install, "allow")
    log.deliver(install)
    log.note_run(stored.RunEnded(run, log.now.wall_ms, "completed", "The test passes."))
    log.note_run(stored.RunInstructed(run, log.now.wall_ms, 2, "now push it", "0" * 16))
    push = log.ask("git push", dialog="none", session_id=run)
    log.roll()  # With a run at work.
    log.wait(10)
    log.tell(messages.WaiterLost(push.approval_id, "run_ended"))
    log.note_run(stored.RunEnded(run, log.now.wall_ms, "stopped", "You stopped it."))
    log.start_run("explain the build", read_only=True)
    log.wait(60)
    log.start(log.book.policy)  # After a crash.


def _standing_rules(log: LogWriter) -> None:
    def ask(command: str, decision: Decision | None = None, option: str | None = None) -> None:
        request = log.ask(command, with_rules=True)
        log.wait(10)
        if decision:
            log.answer(request, decision, option=option)
        log.deliver(request)

    log.tell(messages.SetPolicy(0, Policy(smart_approvals_tier_a=True)))
    written: tuple[StandingRule, ...] = (
        new_rule("allow", "@local-work", None),
        new_rule("ask", "git log", API.project_id),
        new_rule("deny", "terraform", None, reason="Use CI"),
    )
    log.tell(messages.RulesSeen(written))
    ask("uv run pytest -x")
    ask("git log", "allow")
    ask("terraform destroy")
    ask("make dev", "allow", "always")
    written += (new_rule("allow", "make dev", API.project_id),)
    log.tell(messages.RulesSeen(written))
    ask("npm run seed", "allow", "sess")
    ask("pnpm add left-pad", "deny", "never")
    log.roll()  # With rules of the file's, of a session's, and one that is not yet saved.
    ask("make dev && npm run seed")
    log.tell(messages.RulesSeen((), unreadable=True))
    ask("make dev", "allow")
    ask("pnpm add left-pad")
    log.tell(messages.RulesSeen(written[1:]))
    log.tell(messages.DropRules(0, tuple(log.book.temporary_rules)))


def _questions_and_plans(log: LogWriter) -> None:
    stores = Choice("Postgres", "Already in use"), Choice("SQLite")
    store = Question("Which database?", stores, "Storage")
    checks = Question("Which checks?", (Choice("Lint"), Choice("Types")), takes_several=True)
    plan = Plan(text="# Refunds\n\n1. Add the table.\n2. Test it.", mode="it asks before each edit")

    log.tell(messages.SetPolicy(0, Policy(approval_timeout_seconds=12 * 3600)))
    three = log.inquire(Questions((store, checks, Question("What is it called?"))))
    log.roll()  # With a question pending.
    log.wait(7200)
    log.answer(three, "allow", option="answer")
    given = Selection((1,)), Selection((0, 1)), Selection(words="refunds")
    log.answer(three, "allow", option="answer", selections=given)
    log.deliver(three)
    first = log.inquire(plan)
    log.answer(first, "deny", message="Test it first")
    log.deliver(first)
    second = log.inquire(plan)
    log.answer(second, "allow", "dashboard")
    log.deliver(second)
    secret = log.inquire(Questions((Question("The password?", is_secret=True),)))
    log.tell(messages.SeenInTerminal(secret.approval_id, "allow", "PostToolUse"))
    ignored = log.inquire(Questions((store,))), log.inquire(plan, "none")
    log.wait(12 * 3600)
    for request in ignored:
        log.tell(messages.Due(request.approval_id, log.now))
        log.deliver(request)


def _carrying_on(log: LogWriter) -> None:
    terminal, copy, task = "ses_" + "b" * 32, "ses_" + "e" * 32, "open the PR"
    told = stored.SessionContinued("ses_" + "f" * 32, "codex", API.project_id, task)
    log.tell(messages.NoteCommand(0, told))
    start = stored.RunStarted(copy, log.now.wall_ms, "claude", API.project_id, "checkout-api", task)
    log.note_run(replace(start, copy_of=terminal, folder="/home/ada/checkout-api"))
    log.wait(30)
    log.note_run(stored.RunEnded(copy, log.now.wall_ms, "completed", "It is open."))


def main(folder: Path) -> None:
    if folder.exists():
        sys.exit(f"{folder} exists, and a golden log is never rewritten. Choose a new name.")
    write_log(folder / "log")
    stories = Replay().stories(read_chain(folder / "log", lambda: False))
    rows = (msgspec.json.encode(as_json(story)) + b"\n" for story in stories)
    (folder / "replay.jsonl").write_bytes(b"".join(rows))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
