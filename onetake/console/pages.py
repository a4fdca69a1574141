"""What a person looks at."""

import datetime as dt
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response

from onetake.config.channel import Channel
from onetake.console.rendering import Renderer
from onetake.console.week import WEEK, build_week, outlets, paused_everywhere
from onetake.model.results import summarise
from onetake.model.run import Run

_ALERTS_SHOWN = 12
_ALERTS_ON_REQUEST = 500

FirstDay = Annotated[
    dt.date | None, Query(alias="from", ge=dt.date(1000, 1, 1), le=dt.date(9000, 1, 1))
]


def pages(channel: Channel, renderer: Renderer) -> APIRouter:
    router, ledger = APIRouter(), channel.ledger
    overview, audience = ledger.overview, ledger.results

    @router.get("/")
    def week(request: Request, first: FirstDay = None, all_alerts: bool = False) -> Response:
        shown = build_week(channel, first)
        return renderer.page(
            request,
            "week",
            week=shown,
            earlier=shown.days[0] - WEEK,
            later=shown.days[0] + WEEK,
            attention=overview.attention(_ALERTS_ON_REQUEST if all_alerts else _ALERTS_SHOWN),
            outlets=outlets(channel),
            paused_everywhere=paused_everywhere(channel),
        )

    @router.get("/runs/{run_id}")
    def one_run(request: Request, run_id: str) -> Response:
        run = known_run(channel, run_id)
        settings = channel.config.pipelines.get(run.pipeline or "")
        return renderer.page(
            request,
            "run",
            run=run,
            settings=settings,
            alerts=ledger.journal.open_alerts(run_id),
            timeline=ledger.journal.timeline(run_id),
            usage=ledger.spending.of_run(run_id),
            results=audience.of_run(run_id),
        )

    @router.get("/results")
    def results(request: Request) -> Response:
        return renderer.page(request, "results", summaries=summarise(audience.recent()))

    return router


def known_run(channel: Channel, run_id: str) -> Run:
    if not run_id.isprintable() or channel.ledger.runs.state(run_id) is None:
        raise HTTPException(404, f"There is no run “{run_id}”.")
    return channel.ledger.runs.get(run_id)
