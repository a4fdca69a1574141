"""The console's pages: the week, a backlog, a run, and results."""

import datetime as dt
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response

from onetake.console.answers import known_run
from onetake.console.rendering import Renderer
from onetake.console.sorting import Sorting
from onetake.console.week import WEEK, DestinationStatus, Week
from onetake.ledger import Ledger
from onetake.ledger.destinations import EVERYWHERE
from onetake.model.journal import NO_RESULTS, RESULTS_LATE
from onetake.model.results import summarise
from onetake.model.standings import compare

_ALERTS_SHOWN = 12
_MOST_ROWS = 500


def pages(
    ledger: Ledger,
    renderer: Renderer,
    week_from: Callable[[dt.date | None], Week],
    statuses: Callable[[], list[DestinationStatus]],
) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    def week(
        request: Request, first: Annotated[str, Query(alias="from")] = "", all_alerts: str = ""
    ) -> Response:
        shown = week_from(_day(first) if first else None)
        return renderer.page(
            request,
            "week",
            week=shown,
            earlier=shown.days[0] - WEEK,
            later=shown.days[0] + WEEK,
            attention=ledger.overview.attention(_MOST_ROWS if all_alerts else _ALERTS_SHOWN),
            statuses=statuses(),
            paused_everywhere=ledger.destinations.condition(EVERYWHERE).paused,
        )

    @router.get("/backlog/{name}")
    def backlog(request: Request, name: str) -> Response:
        if (status := next((s for s in statuses() if s.condition.name == name), None)) is None:
            raise HTTPException(404, f"There is no destination “{name}”.")
        cards = ledger.overview.backlog(name, _MOST_ROWS)
        return renderer.page(request, "backlog", destination=status.condition, cards=cards)

    @router.get("/runs/{run_id}")
    def one_run(request: Request, run_id: str) -> Response:
        return renderer.page(
            request,
            "run",
            run=ledger.runs.get(known_run(ledger, run_id)),
            alerts=ledger.journal.open_alerts(run_id),
            timeline=ledger.journal.timeline(run_id),
            usage=ledger.spending.of_run(run_id),
            results=ledger.results.of_run(run_id),
        )

    @router.get("/results")
    def results(request: Request) -> Response:
        posts = ledger.results.recent()
        return renderer.page(
            request,
            "results",
            summaries=summarise(posts),
            standings=compare(posts),
            sorting=Sorting(dict(request.query_params)),
            failures=ledger.journal.open_alerts(kinds=(NO_RESULTS, RESULTS_LATE)),
        )

    return router


def _day(text: str) -> dt.date:
    try:
        day = dt.date.fromisoformat(text.strip())
    except ValueError:
        day = dt.date.min
    if not 1000 <= day.year < 9000:
        raise HTTPException(422, f"“{text[:40]}” is not a day. Write it as in ?from=2026-11-17.")
    return day
