"""What `pagr stats` says, for every machine, with a chart by day."""

import time
from collections.abc import Callable
from datetime import date
from operator import attrgetter

import trio
from starlette.responses import Response

from events.moments import from_iso
from pagr.audit.figure_words import day_in_words, outcome_lines, text_lines, wait_lines
from pagr.audit.figures import OFTEN, figures_of
from pagr.audit.times import local_time, parse_time
from pagr.gateway.context import Context
from pagr.gateway.store.devices import Device
from pagr.gateway.web.day_chart import PARTS, chart_of
from pagr.gateway.web.looking_back import Machine, entry_of, rules_to_consider
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.visit import Visit

# As `--since` takes them.
_PERIODS = {"today": "Today", "yesterday": "Since yesterday", "7d": "7 days", "30d": "30 days"}
_USUAL_PERIOD = "7d"
_RULES_SHOWN = 10
_SKEW_MS = 86_400_000  # Requests are dated by their machine's clock, and found by ours.


def add_to(pages: Pages, context: Context) -> None:
    async def show(visit: Visit) -> Response:
        period = visit.request.query_params.get("since", "")
        values = await trio.to_thread.run_sync(gather(context, period))
        return visit.page("stats.html", None, 200, **values)

    pages.get("/stats", show)


def gather(context: Context, period: str) -> Callable[[], dict[str, object]]:
    """Reads the database now. What it returns does the sums, which are slow enough for a thread."""
    period = period if period in _PERIODS else _USUAL_PERIOD
    store, wall_ms = context.store, context.wall_ms()
    since_ms = parse_time(period, wall_ms)
    rows = store.review.ending_after(context.now_ms() - (wall_ms - since_ms) - _SKEW_MS)
    denied = store.review.denied()
    machines = {one.id: _machine(context, one) for one in store.devices.all() if not one.revoked}

    def work_out() -> dict[str, object]:
        chosen = [row for row in rows if from_iso(row[0].prompt.requested_at) >= since_ms]
        figures = figures_of(sorted((entry_of(*row) for row in chosen), key=attrgetter("asked_ms")))
        first, last = (date.fromtimestamp(ms // 1000) for ms in (since_ms, wall_ms))
        return {
            "periods": _PERIODS,
            "period": period,
            "since": local_time(since_ms)[:16],
            "zone": time.localtime(since_ms // 1000).tm_zone,
            "requests": figures.requests,
            "groups": {
                "Outcomes": list(outcome_lines(figures)),
                "Waiting on you": list(wait_lines(figures.waiting)),
                "Texts": list(text_lines(figures.texts)),
            },
            "chart": chart_of(figures.days, first, last),
            "parts": PARTS,
            "days": [(day, day_in_words(tally)) for day, tally in sorted(figures.days.items())],
            "rules": rules_to_consider((row[0] for row in chosen), denied, machines)[:_RULES_SHOWN],
            "often": OFTEN,
        }

    return work_out


def _machine(context: Context, device: Device) -> Machine:
    projects, listing = context.store.devices.projects(device.id), context.store.rules.of(device.id)
    names = {project.project_id: project.display_name for project in projects}
    return Machine(device.name, names, listing.rules if listing else ())
