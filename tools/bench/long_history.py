"""History among 5,000 requests: how soon a real gateway serves its slowest pages."""

import statistics
from contextlib import closing
from functools import partial

from pagr.gateway.store.opening import open_store
from pagr.services import locks
from tools.bench.measure import Bench, processor_seconds, report, timed
from tools.drivers.dashboard_client import Dashboard
from tools.drivers.past_requests import NEEDLE, add_past_requests
from tools.drivers.running_pagr import RunningPagr

REQUESTS = 5000
_ROUNDS = 30
_QUERIES = {
    "the first page": "",
    "denied, Tier C": "tier=C&outcome=denied",
    "a project, on a day with nothing": "project=storefront&day=2001-01-01",
    "a search that finds the oldest": f"q={NEEDLE}",
    "a search that finds nothing": "q=ÜBERALL",
    "that search, among the allowed of Tier B": "q=ÜBERALL&tier=B&outcome=allowed",
    "a full page of long commands": "q=migrations",
}


def run(bench: Bench) -> None:
    with RunningPagr(bench.scratch) as pagr:
        with closing(open_store(pagr.home)) as store:
            add_past_requests(store, REQUESTS)
        gateway = locks.named(pagr.home, "gateway")[0]
        dashboard = Dashboard(pagr.sign_in_link())
        for label, query in _QUERIES.items():
            fetch = partial(dashboard.http.get, f"/history?{query}")
            fetch().raise_for_status()
            used = processor_seconds(gateway)
            taken = [timed(fetch) * 1000 for _ in range(_ROUNDS)]
            used = (processor_seconds(gateway) - used) * 1000 / _ROUNDS
            figure = f"{statistics.median(taken):.0f} ms, at worst {max(taken):.0f}"
            report(label, f"{figure}; {used:.0f} ms of the gateway's processor time")
