"""Recap of what came after a moment in history: a year on, or by the end of the data."""

from collections.abc import Iterator

from dateutil.relativedelta import relativedelta

from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.view import Found, View


def find(view: View) -> Iterator[Found]:
    whole, row = view.whole.series, view.series.last
    if not whole.trends or view.is_league or whole.last - row < 2:
        return
    end = whole.row_near(view.series.date() + relativedelta(years=1))
    if whole.cadence is Cadence.YEAR:
        end, words = whole.last, f"by {whole.date().year}"
    else:
        end = whole.last if end is None else end
        words = f"{view.whole.periods.elapsed(row, end)} later"
    before, after = view.series.value, float(whole.values[end])
    if before == after:
        return
    level = view.figures.level(after, before)
    short, state = level, f"at {level}"
    if view.subject.measure is Measure.PRICE:
        short = view.figures.way(before, after, rough=True)
        state = f"{short} from there"
    yield Found(
        kind="recap",
        name="after",
        about=f"after:{view.series.date()}",
        weight=0.4,
        role="sequel",
        figure=view.figures.change(before, after),
        phrase=f"{state} {words}",
        verb=f"{view.was} {state} {words}",
        sentences={
            "lead": f"{words}, {view.name} {view.was} {state}",
            "follow": f"{words}, {view.it} {view.was} {state}",
        },
        headline=f"{words}: {short}",
        emphasis=short,
        subtitle=view.caption,
        charts=lambda: drawing.stretch(view.whole.at(end), row),
    )
