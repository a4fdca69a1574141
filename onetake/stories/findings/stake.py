"""Stake: what a change means in money. "€1,000 buys $65 less than on September 1.\""""

import datetime as dt
from collections.abc import Iterator

from dateutil.relativedelta import relativedelta

from onetake.model.locale import write_figure
from onetake.model.measure import Figure, Format, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.drawdown import peak_of
from onetake.stories.findings.english import without_article
from onetake.stories.findings.periods import month_name
from onetake.stories.findings.view import Found, View

SUM = 1000
_LEAST_PERCENT = 1


def _anchors(view: View) -> Iterator[tuple[int | None, str, float]]:
    """Rows that a person might have bought at: each with its words, and how much it counts."""
    series, date = view.series, view.series.date()
    ago = "earlier" if view.is_past else "ago"
    if (peak := peak_of(series)) and series.last - peak[0] >= 5:
        yield peak[0], f"at the {view.periods.name(peak[0])} {'peak' if peak[1] else 'high'}", 0.8
    if series.row_days < 300:
        yield series.row_near(dt.date(date.year - 1, 12, 31)), f"at the start of {date.year}", 1
    if series.row_days < 28:
        yield series.row_near(date - relativedelta(months=1)), f"a month {ago}", 1
        first = date.replace(day=1) - relativedelta(months=3)
        yield (
            series.row_near(first - dt.timedelta(days=1)),
            f"at the start of {month_name(first)}",
            0.9,
        )
    for years, words in (1, "a year"), (5, "five years"), (10, "ten years"):
        yield series.row_near(date - relativedelta(years=years)), f"{words} {ago}", 1


def find(view: View) -> Iterator[Found]:
    """The two anchors whose changes are largest for their age."""
    series = view.series
    if view.subject.measure is not Measure.PRICE or series.value <= 0:
        return
    options = []
    for row, words, worth in _anchors(view):
        if row is not None and series.last - row >= 2 and series.values[row] > 0:
            change = abs(series.change_between(row))
            # A price wanders by about the square root of the time.
            usual = (series.usual_change or 1) * (series.last - row) ** 0.5
            if change >= _LEAST_PERCENT:
                options.append((worth * change / usual, row, words))
    for name, (size, row, words) in zip(
        ("", "stake_2"), sorted(options, reverse=True), strict=False
    ):
        tell = _exchanged if view.subject.against else _invested
        if found := tell(view, row, words, name, 0.22 + 0.22 * size / (1 + size)):
            yield found


def _money(value: float, format: Format) -> str:
    return write_figure(abs(value), format, "en")


def _invested(view: View, row: int, words: str, name: str, weight: float) -> Found | None:
    series, subject = view.series, view.subject
    sign = subject.format.prefix or subject.base_sign
    if not sign:
        return None  # Without a currency it may be no investment: an index of prices, a ratio.
    format = Format(prefix=sign)
    worth = Figure(value=round(SUM * series.value / float(series.values[row])), format=format)
    stake, now = _money(SUM, format), _money(worth.value, format)
    is_worth = f"{'was' if view.is_past else 'is now'} worth {now}"
    return Found(
        kind="stake",
        name=name,
        about=words,
        weight=weight,
        since=series.date(row),
        figure=view.figures.change(float(series.values[row]), series.value),
        phrase=f"{now} for every {stake} put in {words}",
        verb=f"{view.has} turned {stake} put in {words} into {now}",
        sentences={
            "lead": f"{view.as_of}{stake} put into {view.name} {words} {is_worth}",
            "hook": f"if you put {stake} into {view.name} {words}, you now have {now}"
            * (not view.as_of),
            "follow": f"{stake} put in {words} {is_worth}",
        },
        headline=f"{stake} became {now}",
        emphasis=now,
        subtitle=f"{view.subject.label}, bought {words}. Price only",
        charts=lambda: [drawing.bars(view, row, Figure(value=SUM, format=format), worth)],
    )


def _exchanged(view: View, row: int, words: str, name: str, weight: float) -> Found | None:
    series, subject = view.series, view.subject
    if not subject.base_sign:
        return None
    size = SUM if series.value > 0.1 else SUM * 100
    format = Format(prefix=subject.format.prefix, suffix=subject.format.suffix)
    if not format.prefix and not format.suffix:
        format = Format(suffix=" " + subject.label.rpartition("/")[2])
    before, after = (
        Figure(value=round(size * float(series.values[each])), format=format) for each in (row, -1)
    )
    if before.value == after.value:
        return None
    stake = _money(size, Format(prefix=subject.base_sign))
    gap = f"{_money(after.value - before.value, format)} {'more' if after.value > before.value else 'less'}"  # noqa: E501
    buys = f"{'bought' if view.is_past else 'now buys'} {gap} than {words}"
    signed = format.model_copy(update={"signed": True})
    return Found(
        kind="stake",
        name=name,
        about=words,
        weight=weight + 0.05,
        since=series.date(row),
        figure=Figure(value=after.value - before.value, format=signed),
        phrase=f"{gap} for every {stake} than {words}",
        verb=f"{'bought' if view.is_past else 'buys'} {gap} for every {stake} than {words}",
        sentences={
            "lead": f"{view.as_of}{stake} {buys}",
            "hook": f"change {stake} now, and you get {gap} than {words}" * (not view.as_of),
            "follow": f"{stake} {buys}",
        },
        headline=f"{stake} {'bought' if view.is_past else 'now buys'} {gap}",
        emphasis=gap,
        subtitle=f"{stake} in {without_article(subject.against)}s, before fees".replace(
            f"{without_article(subject.against)}s", subject.label.rpartition("/")[2]
        ),
        charts=lambda: [drawing.bars(view, row, before, after)],
    )
