"""`pagr rules`: its options."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from events.errors import BadUsage
from pagr.cli.log_source import LogOption, open_log
from pagr.state.home import Home
from pagr.system.terminal import JsonFlag

app = typer.Typer(help="Your standing answers: allow, ask or deny.", no_args_is_help=True)


class EffectChoice(StrEnum):
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"


# An unquoted pattern may have flags of its own, `-h` among them.
@app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
def add(
    effect: Annotated[EffectChoice, typer.Argument(metavar="allow|ask|deny", case_sensitive=False)],
    pattern: Annotated[
        list[str],
        typer.Argument(
            metavar="PATTERN",
            help="A command's first words, a tool's name, a glob of paths, a host, or @PRESET.",
        ),
    ],
    project: Annotated[
        str | None,
        typer.Option(metavar="REF", help="A project's name, id or folder. Default: this one."),
    ] = None,
    everywhere: Annotated[bool, typer.Option("--everywhere", help="In every project.")] = False,
    reason: Annotated[
        str, typer.Option(metavar="TEXT", help="Why. A denied agent is told this.")
    ] = "",
    as_json: JsonFlag = False,
) -> None:
    """Add a rule. Deny beats ask, which beats allow, and allow never applies to Tier C."""
    if everywhere and project is not None:
        raise BadUsage("Give either --project or --everywhere.", "Leave one of them out.")
    from pagr.cli.rules_add import add_rule

    add_rule(Home.locate(), effect.value, pattern, project, everywhere, reason, as_json)


@app.command("list")
def list_rules(as_json: JsonFlag = False) -> None:
    """Show the rules, and how often each was used."""
    from pagr.cli.rules_list import print_rules

    print_rules(Home.locate(), as_json)


@app.command("rm", hidden=True)
@app.command()
def remove(
    rule: Annotated[str, typer.Argument(metavar="ID", help="The rule's id, or the start of it.")],
    as_json: JsonFlag = False,
) -> None:
    """Remove a rule. `rm` does the same."""
    from pagr.cli.rules_remove import remove_rule

    remove_rule(Home.locate(), rule, as_json)


@app.command()
def suggest(log: LogOption = None, as_json: JsonFlag = False) -> None:
    """Propose rules for what you allowed often and never denied. Nothing is added."""
    from pagr.cli.rules_suggest import print_suggestions

    print_suggestions(Home.locate(), open_log(log), as_json)


@app.command("try")
def try_file(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file in the form of rules.toml.")],
    log: LogOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Say what another rules file would have done to the log's requests."""
    from pagr.cli.rules_try import print_trial

    print_trial(Home.locate(), file, open_log(log), as_json)
