"""Following started runs through the log, and checking what it says of them."""

from collections.abc import Callable, Container, Iterator

from events.lifecycle import IllegalMove
from events.runs import RECENT_RUNS, advance_run
from events.stored import Requested, Run, RunEvent, RunInstructed, RunStarted, Snapshot

_ENDED_KEPT = 4 * RECENT_RUNS  # Well past what a bridge remembers.


class RunAudit:
    """`on_turn` is given each turn once: as it ends, or at `finish` if it never did."""

    def __init__(self, on_turn: Callable[[Run], None]) -> None:
        self.runs: dict[str, Run] = {}
        self._on_turn = on_turn

    def take(self, event: RunEvent, projects: Container[str]) -> list[str]:
        """Returns what is wrong with it."""
        try:
            run = advance_run(self.runs.get(event.session_id), event)
        except IllegalMove as move:
            return [f"the log holds {move}"]
        self.runs.pop(event.session_id, None)
        self.runs[event.session_id] = run
        if run.ending:
            self._on_turn(run)
            ended = [session_id for session_id, known in self.runs.items() if known.ending]
            for session_id in ended[:-_ENDED_KEPT]:
                del self.runs[session_id]
        if isinstance(event, RunStarted | RunInstructed) and run.start.project_id not in projects:
            return [f"{event.session_id} was set to work in a project that was not registered"]
        return []

    def faults_in_request(self, request: Requested) -> Iterator[str]:
        run = self.runs.get(request.session_id)
        if run and run.start.read_only and request.action_type == "command_execution":
            yield "a read-only run asked to run a command"

    def start_from(self, snapshot: Snapshot, is_first_record: bool) -> Iterator[str]:
        for run in snapshot.runs:
            self.runs[run.start.session_id] = run
            if run.ending:
                self._on_turn(run)
            if is_first_record:
                yield f"the snapshot invents the run {run.start.session_id}"

    def compare(self, snapshot: Snapshot) -> Iterator[str]:
        stated = {run.start.session_id: run for run in snapshot.runs}
        for session_id, run in stated.items():
            if run != self.runs.get(session_id):
                verb = "changes" if session_id in self.runs else "invents"
                yield f"the snapshot {verb} the run {session_id}"
        for session_id, run in self.runs.items():
            if session_id not in stated and run.ending is None:
                yield f"the snapshot drops the run {session_id} while it is at work"

    def finish(self) -> None:
        for run in self.runs.values():
            if run.ending is None:
                self._on_turn(run)
