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


def day(date: dt.date, *, english: bool, year: bool = False) -> str:
    """Other languages get ISO dates, which hold no word and read only one way."""
    if not english:
        return date.isoformat()
    return f"{date.day} {date:%b %Y}" if year else f"{date.day} {date:%b}"


def chart_subtitle(series: Series, title: str, *, english: bool) -> str:
    """The change that the line shows, and the series' label unless the title has it."""
    parts = [] if series.label.casefold() in title.casefold() else [series.label]
    first, last = series.history[0], series.history[-1]
    # A percentage of a price at or under zero means nothing.
    if series.kind == "yield" or first.value > 0:
        start = day(first.date, english=english, year=first.date.year != last.date.year)
        move = signed_move(series.whole)
        parts.append(f"{move} since {start}" if english else f"{move} ({start} – {last.date})")
    return " · ".join(parts)
