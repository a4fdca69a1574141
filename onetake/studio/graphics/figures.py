"""A series' figures as the screen writes them."""

from onetake.model.facts import Series

MINUS = "−"


def signed_move(series: Series) -> str:
    return {1: "+", 0: "", -1: MINUS}[series.direction] + series.move_text


def level(series: Series, value: float) -> str:
    return (
        series.level_text(value).replace("-", MINUS, 1) if value < 0 else series.level_text(value)
    )
