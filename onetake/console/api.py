"""What the JSON API reads. Docstrings become its OpenAPI description."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse

from onetake.config.channel import Channel
from onetake.console.answers import Problem, known_run
from onetake.console.report import RunReport, report
from onetake.ledger.overview import Card
from onetake.model.journal import Alert
from onetake.model.run import RunState

PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning}
    for status, meaning in {
        404: "There is no such run.",
        409: "It was refused, and nothing changed.",
        415: "The fields are not in a JSON body.",
        422: "A field is unknown or malformed.",
        503: "The ledger or the platform did not answer.",
    }.items()
}
_Name = Annotated[str | None, Query(pattern=r"^[\w-]+$")]


def queries(channel: Channel) -> APIRouter:
    router, ledger = APIRouter(), channel.ledger

    @router.get("/runs")
    def list_runs(
        state: RunState | None = None,
        pipeline: _Name = None,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    ) -> list[Card]:
        """Runs in brief, the most recently changed first."""
        return ledger.overview.latest(limit, offset=offset, state=state, pipeline=pipeline)

    @router.get("/runs/{run_id}", response_model=RunReport)
    def read_run(run_id: str) -> Response:
        """One run, as `onetake status ID --json` prints it."""
        run = ledger.runs.get(known_run(ledger, run_id))
        return JSONResponse(report(ledger, channel.media, run))

    @router.get("/alerts")
    def list_alerts() -> list[Alert]:
        """The open alerts, oldest first."""
        return ledger.journal.open_alerts()

    return router
