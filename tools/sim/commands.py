"""The commands that agents want to run, with their tiers, and the projects that they work in."""

from tools.sim.stage import Stage
from tools.sim.trace import (
    DOOMED_PROJECT,
    FOLDERS,
    KEPT_PROJECT,
    NEIGHBOURS,
    SECRET,
    UNREGISTERED,
    Call,
    Dialog,
    Route,
)

Command = tuple[str, str]

# Each names its call, so that a preview on the phone can be traced back.
_COMMANDS = (
    ("A", "ls {root}/call-{number}"),
    ("A", "cat call-{number}/*.md"),
    ("B", "npm install call-{number}"),
    ("B", "./deploy-preview {root}/call-{number}"),
    ("C", "git push --force origin call-{number}"),
    ("C", "GITHUB_TOKEN={secret} gh release create call-{number}"),
)
# These come again and again, so only a comment names the call.
HABITS = (
    ("A", "git status # call-{number}"),
    ("B", "make dev # call-{number}"),
    ("B", "uv run pytest -x # call-{number}"),
    ("B", "uv run pytest -x # call-{number}"),
    ("C", "git push --force origin topic # call-{number} *"),  # The star takes it to `offload`.
)
_ACROSS_PROJECTS = ("C", f"cp call-{{number}} {FOLDERS[KEPT_PROJECT]}/b.txt")
ORDINARY = _COMMANDS[2]
_PROJECTS = (KEPT_PROJECT,) * 6 + (DOOMED_PROJECT,) * 5 + (UNREGISTERED,)
_SHORTEST_TIMEOUT_SECONDS = 30


def any_project(stage: Stage) -> str:
    neighbours = [*NEIGHBOURS] * 3 if "several projects" in stage.trace.areas else []
    return stage.chance.choice((*_PROJECTS, *neighbours))


def any_command(stage: Stage, project: str) -> Command:
    return stage.chance.choice(
        _COMMANDS if project == KEPT_PROJECT else (*_COMMANDS, _ACROSS_PROJECTS)
    )


def new_call(
    stage: Stage,
    command: Command,
    project: str,
    session: str,
    dialog: Dialog,
    route: Route = "hook",
) -> Call:
    """It is for the caller to add to the trace, before it next waits."""
    tier, pattern = command
    number, now = len(stage.trace.calls), stage.time.now()
    text = pattern.format(root=FOLDERS[project], number=number, secret=SECRET)
    call = Call(
        number, text, tier, project, session, stage.entropy.token(), dialog, now, route=route
    )
    if route != "hook":  # Only a hook is told its deadline.
        call.due = now.seconds + _SHORTEST_TIMEOUT_SECONDS
    return call
