"""Stake: what a change means in money, such as $65 less for €1,000 than in September."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass

from babel.numbers import get_currency_name
from dateutil.relativedelta import relativedelta

from onetake.model.language import is_english
from onetake.model.locale import write_figure
from onetake.model.measure import Figure, Format, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.drawdown import peak_of
from onetake.stories.findings.english import only
from onetake.stories.findings.periods import month_name
from onetake.stories.findings.view import Found, View

_SUM = 1000
_LEAST_PERCENT = 1


@dataclass(frozen=True)
class _Anchor:
    row: int
    words: str
    weight: float


def _dates(view: View) -> Iterator[tuple[int | None, str, float]]:
    """Rows that a person might have bought at: each with its words, and how much it counts."""
    series, date = view.series, view.series.date()
    if (peak := peak_of(series)) and series.last - peak[0] >= 5:
        yield peak[0], f"at the {view.periods.name(peak[0])} {peak[1]}", 0.8
    if series.row_days < 300:
        yield series.row_near(dt.date(date.year - 1, 12, 31)), f"at the start of {date.year}", 1
    if series.row_days < 28:
        yield series.row_near(date - relativedelta(months=1)), "a month ago", 0.9
        first = date.replace(day=1) - relativedelta(months=3)
        if first.year == date.year and first.month > 1:
            row = series.row_near(first - dt.timedelta(days=1))
            yield row, f"at the start of {month_name(first)}", 0.7
    for years, words, worth in (1, "a year", 1), (5, "five years", 0.5), (10, "ten years", 0.4):
        yield series.row_near(date - relativedelta(years=years)), f"{words} ago", worth


def _anchors(view: View) -> list[_Anchor]:
    """Those whose changes are largest for their age come first."""
    series, anchors = view.series, []
    for row, words, worth in _dates(view):
        if row is not None and series.last - row >= 2:
            change = abs(series.change_between(row))
            # A price wanders by about the square root of the time.
            size = worth * change / ((series.usual_change or 1) * (series.last - row) ** 0.5)
            if change >= _LEAST_PERCENT:
                anchors.append(
                    _Anchor(row, words, (0.21 + 0.23 * size / (1 + size)) * view.in_turn(0))
                )
    return sorted(anchors, key=lambda each: -each.weight)


def find(view: View) -> Iterator[Found]:
    subject = view.subject
    # With no currency it may be nothing that can be bought: an index of prices, or a ratio.
    sign = subject.base_sign or only(not subject.against, subject.format.prefix)
    if subject.measure is not Measure.PRICE or not sign or view.is_dated:
        return
    tell = _exchanged if subject.against else _invested
    for name, anchor in zip(("stake", "other_stake"), _anchors(view), strict=False):
        yield tell(view, anchor, name, Format(prefix=sign))


def _labels(view: View, anchor: _Anchor) -> tuple[str, str]:
    """For its bars. In English they are the words that are spoken."""
    if not is_english(view.language):
        return drawing.then_and_now(view, anchor.row)
    return anchor.words.removeprefix("at the "), "now"


def _invested(view: View, anchor: _Anchor, name: str, money: Format) -> Found:
    series, words = view.series, anchor.words
    before = Figure(value=_SUM, format=money)
    after = Figure(value=round(_SUM * series.value / series.values[anchor.row]), format=money)
    stake, now = (write_figure(each.value, money, "en") for each in (before, after))
    # Over years, dividends would add much.
    worth = now + only(series.days_since(anchor.row) > 400, ", on price alone")
    return Found(
        kind="stake",
        name=name,
        about="invested",
        weight=anchor.weight,
        since=series.date(anchor.row),
        figure=view.figures.change(float(series.values[anchor.row]), series.value),
        more_figures={"stake": before, "worth": after},
        phrase=f"{now} for every {stake} put in {words}",
        verb=f"{view.has} turned {stake} put in {words} into {worth}",
        sentences={
            "lead": f"{stake} put into {view.name} {words} is now worth {worth}",
            "hook": f"if you put {stake} into {view.name} {words}, you now have {worth}",
            "follow": f"{stake} put in {words} is now worth {worth}",
        },
        headline=f"{stake} became {now}",
        emphasis=now,
        subtitle=f"{view.subject.label}, bought {words}",
        charts=lambda: [drawing.bars(before, after, _labels(view, anchor))],
    )


def _exchanged(view: View, anchor: _Anchor, name: str, base: Format) -> Found:
    series, words = view.series, anchor.words
    size = _SUM if series.value > 0.5 else _SUM * 1000
    code = view.subject.label.rpartition("/")[2]
    money = Format(prefix=view.subject.format.prefix)
    if not money.prefix:
        money = Format(suffix=f" {code}")
    before, after = (
        Figure(value=round(size * series.values[row]), format=money) for row in (anchor.row, -1)
    )
    change = after.value - before.value
    stake, gap = write_figure(size, base, "en"), write_figure(abs(change), money, "en")
    gap = said = f"{gap} {'more' if change > 0 else 'less'}"
    against = only(not money.prefix, view.against)
    if against:
        coins = get_currency_name(code, count=2, locale="en").split()[-1]
        said = f"{abs(change):,.0f} {'more' if change > 0 else 'fewer'} {coins}"
    buys = f"{only(against, f'{against.strip()}, ')}{stake} now buys {said} than {words}"
    return Found(
        kind="stake",
        name=name,
        about="exchanged",
        weight=anchor.weight + 0.07,
        since=series.date(anchor.row),
        figure=Figure(value=change, format=money.model_copy(update={"signed": True})),
        more_figures={"stake": Figure(value=size, format=base), "worth": after},
        phrase=f"{said} for every {stake}{against} than {words}",
        verb=f"buys {said} for every {stake}{against} than {words}",
        sentences={
            "lead": buys,
            "hook": only(not against, f"change {stake} now, and you get {said} than {words}"),
            "follow": buys,
        },
        headline=f"your {stake} now buys {gap}",
        emphasis=gap,
        subtitle=f"{stake} in {code}, before fees",
        charts=lambda: [drawing.bars(before, after, _labels(view, anchor))],
    )
