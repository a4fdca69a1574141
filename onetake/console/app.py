"""The console's routes, put together."""

from collections.abc import Callable
from functools import partial

import fontpkg
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from onetake.config.adapters import build_sender
from onetake.config.channel import Channel
from onetake.console.actions import actions, wants_page
from onetake.console.guard import Guard
from onetake.console.media import media
from onetake.console.pages import pages
from onetake.console.rendering import Renderer
from onetake.console.stills import Stills
from onetake.console.week import build_week, destination_statuses
from onetake.model.errors import OnetakeError, TransientError


def build_app(
    channel: Channel,
    health: Callable[[], dict[str, bool]],
    metrics: Callable[[], bytes],
    workflows_url: Callable[[], str | None],
) -> ASGIApp:
    """The three functions are called in a thread, and may block."""
    config, ledger, store = channel.config, channel.ledger, channel.media
    renderer = Renderer(
        config.timezone,
        config.pipelines,
        workflows_url,
        destinations=tuple(config.destinations),
        results_from=config.results_from,
    )
    week = partial(build_week, ledger, config.timezone, config.pipelines, bool(config.watch))
    statuses = partial(destination_statuses, ledger, config.destinations, config.rules)
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.include_router(pages(ledger, renderer, week, statuses))
    app.include_router(media(ledger, store, Stills(store, config.cache_dir / "stills")))
    app.include_router(actions(ledger, store, config.destination, partial(build_sender, channel)))
    app.mount("/static", StaticFiles(packages=[("onetake.console", "static")]))

    @app.get("/font")
    def serve_font() -> Response:
        return FileResponse(fontpkg.path("Inter"), headers={"Cache-Control": "max-age=604800"})

    @app.get("/healthz")
    def report_health() -> Response:
        checks = health()
        return JSONResponse(checks, 200 if all(checks.values()) else 503)

    @app.get("/metrics")
    def report_metrics() -> Response:
        return Response(metrics(), media_type="text/plain; version=0.0.4")

    def explain(request: Request, status: int, message: str) -> Response:
        if wants_page(request):
            return renderer.page(request, "error", status, message=message, method=request.method)
        return JSONResponse({"error": message}, status)

    @app.exception_handler(HTTPException)
    def not_here(request: Request, error: HTTPException) -> Response:
        return explain(request, error.status_code, error.detail)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        faults = (": ".join((*each["loc"][-1:], each["msg"])) + "." for each in error.errors())
        return explain(request, 422, " ".join(faults))

    @app.exception_handler(OnetakeError)
    def refused(request: Request, error: OnetakeError) -> Response:
        status = 503 if isinstance(error, TransientError) else 409
        return explain(request, status, channel.redact(str(error)))

    return Guard(app, config.console)
