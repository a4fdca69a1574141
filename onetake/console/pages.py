"""The console's pages: the week, a run, and results."""

import datetime as dt
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response

from onetake.console.rendering import Renderer
from onetake.console.week import WEEK, DestinationStatus, Week
from onetake.ledger import Ledger
from onetake.ledger.destinations import EVERYWHERE
from onetake.model.results import summarise
from onetake.model.run import Run

_ALERTS_SHOWN = 12
_MOST_ALERTS = 500

FirstDay = Annotated[
    dt.date | None, Query(alias="from", ge=dt.date(1000, 1, 1), le=dt.date(9000, 1, 1))
]


def pages(
    ledger: Ledger,
    renderer: Renderer,
    week_from: Callable[[dt.date | None], Week],
    statuses: Callable[[], list[DestinationStatus]],
) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    def week(request: Request, first: FirstDay = None, all_alerts: bool = False) -> Response:
        shown = week_from(first)
        return renderer.page(
            request,
            "week",
            week=shown,
            earlier=shown.days[0] - WEEK,
            later=shown.days[0] + WEEK,
            attention=ledger.overview.attention(_MOST_ALERTS if all_alerts else _ALERTS_SHOWN),
            statuses=statuses(),
            paused_everywhere=ledger.destinations.condition(EVERYWHERE).paused,
        )

    @router.get("/runs/{run_id}")
    def one_run(request: Request, run_id: str) -> Response:
        return renderer.page(
            request,
            "run",
            run=known_run(ledger, run_id),
            alerts=ledger.journal.open_alerts(run_id),
            timeline=ledger.journal.timeline(run_id),
            usage=ledger.spending.of_run(run_id),
            results=ledger.results.of_run(run_id),
        )

    @router.get("/results")
    def results(request: Request) -> Response:
        return renderer.page(request, "results", summaries=summarise(ledger.results.recent()))

    return router


def known_run(ledger: Ledger, run_id: str) -> Run:
    if not run_id.isprintable() or ledger.runs.state(run_id) is None:
        raise HTTPException(404, f"There is no run “{run_id}”.")
    return ledger.runs.get(run_id)
