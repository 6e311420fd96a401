"""`pagr project`."""

from typing import TYPE_CHECKING, Annotated

import typer

from events.errors import PagrError
from pagr.state.home import Home
from pagr.system.terminal import JsonFlag, done, print_json, print_table, say, warn

if TYPE_CHECKING:
    from events.projects import Project
    from pagr.state.project_file import ProjectFile

app = typer.Typer(help="Register the folders that Pagr looks after.", no_args_is_help=True)


@app.command()
def add(
    path: Annotated[str, typer.Argument(help="The project's folder.")] = ".",
    name: Annotated[
        str | None,
        typer.Option("--name", "-n", help="What messages call it. Defaults to the folder's name."),
    ] = None,
    alias: Annotated[
        list[str] | None, typer.Option("--alias", help="Other names, separated by commas.")
    ] = None,
    allow_non_git: Annotated[
        bool, typer.Option("--allow-non-git", help="Accept a folder that is not a git repository.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Register a folder."""
    aliases = [word for given in alias or () for word in given.split(",") if word.strip()]
    projects = _project_file()
    project = projects.add(path, name, aliases, allow_non_git)
    catalog = projects.load()
    _tell_bridge()
    record = catalog.document()[project.project_id]
    if as_json:
        print_json(record)
    else:
        done(f"registered {project.display_name} ({project.project_id}) at {record['path']}")
    _warn_of_shared_names(project, catalog.projects())


@app.command("rm", hidden=True)
@app.command()
def remove(
    ref: Annotated[str, typer.Argument(help="The project's id, name or alias.")],
    as_json: JsonFlag = False,
) -> None:
    """Forget a project. Its folder is not touched. `rm` does the same."""
    project = _project_file().remove(ref)
    _tell_bridge()
    if as_json:
        print_json(project)
    else:
        done(f"removed {project.display_name} ({project.project_id})")


@app.command("list")
def list_projects(as_json: JsonFlag = False) -> None:
    """Show the registered projects."""
    catalog = _project_file().load()
    if as_json:
        print_json(catalog.records())
    elif not catalog.entries():
        say("No projects yet. Run `pagr project add` in a repository.")
    else:
        rows = (
            (e.project.display_name, ", ".join(e.project.aliases), e.root, e.project.project_id)
            for e in catalog.entries()
        )
        print_table(("NAME", "ALIASES", "PATH", "ID"), rows)


def _project_file() -> "ProjectFile":
    from pagr.state.project_file import ProjectFile

    return ProjectFile(Home.locate())


def _tell_bridge() -> None:
    from pagr.services import calls

    try:
        calls.REFRESH_PROJECTS.if_running(Home.locate())
    except PagrError as error:
        warn(f"The change is saved, but the gateway was not told. {error.message} {error.hint}")


def _warn_of_shared_names(added: "Project", projects: "tuple[Project, ...]") -> None:
    taken = {
        name.casefold()
        for other in projects
        if other.project_id != added.project_id
        for name in (other.display_name, *other.aliases)
    }
    for name in (added.display_name, *added.aliases):
        if name.casefold() in taken:
            warn(f'Another project is also called "{name}". Their ids tell them apart.')
