"""How `pagr replay` shows one turn of a started run."""

import typer

from events.stored import Run
from events.text import one_line
from pagr.audit.describe import short_id
from pagr.audit.times import iso_time, local_time


def turn_json(run: Run) -> dict[str, object]:
    """Scripts rely on these keys: add, but never rename or remove."""
    start, ending = run.start, run.ending
    return {
        "sessionId": start.session_id,
        "project": start.project,
        "provider": start.provider,
        "readOnly": start.read_only,
        "turn": run.turn,
        "instruction": run.task,
        "status": ending.status if ending else "working",
        "result": ending.result if ending else None,
        "startedAt": iso_time(start.at_ms),
        "endedAt": iso_time(ending.at_ms) if ending else None,
        "copyOf": start.copy_of,
    }


def print_turn(run: Run, first: bool) -> None:
    if first:
        headings = f"{'LAST HEARD':19}  {'RUN':12}  {'PROJECT':16}  {'AGENT':6}  TURN  {'STATUS':9}"
        typer.secho(f"{headings}  INSTRUCTION → RESULT", bold=True)
    start, ending = run.start, run.ending
    result = f" → {one_line(ending.result, 60)}" if ending and ending.result else ""
    copy = f"  [copy of {one_line(short_id(start.copy_of))}]" if start.copy_of else ""
    typer.echo(
        f"{local_time(run.updated_ms)}  {one_line(short_id(start.session_id))}"
        f"  {one_line(start.project, 16):16}  {start.provider:6}  {run.turn:<4}"
        f"  {ending.status if ending else 'working':9}  {one_line(run.task, 40)}{result}{copy}"
    )
