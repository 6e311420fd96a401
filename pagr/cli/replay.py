"""`pagr replay`."""

from typing import Annotated

import typer

from events.errors import PagrError, Refused
from pagr.cli.output import JsonFlag, print_json, say
from pagr.home import Home


def replay(
    approval: Annotated[
        str | None, typer.Argument(help="One approval's id, or the start of it.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List every approval and how it ended. Exits 1 if the log is damaged or breaks a guarantee."""
    from pagr.audit.chain import read_chain
    from pagr.audit.replay import Replay
    from pagr.cli import replay_views as views
    from pagr.locks import is_held

    home, audit, found = Home.locate(), Replay(), 0
    prefix = "apr_" + (approval or "").removeprefix("apr_")
    for story in audit.stories(read_chain(home.event_log, lambda: is_held(home, "bridge"))):
        if story.approval.request.approval_id.startswith(prefix):
            if as_json:
                print_json(views.as_json(story))
            else:
                views.print_row(story, first=not found)
            found += 1
    if audit.damage:
        raise audit.damage
    for violation in audit.violations:
        raise PagrError(
            f"Record {violation.seq} breaks a guarantee: {violation.fault}.",
            "Keep a copy of the log: either it was rewritten, or Pagr has a fault to report.",
        )
    if approval and not found:
        hint = "`pagr replay` lists their ids. The number in a text is not one."
        raise Refused(f'The log has no approval "{approval}".', hint)
    if not (found or as_json):
        say("No agent has asked anything yet.")
