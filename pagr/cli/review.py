"""`pagr history` and `pagr stats`: their options."""

from pagr.cli.log_source import LogOption, open_log
from pagr.cli.period import ProjectsOption, SinceOption, UntilOption, WholeLogFlag, select
from pagr.state.home import Home
from pagr.system.terminal import JsonFlag


def history(
    since: SinceOption = None,
    until: UntilOption = None,
    project: ProjectsOption = None,
    log: LogOption = None,
    as_json: JsonFlag = False,
    whole_log: WholeLogFlag = False,
) -> None:
    """List what your agents asked, who answered, and how long they waited."""
    from pagr.cli.review_history import print_history
    from pagr.cli.review_source import reviewing

    selection = select(since, until, project)
    part = open_log(log).since(None if whole_log else selection.since_ms)
    with reviewing(Home.locate(), part, selection) as source:
        print_history(source, as_json)


def stats(
    since: SinceOption = None,
    until: UntilOption = None,
    project: ProjectsOption = None,
    log: LogOption = None,
    as_json: JsonFlag = False,
    whole_log: WholeLogFlag = False,
) -> None:
    """Count outcomes, texts and waits, and show the rules to consider."""
    from pagr.cli.review_source import reviewing
    from pagr.cli.review_stats import print_stats

    selection = select(since, until, project)
    part = open_log(log).since(None if whole_log else selection.since_ms)
    with reviewing(Home.locate(), part, selection) as source:
        print_stats(source, as_json)
