"""A series' figures as the screen writes them."""

import datetime as dt

from onetake.model.facts import Series


def signed_move(series: Series) -> str:
    return {1: "+", 0: "", -1: "−"}[series.direction] + series.move_text


def level(series: Series, value: float) -> str:
    return signed(series.level_text(value))


def signed(figure: str) -> str:
    """With a true minus sign, which is as wide as a plus."""
    return "−" + figure[1:] if figure.startswith("-") else figure


def day(date: dt.date, *, year: bool = False) -> str:
    return f"{date.day} {date:%b %Y}" if year else f"{date.day} {date:%b}"
