"""The console's routes, put together."""

from collections.abc import Callable

from fastapi import FastAPI
from fastapi.responses import JSONResponse, Response
from starlette.types import ASGIApp

from onetake.channel import Channel
from onetake.console.guard import Guard


def build_app(
    channel: Channel, *, health: Callable[[], dict[str, bool]], metrics: Callable[[], bytes]
) -> ASGIApp:
    app = FastAPI(openapi_url=None, redirect_slashes=False)

    @app.get("/healthz")
    def report_health() -> Response:
        checks = health()
        return JSONResponse(checks, 200 if all(checks.values()) else 503)

    @app.get("/metrics")
    def report_metrics() -> Response:
        return Response(metrics(), media_type="text/plain; version=0.0.4")

    return Guard(app, channel.config.console)
