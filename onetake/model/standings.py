"""Compares videos, pipelines and kinds of lead across destinations.

Platforms give different figures to audiences of different sizes. So a post is ranked only among
its own destination's posts, and a video's standing is the mean of its ranks.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from statistics import fmean
from typing import TypeVar

from onetake.model.results import Performance, median_of
from onetake.model.value import Value

T = TypeVar("T")

_AVERAGE = 50.0


class Figures(Value):
    standing: float | None
    """From 0 for the worst to 100 for the best. None without views or likes."""
    views: float | None
    likes: float | None
    percent_watched: float | None


class VideoStanding(Figures):
    """Its views and likes are added up over its posts."""

    run_id: str
    title: str
    pipeline: str | None
    lead: str | None
    score: float | None
    published_at: datetime
    reliable_percent: float | None
    links: dict[str, str | None]


class GroupStanding(Figures):
    """The medians of its videos."""

    name: str
    videos: int


class Standings(Value):
    videos: list[VideoStanding]
    pipelines: list[GroupStanding]
    """Both best first."""
    leads: list[GroupStanding]
    """The most watched first."""
    measures: dict[str, str]
    """What each destination's posts are ranked by: `views` or `likes`."""

    @property
    def best_video(self) -> VideoStanding | None:
        return next((each for each in self.videos if each.standing is not None), None)

    @property
    def best_pipeline(self) -> GroupStanding | None:
        return next((each for each in self.pipelines if each.standing is not None), None)


def compare(posts: Sequence[Performance]) -> Standings:
    measures: dict[str, str] = {}
    ranks: list[dict[str, float]] = []
    weights = []
    for destination, own in sorted(_grouped(posts, lambda post: post.destination).items()):
        measure = "views" if any(post.views is not None for post in own) else "likes"
        figures = {post.run_id: n for post in own if (n := getattr(post, measure)) is not None}
        if figures:
            measures[destination] = measure
            ranks.append(_ranks(figures))
            # Every platform gives likes. A few on a small account must not outweigh a hit.
            weights.append(1 + sum(post.likes or 0 for post in own))

    def standing(run_id: str) -> float | None:
        if not any(run_id in each for each in ranks):
            return None
        return round(fmean([each.get(run_id, _AVERAGE) for each in ranks], weights), 3)

    by_run = _grouped(posts, lambda post: post.run_id)
    videos = sorted((_video(own, standing(run)) for run, own in by_run.items()), key=_best_first)
    leads = _groups(videos, lambda video: video.lead)
    return Standings(
        videos=videos,
        pipelines=_groups(videos, lambda video: video.pipeline),
        leads=sorted(leads, key=lambda lead: -(lead.percent_watched or 0)),
        measures=measures,
    )


def _ranks(figures: dict[str, int]) -> dict[str, float]:
    """The percentage of the other posts that each beat. A tie counts half."""
    ordered, others = sorted(figures.values()), len(figures) - 1

    def rank(figure: int) -> float:
        beaten = (bisect_left(ordered, figure) + bisect_right(ordered, figure) - 1) / 2
        return 100 * beaten / others if others else _AVERAGE

    return {run_id: rank(figure) for run_id, figure in figures.items()}


def _video(posts: Sequence[Performance], standing: float | None) -> VideoStanding:
    first = min(posts, key=lambda post: post.published_at)
    return VideoStanding(
        **first.model_dump(include={"run_id", "title", "pipeline", "lead", "score"}),
        published_at=first.published_at,
        standing=standing,
        views=_total(post.views for post in posts),
        likes=_total(post.likes for post in posts),
        percent_watched=median_of(post.percent_watched for post in posts),
        reliable_percent=median_of(post.reliable_percent for post in posts),
        links=dict(sorted((post.destination, post.url) for post in posts)),
    )


def _groups(
    videos: Sequence[VideoStanding], name_of: Callable[[VideoStanding], str | None]
) -> list[GroupStanding]:
    groups = (
        GroupStanding(
            name=name,
            videos=len(own),
            standing=median_of(video.standing for video in own),
            views=median_of(video.views for video in own),
            likes=median_of(video.likes for video in own),
            percent_watched=median_of(video.reliable_percent for video in own),
        )
        for name, own in _grouped(videos, name_of).items()
    )
    return sorted(groups, key=_best_first)


def _grouped(items: Iterable[T], name_of: Callable[[T], str | None]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for item in items:
        if name := name_of(item):
            groups[name].append(item)
    return groups


def _best_first(each: Figures) -> tuple[bool, float, float, float]:
    return each.standing is None, -(each.standing or 0), -(each.views or 0), -(each.likes or 0)


def _total(figures: Iterable[int | None]) -> int | None:
    known = [figure for figure in figures if figure is not None]
    return sum(known) if known else None
