"""The console's routes, put together."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from typing import Any

import fontpkg
from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from onetake.config.channel import Channel
from onetake.console.answers import API, wants_page
from onetake.console.api import PROBLEMS, queries
from onetake.console.decisions import channel_decisions, run_decisions
from onetake.console.editing import editing, editor_page, out_of_stories_check
from onetake.console.fields import as_form, as_json
from onetake.console.guard import Guard
from onetake.console.media import media
from onetake.console.pages import pages
from onetake.console.rendering import Renderer
from onetake.console.starting import start_page, starting
from onetake.console.stills import Stills
from onetake.console.week import build_week, destination_statuses, suggested_pipeline
from onetake.model.errors import OnetakeError, TransientError

OPERATIONS = (run_decisions, channel_decisions, editing, starting)
"""Each is served twice: for forms, and as JSON under /api."""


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
        is_out_of_stories=out_of_stories_check(channel),
        suggested_pipeline=suggested_pipeline(config.pipelines),
    )
    week = partial(build_week, ledger, config.timezone, config.pipelines, bool(config.watch))
    statuses = partial(destination_statuses, ledger, config.destinations, config.rules)
    app = FastAPI(
        title="onetake",
        version=version("onetake"),
        openapi_url=f"{API}/openapi.json",
        # FastAPI's documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        servers=[{"url": url.rstrip("/")}] if (url := config.console.public_url) else None,
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
    )
    api = APIRouter(prefix=API, responses=PROBLEMS)
    api.include_router(queries(channel))
    site = APIRouter(include_in_schema=False)
    site.include_router(pages(ledger, renderer, week, statuses))
    site.include_router(media(ledger, store, Stills(store, config.cache_dir / "stills")))
    site.include_router(editor_page(channel, renderer))
    site.include_router(start_page(channel, renderer))
    for routes in OPERATIONS:
        site.include_router(routes(channel, as_form))
        api.include_router(routes(channel, as_json))

    @site.get("/font")
    def serve_font() -> Response:
        return FileResponse(fontpkg.path("Inter"), headers={"Cache-Control": "max-age=604800"})

    @site.get("/healthz")
    def report_health() -> Response:
        checks = health()
        return JSONResponse(checks, 200 if all(checks.values()) else 503)

    @site.get("/metrics")
    def report_metrics() -> Response:
        return Response(metrics(), media_type="text/plain; version=0.0.4")

    app.include_router(site)
    app.include_router(api)
    app.mount("/static", StaticFiles(packages=[("onetake.console", "static")]))

    def explain(request: Request, status: int, message: str) -> Response:
        if wants_page(request):
            return renderer.page(request, "error", status, message=message, method=request.method)
        return JSONResponse({"error": message}, status)

    @app.exception_handler(HTTPException)
    def not_here(request: Request, error: HTTPException) -> Response:
        return explain(request, error.status_code, error.detail)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        faults = map(_fault, error.errors())
        return explain(request, 422, " ".join(faults))

    @app.exception_handler(OnetakeError)
    def refused(request: Request, error: OnetakeError) -> Response:
        status = 503 if isinstance(error, TransientError) else 409
        return explain(request, status, channel.redact(str(error)))

    return Guard(app, config.console)


def _fault(error: Mapping[str, Any]) -> str:
    fields = [part for part in error["loc"] if isinstance(part, str)]
    return ": ".join((*fields[-1:], error["msg"].removeprefix("Value error, "))) + "."
