"""`pagr history` and `pagr stats`: their options."""

from pagr.cli.log_source import LogOption, open_log
from pagr.cli.period import ProjectsOption, SinceOption, UntilOption, select
from pagr.state.home import Home
from pagr.system.terminal import JsonFlag


def history(
    since: SinceOption = None,
    until: UntilOption = None,
    project: ProjectsOption = None,
    log: LogOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List what your agents asked, who answered, and how long they waited."""
    from pagr.cli.review_history import print_history
    from pagr.cli.review_source import reviewing

    with reviewing(Home.locate(), open_log(log), select(since, until, project)) as source:
        print_history(source, as_json)


def stats(
    since: SinceOption = None,
    until: UntilOption = None,
    project: ProjectsOption = None,
    log: LogOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Count outcomes, texts and waits, and show the rules to consider."""
    from pagr.cli.review_source import reviewing
    from pagr.cli.review_stats import print_stats

    with reviewing(Home.locate(), open_log(log), select(since, until, project)) as source:
        print_stats(source, as_json)
