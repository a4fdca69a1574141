"""From a table to the facts of one video."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, tee
from typing import NamedTuple

import numpy as np

from onetake.model.errors import NothingToSay
from onetake.model.facts import HISTORY, Facts, SourceHistory
from onetake.model.finding import FindingKind, Latest
from onetake.model.measure import Measure
from onetake.model.table import Table
from onetake.stories.findings import (
    drawdown,
    milestone,
    move,
    overtake,
    rank,
    ranking,
    rarity,
    recap,
    record,
    sequel,
    share,
    stake,
    streak,
    totals,
)
from onetake.stories.findings.calendar import first_day
from onetake.stories.findings.choice import Candidate, chosen, is_echo, marked_down, without_repeats
from onetake.stories.findings.doubts import doubt, sound_part
from onetake.stories.findings.peers import Peers
from onetake.stories.findings.seasons import latest_season
from onetake.stories.findings.series import DAYS, Series
from onetake.stories.findings.view import Found, Moment, View

_FINDERS = (
    move,
    record,
    rarity,
    streak,
    milestone,
    drawdown,
    overtake,
    rank,
    share,
    totals,
    recap,
    sequel,
    stake,
)
_EXTREMES = ("record", "rarity", "milestone", "drawdown")
_MomentsByKind = dict[FindingKind, Callable[[View], Iterator[Moment]]]
_MOMENTS: _MomentsByKind = {
    "record": record.moments,
    "rarity": rarity.moments,
    "streak": streak.moments,
    "milestone": milestone.moments,
    "drawdown": drawdown.moments,
    "overtake": overtake.moments,
    "rank": rank.moments,
    "share": share.moments,
    "recap": recap.moments,
}
_RANKING_MOMENTS: _MomentsByKind = {"rank": ranking.moments}
_MOST_SUBJECTS = 80
_MOST_LISTED = 30
_WORTH_A_VIDEO = 0.4
_LATEST = "market:"
# How long a viewer remembers a story: in time for the news, and in videos for history.
_REMEMBERED = dt.timedelta(weeks=3)
_REMEMBERED_VIDEOS = 8


def analyse(table: Table, day: dt.date, history: SourceHistory, language: str = "en") -> Facts:
    """Raises NothingToSay if the latest row, or every finding of history, was already told."""
    table = _until(table, day)
    if not len(table.dates):
        raise NothingToSay(f"{table.origin} has no row on or before {day}.")
    table = latest_season(table)
    if table.tell == "history":
        return _from_history(table, day, history, language)
    return _from_latest(_whole_period(table, day), day, history, language)


def _until(table: Table, day: dt.date) -> Table:
    kept = (table.dates <= np.datetime64(day)) & ~np.isnan(table.values).all(axis=1)
    if kept.all():
        return table
    as_of = table.as_of if kept[-1] else None
    return replace(table, dates=table.dates[kept], values=table.values[kept], as_of=as_of)


def _whole_period(table: Table, day: dt.date) -> Table:
    """Early in a period, the recap is of the one before."""
    if not table.period or DAYS[table.period] <= DAYS[table.cadence]:
        return table
    first = first_day(table.dates[-1].item(), table.period)
    is_early = (day - first).days < DAYS[table.period] / 2 - 1
    if is_early and table.dates[0] < np.datetime64(first):
        return _until(table, first - dt.timedelta(days=1))
    return table


def views_of(table: Table, day: dt.date, language: str) -> tuple[list[View], list[str]]:
    """One for each subject that has values, and notes on what was left out."""
    every, notes, sound = [], [], table.values.copy()
    for column in _notable_columns(table):
        subject, values = table.subjects[column], table.values[:, column]
        known = ~np.isnan(values) & ((values != 0) | (subject.measure is not Measure.PRICE))
        if known.any():
            given = Series(subject, table.cadence, table.dates[known], values[known], table.dates)
            series, left_out = (given, []) if table.is_ranking else sound_part(given)
            if left_out:
                sound[~np.isin(table.dates, series.dates), column] = np.nan
            # An amount can truly leap for a day, as downloads do. A price or a rate cannot.
            given = given[given.dates >= series.dates[0]]
            may_be_real = subject.measure is Measure.AMOUNT and len(given) > len(series)
            every.append((series, given if may_be_real else None))
            notes += left_out
    peers = Peers.of(replace(table, values=sound))
    views = [
        View(
            series=series, with_leaps=given, peers=peers, table=table, today=day, language=language
        )
        for series, given in every
    ]
    return views, notes


def _notable_columns(table: Table) -> list[int]:
    """Of very many subjects, the largest and those that changed most. All count in ranks."""
    if len(table.subjects) <= _MOST_SUBJECTS:
        return list(range(len(table.subjects)))
    last, before = table.values[-1], table.values[-2:][0]
    changes = np.abs(last - before) / np.maximum(np.abs(last) + np.abs(before), 1e-12)
    sizes = -last if table.is_ranking or table.better == "lower" else last
    picks = (np.argsort(-each, kind="stable")[: _MOST_SUBJECTS // 2] for each in (sizes, changes))
    return sorted({int(column) for pick in picks for column in pick})


def _found(view: View) -> list[Found]:
    """A claim about the extremes must hold whether or not a lone leap was real."""
    finders = (ranking,) if view.table.is_ranking else _FINDERS
    found = [each for finder in finders for each in finder.find(view)]
    if not view.with_leaps:
        return found
    other = replace(view.whole, series=view.with_leaps, with_leaps=None)
    if view.is_past:
        other = other.at(other.series.row_at(view.series.date()))
    claims = {"", *(words for each in _found(other) for words in each.sentences.values())}
    return [
        each for each in found if each.kind not in _EXTREMES or claims >= {*each.sentences.values()}
    ]


def _candidates(views: Sequence[View]) -> list[Candidate]:
    found = [(view, each) for view in views for each in _found(view)]
    # One quiet subject does not make a quiet day.
    calm = sum(each.role == "quiet" for _, each in found) / len(views)
    return [
        Candidate(
            view, each, each.weight * _prominence(view) * (calm if each.role == "quiet" else 1)
        )
        for view, each in found
    ]


def _prominence(view: View) -> float:
    """Among many subjects, one is always at some extreme. The large ones matter more."""
    if view.table.is_ranking:
        return 1.0
    column = view.peers.column(view.subject)
    if column is None or view.subject.measure is not Measure.AMOUNT or view.peers.better < 0:
        subjects = view.table.subjects
        # The owner lists the main subject first.
        return 1.0 if len(subjects) > 8 or view.subject is subjects[0] else 0.9
    values = np.abs(view.peers.values[-1])
    return 0.6 + 0.4 * float((values <= values[column]).mean()) if len(values) > 5 else 1.0


def _from_latest(table: Table, day: dt.date, history: SourceHistory, language: str) -> Facts:
    date: dt.date = table.dates[-1].item()
    key = f"{_LATEST}{table.as_of or date}"
    if key in history.used:
        raise NothingToSay(
            f"The latest figures, for {table.as_of or date}, were already published."
        )
    every, notes = views_of(table, day, language)
    views = [view for view in every if view.series.date() == date]
    if not views:
        raise NothingToSay(f"{table.origin} has no value for {date}.")
    if missing := [view.subject.label for view in every if view.series.date() != date]:
        notes.append(f"Left out, with no value for {date}: {', '.join(missing[:_MOST_LISTED])}.")
    candidates = marked_down(_candidates(views), history.told)
    recaps = [each for each in candidates if each.found.name == table.period]
    if not recaps:
        oldest = f"{_LATEST}{(table.as_of or date) - _REMEMBERED}"
        count = sum(oldest <= each < key for each in history.used)
        candidates = without_repeats(candidates, history.told[::-1][:count])
    if table.period and not recaps:
        notes.append(f"There is no recap, as the data does not cover the {table.period}.")
    leads = [each for each in candidates if each.found.role != "context"]
    lead = max(recaps or leads, key=lambda each: each.weight)
    return _facts(key, lead, candidates, views, notes)


def _from_history(table: Table, day: dt.date, history: SourceHistory, language: str) -> Facts:
    views, notes = views_of(table, day, language)
    # With one subject, every story is about it.
    lately = history.told[-_REMEMBERED_VIDEOS:] if len(views) > 1 else ()
    stories, spare = tee(_untold(views, history))
    fresh = (each for each in stories if not is_echo(each.lead, lately))
    if story := next(chain(fresh, spare), None):
        return _facts(story.key, story.lead, story.candidates, [story.lead.view], notes)
    count = sum(key.startswith(HISTORY) for key in history.used)
    origin = table.origin
    if not count:
        raise NothingToSay(f'Nothing in the history of {origin} stands out. Use tell = "latest".')
    raise NothingToSay(
        f"The series is complete: every notable finding in {origin} has been told, in "
        f"{count} video{'s' * (count != 1)}. Add data, or remove the pipeline's schedule."
    )


class _Story(NamedTuple):
    key: str
    lead: Candidate
    candidates: Sequence[Candidate]


def _untold(views: Sequence[View], history: SourceHistory) -> Iterator[_Story]:
    """The moments of history that are left to tell, best first."""
    moments = [
        (weight * _prominence(view), kind, view, row)
        for view in views
        for kind, moments_of in (_RANKING_MOMENTS if view.table.is_ranking else _MOMENTS).items()
        for row, weight in moments_of(view)
    ]
    moments = [each for each in moments if each[0] >= _WORTH_A_VIDEO]
    spent = {*history.used, *history.rejected}
    told = {each.key for video in history.told for each in video}
    lately = [video[0] for video in history.told[-3:] if video]
    subjects = [key.split(":", 2)[2] for key in history.used[-3:] if key.startswith(HISTORY)]

    def appeal(moment: tuple[float, FindingKind, View, int]) -> float:
        weight, kind, view, _ = moment
        # The last video counts twice.
        same_kind = sum(each.kind == kind for each in (*lately, *lately[-1:]))
        return float(weight * 0.8**same_kind * 0.92 ** subjects.count(view.subject.key))

    for weight, kind, whole, row in sorted(moments, key=appeal, reverse=True):
        key = f"{HISTORY}{whole.series.date(row)}:{whole.subject.key}"
        if key in spent:
            continue
        view = whole.at(row)
        candidates = [each for each in _candidates([view]) if each.key not in told]
        leads = [each for each in candidates if _can_lead(each.found, kind)]
        if leads:
            best = max(leads, key=lambda each: each.weight)
            lead = replace(best, weight=weight)
            others = [each for each in candidates if each is not best]
            yield _Story(key, lead, [lead, *others])


def _can_lead(found: Found, kind: FindingKind) -> bool:
    return found.kind == kind and found.role in ("any", "news")


def _facts(
    key: str,
    lead: Candidate,
    candidates: Sequence[Candidate],
    views: Sequence[View],
    notes: Sequence[str],
) -> Facts:
    table = lead.view.table
    findings = chosen(lead, candidates)
    doubts = [why for view in views if not table.is_ranking and (why := doubt(view.series))]
    named = {subject for finding in findings for subject in finding.subjects}
    listed = [
        view
        for place, view in enumerate(views)
        if place < _MOST_LISTED or view.subject.key in named
    ]
    return Facts(
        kind="table",
        key=key,
        date=lead.view.series.date(),
        name=table.name,
        reading=table.reading,
        cadence=table.cadence,
        rows=len(lead.view.peers.dates),
        latest=tuple(map(_latest, listed)),
        findings=findings,
        doubts=tuple(doubts[:_MOST_LISTED]),
        credit=table.credit,
        link=table.link,
        notes=(*table.notes, *notes[:_MOST_LISTED]),
    )


def _latest(view: View) -> Latest:
    values = [view.figures.exact(float(value)) for value in view.series.values[-2:]]
    return Latest(
        subject=view.subject, value=values[-1], previous=values[0] if values[1:] else None
    )
