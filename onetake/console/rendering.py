"""Templates, and how they write dates and figures."""

import datetime as dt
from collections.abc import Callable, Mapping
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from onetake.config.pipeline import PipelineSection
from onetake.console import glance, plots
from onetake.ledger.overview import dismissible
from onetake.model.journal import DERIVED, in_zone, run_name
from onetake.model.results import ENOUGH_VIDEOS, ENOUGH_VIEWS, RECENT, figure_text

_DAY_AND_TIME = "%a %-d %b, %H:%M"


class Renderer:
    def __init__(
        self,
        zone: ZoneInfo,
        pipelines: Mapping[str, PipelineSection],
        workflows_url: Callable[[], str | None],
        **shared: object,
    ) -> None:
        """Every template can read `zone`, `pipelines` and what is `shared`."""
        self._zone = zone
        self._pipelines = pipelines
        self._workflows_url = workflows_url
        self._templates = Environment(
            loader=PackageLoader("onetake.console"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.globals.update(
            shared,
            zone=zone,
            pipelines=pipelines,
            glance=glance,
            plots=plots,
            ENOUGH_VIDEOS=ENOUGH_VIDEOS,
            ENOUGH_VIEWS=ENOUGH_VIEWS,
            DERIVED=DERIVED,
            run_name=run_name,
            dismissible=dismissible,
            RECENT=RECENT,
        )
        self._templates.filters.update(
            in_zone=lambda text: in_zone(text, zone, _DAY_AND_TIME),
            local=self._local,
            label=self._label,
            figure=figure_text,
            brief=_brief,
            words=_words,
        )

    def page(self, request: Request, name: str, status: int = 200, **values: Any) -> HTMLResponse:
        template = self._templates.get_template(f"{name}.html")
        html = template.render(
            values, page=name, root=root_of(request), temporal=self._workflows_url()
        )
        return HTMLResponse(html, status)

    def _local(self, moment: dt.date, pattern: str = _DAY_AND_TIME) -> str:
        if isinstance(moment, dt.datetime):
            moment = moment.astimezone(self._zone)
        return moment.strftime(pattern)

    def _label(self, pipeline: str | None) -> str:
        if pipeline and pipeline in self._pipelines:
            return self._pipelines[pipeline].brief_for(pipeline).label
        return pipeline or "Files"


def root_of(request: Request) -> str:
    """The relative path to `/`, so that a proxy may serve the console under any prefix."""
    return "../" * (request.url.path.count("/") - 1) or "./"


def _brief(figure: float) -> str:
    for size, letter in ((10**6, "M"), (10**3, "k")):
        if figure >= size:
            return f"{figure / size:g}{letter}"
    return f"{figure:g}"


def _words(name: str) -> str:
    text = name.replace("_", " ").replace(".", " ")
    return text[:1].upper() + text[1:]
