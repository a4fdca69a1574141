"""Where a plot's marks go. The template draws them as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from onetake.model.results import Performance

WIDTH, HEIGHT = 340, 170
LEFT, RIGHT, TOP, BOTTOM = 42, 330, 10, 146
_WIDEST_BAR = 22


@dataclass(frozen=True)
class Mark:
    video: Performance
    x: float
    y: float | None
    """None for a missing figure, which must not look like zero."""


@dataclass(frozen=True)
class Plot:
    field: str
    marks: list[Mark]
    y_ticks: dict[float, float]
    """Positions by value."""
    x_ticks: dict[float, float]
    bar_width: float = 0


def bars(newest_first: Sequence[Performance], field: str) -> Plot:
    """Leaves out the destinations that never give this figure, unless none does."""
    giving = {each.destination for each in newest_first if getattr(each, field) is not None}
    videos = [each for each in newest_first[::-1] if each.destination in giving or not giving]
    figures = [getattr(video, field) for video in videos]
    top = _round_up(max(filter(None, figures), default=0))
    step = (RIGHT - LEFT) / len(videos)
    marks = [
        Mark(video, round(LEFT + (place + 0.5) * step, 1), _y(figure, top))
        for place, (video, figure) in enumerate(zip(videos, figures, strict=True))
    ]
    return Plot(field, marks, _y_ticks(top), {}, round(min(step * 0.72, _WIDEST_BAR), 1))


def against_score(videos: Sequence[Performance]) -> Plot | None:
    """Share watched by review score, or views where no video has a share."""
    for field in ("percent_watched", "views"):
        points = [
            (video, video.score, figure)
            for video in videos
            if video.score is not None and (figure := getattr(video, field)) is not None
        ]
        if points:
            break
    else:
        return None
    top = _round_up(max(figure for _, _, figure in points))
    lowest = min(math.floor(min(score for _, score, _ in points)), 8)

    def x(score: float) -> float:
        return round(LEFT + 10 + (score - lowest) / (10 - lowest) * (RIGHT - LEFT - 20), 1)

    marks = [Mark(video, x(score), _y(figure, top)) for video, score, figure in points]
    return Plot(field, marks, _y_ticks(top), {score: x(score) for score in range(lowest, 11)})


def _round_up(figure: float) -> float:
    """A round number whose half is round too."""
    figure = max(figure, 10)
    unit: int = 10 ** math.floor(math.log10(figure))
    return next(step * unit for step in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10) if step * unit >= figure)


def _y(figure: float | None, top: float) -> float | None:
    return None if figure is None else round(BOTTOM - figure / top * (BOTTOM - TOP), 1)


def _y_ticks(top: float) -> dict[float, float]:
    return {0: BOTTOM, top / 2: (TOP + BOTTOM) / 2, top: TOP}
