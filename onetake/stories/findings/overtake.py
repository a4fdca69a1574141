"""Overtake: one subject passes another and stays ahead. "Renewables passed nuclear in 2009.\""""

from collections.abc import Iterator

from onetake.model.charts import Chart, Mark
from onetake.model.measure import Cadence, Measure
from onetake.stories.findings import drawing
from onetake.stories.findings.english import is_plural, with_article, without_article
from onetake.stories.findings.figures import multiple
from onetake.stories.findings.peers import Peers
from onetake.stories.findings.series import Floats, last_where
from onetake.stories.findings.view import Found, Moment, View

_RIVALS = 12


def crossing(own: Floats, other: Floats) -> tuple[int, int] | None:
    """The row since which `own` has not been behind, and for how many rows it was before that."""
    if not own[-1] > other[-1] or (behind := last_where(own < other)) is None:
        return None
    row = behind + int((own[behind:] > other[behind:]).argmax())
    ahead = last_where(own[:behind] > other[:behind])
    return row, behind - (-1 if ahead is None else ahead)


def _crossings(view: View, column: int) -> Iterator[tuple[float, int, int]]:
    """The weight, row and rival of each subject that it has passed, among those just below it."""
    peers = view.peers
    order = peers.order()
    if column not in order:
        return
    place = order.index(column)
    for rival in order[place + 1 : place + 1 + _RIVALS]:
        if not (found := crossing(peers.values[:, column], peers.values[:, rival])):
            continue
        row, waited = found
        if waited >= (3 if view.series.row_days > 1 else 10):
            rank = int(peers.ranks_in(row)[column])
            prominence = 1 - 0.5 * min(1.0, (rank - 1) / max(10, len(order) / 2))
            yield min(0.9, view.surprise(waited * 4) + 0.1) * prominence, row, rival


def find(view: View) -> Iterator[Found]:
    peers, column = view.peers, view.peers.column(view.subject)
    if column is None or not view.series.trends:
        return
    options = []
    for weight, row, rival in _crossings(view, column):
        age = len(peers.dates) - 1 - row
        # A long view keeps its turning points. In a daily one they are soon old news.
        if view.series.cadence is Cadence.YEAR:
            options.append((not age and view.is_past, weight * (0.8 if age else 1), row, rival))
        elif age <= 4:
            options.append((not age, weight * 0.5**age, row, rival))
    if options:
        _, weight, row, rival = max(options)
        yield _found(view, column, rival, row, weight * (0.75 if view.is_league else 1))


def _found(view: View, column: int, rival: int, row: int, weight: float) -> Found:
    series, peers, figures = view.series, view.peers, view.figures
    other = peers.subjects[rival]
    name, date = with_article(other.name), peers.date(row)
    crossed = series.row_at(date)
    when = view.periods.by
    if crossed < series.last:
        when = view.periods.at(crossed)
        if series.stride > 1 or not series.joined[crossed]:
            when = f"by {view.periods.name(crossed)}"
    is_size = view.subject.measure is Measure.AMOUNT or view.is_league
    verb = f"{'passed' if is_size else 'moved above'} {name}"
    topic = f" in {view.topic}" * bool(view.topic)
    behind = peers.values[:row, column] < peers.values[:row, rival]
    start = int(behind.argmax()) if series.cadence is Cadence.YEAR else None
    detail = hook = ""
    if start is not None:
        own, theirs = (float(peers.values[start, each]) for each in (column, rival))
        then = view.periods.name(series.row_at(peers.date(start)))
        lead = f"{figures.gap(theirs - own)} ahead"
        if view.subject.measure is Measure.AMOUNT and own > 0 and theirs >= 2 * own:
            lead = f"{_times(theirs / own)} as big"
        detail = f"in {then}, {name} {'were' if is_plural(name) else 'was'} {lead}"
    hook = f"{when}, {view.bare} {'had ' * when.startswith('by')}{verb}{topic}"
    later = view.later.peers if view.later and view.later.series.cadence is Cadence.YEAR else peers
    return Found(
        kind="overtake",
        about=f"{other.key}:{date}",
        rivals=(other.key,),
        weight=weight,
        figure=figures.difference(float(peers.values[-1, column] - peers.values[-1, rival])),
        phrase=f"ahead of {name} since {view.periods.name(crossed)}"
        if crossed < series.last
        else f"ahead of {name}",
        verb=f"{verb} {when}",
        sentences={
            "lead": f"{view.bare} {verb}{topic} {when}",
            "hook": hook,
            "follow": f"{when}, {view.bare} {'had ' * when.startswith('by')}{verb}",
            "detail": detail,
            "payoff": _lead_now(view, later, column, rival, row),
        },
        headline=f"{view.short} passed {without_article(name)}",
        emphasis=view.short,
        subtitle=view.caption,
        charts=lambda: _charts(view, later, column, rival, row),
    )


def _times(ratio: float) -> str:
    return f"{multiple(ratio)} times".replace(" 2 times", " twice").replace(
        "2 times", "twice", ratio < 3
    )


def _lead_now(view: View, peers: Peers, column: int, rival: int, row: int) -> str:
    own, theirs = (float(peers.values[-1, each]) for each in (column, rival))
    if not own > theirs:
        return ""
    figures, now = view.figures, (view.later or view).periods.now
    if row == len(peers.dates) - 1 or (peers is view.peers and view.is_past):
        stands = "stood" if view.is_past else "stands"
        return f"it {stands} at {figures.level(own, theirs)} to {figures.level(theirs, own)}"
    if view.subject.measure is Measure.AMOUNT and theirs > 0 and own >= 2 * theirs:
        was = "were" if is_plural(view.bare) else "was"
        return f"by {now}, {view.bare} {was} {_times(own / theirs)} as big"
    return f"by {now}, the gap was {figures.gap(own - theirs)}"


def _charts(view: View, peers: Peers, column: int, rival: int, row: int) -> list[Chart]:
    date = peers.date(row)
    mark = Mark(date=date, value=float(peers.values[row, column]), text=view.label(date))
    start = 0 if view.series.row_days > 1 else max(0, row - 250)
    lines = drawing.lines(view, peers, column, rival, start=start, crossing=mark)
    race = drawing.race(view, peers, column, rival)
    return [*race, lines] if view.subject.measure is Measure.AMOUNT else [lines, *race]


def moments(view: View) -> Iterator[Moment]:
    """Each pass that lasted to the end of the data."""
    column = view.peers.column(view.subject)
    if column is not None and view.series.trends:
        for weight, row, _ in _crossings(view, column):
            yield view.series.row_at(view.peers.date(row)), weight * (0.75 if view.is_league else 1)
