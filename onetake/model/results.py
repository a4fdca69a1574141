"""How published videos did."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from statistics import StatisticsError, correlation, median
from typing import Protocol

from onetake.model.value import Value

RECENT = timedelta(days=90)
"""Older videos are neither asked about nor shown."""
ENOUGH_VIDEOS = 8
ENOUGH_VIEWS = 50
_SETTLED_AFTER = timedelta(days=3)
_HOOKS = 3


class Results(Value):
    """None is a figure that the platform did not give, which is not the same as zero."""

    views: int | None = None
    likes: int | None = None
    percent_watched: float | None = None
    """The average share of the video that a view lasted. Replays can take it over 100."""


class Collector(Protocol):
    def collect(self, video_ids: Sequence[str], since: date) -> dict[str, Results]:
        """Figures by remote ID. Changes nothing on the platform."""


class Performance(Results):
    """A published post, with its latest figures."""

    run_id: str
    destination: str
    pipeline: str | None
    title: str
    url: str | None = None
    hook: str | None
    lead: str | None = None
    """The kind of finding that it opens with."""
    score: float | None
    published_at: datetime
    collected_at: datetime

    @property
    def reliable_percent(self) -> float | None:
        """None if there are so few views that most may be the owner's."""
        return self.percent_watched if (self.views or 0) >= ENOUGH_VIEWS else None

    @property
    def settled_views(self) -> int | None:
        """None for a new video, whose views cannot yet be compared with others'."""
        return self.views if self.collected_at - self.published_at >= _SETTLED_AFTER else None


class Summary(Value):
    """One pipeline's videos. The figures are medians, so that one hit does not hide the rest."""

    pipeline: str | None
    views: float | None
    likes: float | None
    percent_watched: float | None
    score_correlation: float | None
    best_hooks: tuple[str, ...]
    worst_hooks: tuple[str, ...]
    videos: tuple[Performance, ...]


def summarise(videos: Sequence[Performance]) -> list[Summary]:
    """By name, with finished files last."""
    summaries = []
    for pipeline in sorted({each.pipeline for each in videos}, key=lambda name: (not name, name)):
        own = tuple(each for each in videos if each.pipeline == pipeline)
        best, worst = rank_hooks(own)
        summaries.append(
            Summary(
                pipeline=pipeline,
                views=median_of(each.views for each in own),
                likes=median_of(each.likes for each in own),
                percent_watched=median_of(each.percent_watched for each in own),
                score_correlation=_score_correlation(own),
                best_hooks=best,
                worst_hooks=worst,
                videos=own,
            )
        )
    return summaries


def rank_hooks(videos: Sequence[Performance]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The best and the worst, by share watched or, where too few have one, by views."""
    figures = _by_hook((each.hook, each.reliable_percent) for each in videos)
    if len(figures) < ENOUGH_VIDEOS:
        figures = _by_hook((each.hook, each.settled_views) for each in videos)
        if len(figures) < ENOUGH_VIDEOS or max(figures.values()) < ENOUGH_VIEWS:
            return (), ()
    ranked = sorted(figures, key=figures.__getitem__)
    middle = median(figures.values())
    best = tuple(hook for hook in ranked[::-1][:_HOOKS] if figures[hook] > middle)
    return best, tuple(hook for hook in ranked[:_HOOKS] if figures[hook] < middle)


def figure_text(figure: float | None, unit: str = "") -> str:
    return "–" if figure is None else f"{figure:,.0f}{unit}"


def _score_correlation(videos: Sequence[Performance]) -> float | None:
    """Pearson's r between review score and share watched, once enough videos have both."""
    pairs = [
        (each.score, each.reliable_percent)
        for each in videos
        if each.score is not None and each.reliable_percent is not None
    ]
    if len(pairs) < ENOUGH_VIDEOS:
        return None
    try:
        return round(correlation([score for score, _ in pairs], [share for _, share in pairs]), 2)
    except StatisticsError:  # One of the two never varies.
        return None


def median_of(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return median(known) if known else None


def _by_hook(pairs: Iterable[tuple[str | None, float | None]]) -> dict[str, float]:
    """A hook counts once, however often it was used or wherever it was posted."""
    figures: dict[str, list[float]] = {}
    for hook, figure in pairs:
        if hook and figure is not None:
            figures.setdefault(hook, []).append(figure)
    return {hook: median(each) for hook, each in figures.items()}
