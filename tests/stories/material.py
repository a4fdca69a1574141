"""Facts for the tests of writing and review."""

import datetime as dt
import random
from itertools import accumulate
from pathlib import Path

from hypothesis import strategies as st

from onetake.model.facts import Facts, Point, Series
from onetake.model.pace import usual_seconds
from onetake.model.script import Assignment, Brief, PastScript, Scene, Script
from onetake.model.video import Timeline, Word
from onetake.publishing.platforms.youtube.settings import YouTubeSection
from onetake.review.panel import Submission

MONDAY = dt.date(2026, 11, 23)


class Till:
    """A meter that keeps what it is told."""

    def __init__(self):
        self.usages = []

    def check(self):
        pass

    def record(self, usage):
        self.usages.append(usage)


def series_of(key, values, *, last=MONDAY, **fields):
    """One value for each weekday, ending on `last`."""
    days = (last - dt.timedelta(days=back) for back in range(len(values) * 2 + 2))
    weekdays = [day for day in days if day.weekday() < 5][: len(values)][::-1]
    history = [Point(date=day, value=value) for day, value in zip(weekdays, values, strict=True)]
    return Series(**{"key": key, "label": key, "name": key, "history": history} | fields)


def rate(code, against, values, decimals=4, **fields):
    return series_of(
        code,
        values,
        label=f"EUR/{code}",
        name="the euro",
        against=against,
        decimals=decimals,
        **fields,
    )


def treasury(years, values):
    term = f"{years}-year"
    return series_of(
        f"{years} Yr", values, label=term, name=f"the {term} yield", kind="yield", suffix="%"
    )


def market(*series):
    date = series[0].history[-1].date
    return Facts(kind="market", key=str(date), date=date, series=series)


def prose(kind, text, **fields):
    return Facts(**{"kind": kind, "key": "key", "date": MONDAY, "text": text} | fields)


def assignment_of(facts, *, recent=(), rejected=(), **brief):
    return Assignment(
        brief=Brief(label="Daily", limits=YouTubeSection.limits, **brief),
        facts=facts,
        rejected=rejected,
        recent=[PastScript(script=script, facts=told) for script, told in recent],
    )


def script_of(*narrations, **fields):
    scenes = [Scene(narration=each, headline="At a glance") for each in narrations]
    return Script(**{"scenes": scenes, "title": "A title"} | fields)


# Made-up figures. The dollar rate has 60 points from September 1, and ends on three falls.
_DOLLAR = [
    1.159,
    1.165,
    *(round(1.16 - 0.001 * n, 4) for n in range(54)),
    1.108,
    1.103,
    1.099,
    1.0939,
]
EURO = market(
    rate("USD", "the dollar", _DOLLAR),
    rate("CHF", "the Swiss franc", [0.9223, 0.9186]),
    rate("JPY", "the yen", [174.36, 174.01], 2),
    rate("GBP", "the pound", [0.8358, 0.8367]),
)
CRASH = market(
    series_of(
        "sp500",
        [3386.15, 3128.21, 2954.22, 2972.37, 2746.56, 2882.23, 2741.38, 2480.64, 2711.02, 2386.13],
        last=dt.date(2020, 3, 16),
        label="S&P 500",
        name="the S&P 500",
    )
)
YIELDS = market(treasury(2, [3.83, 3.8]), treasury(10, [4.18, 4.25]), treasury(30, [4.7, 4.7]))
METALS = market(
    series_of("Gold", [2400, 2428.8], prefix="$"),
    series_of("Silver", [30, 30.69], prefix="$"),
    series_of("Bitcoin", [100_932, 97_500], prefix="$", decimals=0),
)
SAVING = prose(
    "tip",
    "Most people give up on saving in the first three years. Put away $200 a month at 7% a year, "
    "and after three years you have about $8,000. After thirty, about $244,000. Fees fell 12% in "
    "2024. Time did the rest.",
)


@st.composite
def markets(draw, min_size=1):
    """Boards of exchange rates, prices or yields, with flat days, ties and wild days among them."""
    points = draw(st.sampled_from([2, 3, 14, 40]))
    last = draw(st.dates(dt.date(2019, 1, 1), dt.date(2030, 1, 1)))
    rng = random.Random(draw(st.integers(0, 10**9)))

    def walk(start, decimals):
        swing, drift = rng.choice([0, 0.002, 0.02, 0.1]), rng.choice([0, 0.7, -0.7])
        values = [start]
        for _ in range(points - 1):
            values.append(values[-1] * (1 + swing * (rng.uniform(-1, 1) + drift)))
        return [max(round(value, decimals), 0.01) for value in values]

    boards = {
        "rates": lambda: [
            rate(code, name, walk(start, 4), last=last)
            for code, name, start in (
                ("USD", "the dollar", 1.09),
                ("CAD", "the Canadian dollar", 1.5),
                ("TRY", "the lira", 48),
                ("JPY", "the yen", 174),
            )
        ],
        "prices": lambda: [
            series_of("SPX", walk(2386, 2), last=last, label="S&P 500", name="the S&P 500"),
            series_of("Gold", walk(2020, 2), last=last, prefix="$"),
            series_of(
                "RUT", walk(1990, 2), last=last, label="Russell 2000", name="the Russell 2000"
            ),
            series_of("3M", walk(9, 2), last=last, suffix=" kr"),
        ],
        "yields": lambda: [treasury(years, walk(4, 2)) for years in (2, 10, 30)],
    }
    board = boards[draw(st.sampled_from(sorted(boards)))]()
    return market(*board[: draw(st.integers(min_size, len(board)))])


def submission_of(script, assignment, *, slowness=1.0, video=Path("unused.mp4")):
    """With the timeline that a voice would give, were it `slowness` times as slow as usual."""
    lengths = [usual_seconds(scene.narration) * slowness for scene in script.scenes]
    *starts, seconds = accumulate(lengths, initial=0)
    timeline = Timeline(
        seconds=seconds, scene_starts=starts, words=[Word(text="A", start=0.1, end=1)]
    )
    facts, brief = assignment.facts, assignment.brief
    return Submission(script=script, facts=facts, brief=brief, video=video, timeline=timeline)
