"""The month: the example channel's files, what arrives on each day, and which videos are due."""

import tomllib
from datetime import UTC, date, datetime, time, timedelta
from email.utils import format_datetime
from importlib.resources import files

from onetake.cli.starter import write_example

EXAMPLE = files("onetake.cli") / "example"
RATES, WORLD = "market-scorecard", "world-in-numbers"
TIPS, NEWS, PROMO = "daily-tip", "trending", "weekend-promo"
PIPELINES = (RATES, WORLD, TIPS, NEWS, PROMO)
FIRST_DAY = date(2026, 10, 25)
"""Thirty days from here end on the last of the example's exchange rates."""
FIRES_AT = {TIPS: time(8), WORLD: time(10), PROMO: time(10), NEWS: time(12), RATES: time(17, 30)}
TIMES = sorted({time(6, 15), *FIRES_AT.values()})
"""The first is when results are collected."""

# No real front page may be shipped, so these are invented. Nothing is new on 5 November.
HEADLINES = {
    date(2026, 10, 27): "A spreadsheet engine that fits in 64 kilobytes",
    date(2026, 10, 29): "Why old railway clocks pause at the top of each minute",
    date(2026, 11, 3): "An open map of 12,000 public drinking fountains",
    date(2026, 11, 10): "Compressing weather forecasts by 40% with a simple trick",
    date(2026, 11, 12): "What a century of seed catalogues says about tomatoes",
    date(2026, 11, 17): "Building a telescope mount from bicycle parts for $90",
    date(2026, 11, 19): "The surprising history of the semicolon in programming",
}


def days(count):
    return [FIRST_DAY + timedelta(days=number) for number in range(count)]


def write_channel(folder, pipelines):
    """Writes the example's files, and returns its settings for these pipelines."""
    write_example(config := folder / "onetake.toml")
    settings = tomllib.loads(config.read_text())
    settings["pipelines"] = {name: settings["pipelines"][name] for name in pipelines}
    if RATES in pipelines:
        # At weekends too, when Friday's rates must not be told again.
        settings["pipelines"][RATES]["schedule"] = "30 17 * * *"
    return settings


def rates_file(day):
    """As the bank has published it by that evening."""
    header, *rows = (EXAMPLE / "rates.csv").read_text().splitlines(keepends=True)
    return header + "".join(row for row in rows if row[:10] <= day.isoformat())


def front_page(day):
    """Old stories stay on it, above the new one."""
    items = "".join(
        f"<item><title>{title}</title><link>https://example.org/{posted}</link>"
        f"<pubDate>{format_datetime(datetime.combine(posted, time(7), UTC))}</pubDate></item>"
        for posted, title in HEADLINES.items()
        if posted <= day
    )
    return f'<rss version="2.0"><channel><title>Hacker News</title>{items}</channel></rss>'


def is_due(pipeline, day):
    """Whether a viewer should get a video. The first day, a Sunday, tells Friday's rates."""
    return {
        RATES: day == FIRST_DAY or f"\n{day}," in rates_file(day),
        WORLD: f"{day:%a}" == "Sun",
        TIPS: True,
        NEWS: day in HEADLINES,
        PROMO: f"{day:%a}" == "Sat",
    }[pipeline]
