"""Chooses the day's rows and series, and refuses any move that would mislead."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from statistics import median_low

from onetake.config.sources import SeriesSection
from onetake.model.errors import InputError, NothingToSay
from onetake.model.facts import Facts, SourceHistory
from onetake.sources.market.currencies import MAJORS
from onetake.sources.market.naming import describe, kind_of
from onetake.sources.market.quotes import Column, Quotes, fold

_log = logging.getLogger(__name__)

_STALE_AFTER = timedelta(days=5)
_SHOWN_BY_DEFAULT = 6
_NAMES_LISTED = 50
_NOT_A_PRICE = re.compile(r"(.*[ _])?(volume|vol\.?|change|chg)\W*|id|#|no\.?|index|row|year", re.I)

Choice = tuple[Column, SeriesSection]


def scorecard(
    quotes: Quotes,
    wanted: Sequence[SeriesSection],
    day: date,
    history: SourceHistory,
    *,
    base: str | None = None,
    credit: str = "",
) -> Facts:
    if not quotes.dates:
        raise NothingToSay(f"{quotes.origin} has no row on or before {day}.")
    choices, notes = (_named(quotes, wanted), []) if wanted else _pick(quotes)
    for column, _ in choices:
        if column.problem:
            raise InputError(column.problem)
    if not any(column.values for column, _ in choices):
        keys = _listed([column for column, _ in choices] or quotes.columns) or "any series"
        raise InputError(f"{quotes.origin}: no recent value for {keys}. Fill it, or show another.")

    dates = _trading_days(quotes.dates, [column for column, _ in choices])
    latest, key = dates[-1], f"market:{dates[-1]}"
    if day - latest > _STALE_AFTER:
        raise NothingToSay(
            f"{quotes.origin} is stale: its last row is for {latest}, {(day - latest).days} days "
            f"before {day}. Update the data, or run an earlier date."
        )
    if key in history.used:
        raise NothingToSay(f"The latest figures, for {latest}, were already published.")

    series, left_out = [], []
    for column, options in choices:
        is_price = kind_of(column, options, base) == "price"
        # Exports write 0 where they have no price.
        values = {
            when: value
            for when, value in column.values.items()
            if when <= latest and (value or not is_price)
        }
        column = replace(column, values=values)
        if reason := _why_no_move(column, dates, is_price=is_price):
            left_out.append(f"{column.key} {reason}.")
        else:
            series.append(describe(column, options, base))
    if not series:
        raise NothingToSay(f"{quotes.origin} gives no move for {latest}. {' '.join(left_out)}")
    notes += [f"Left out: {reason}" for reason in left_out]
    for note in notes:
        _log.warning("%s: %s", quotes.origin, note)
    return Facts(
        kind="market", key=key, date=latest, series=tuple(series), credit=credit, notes=tuple(notes)
    )


def _named(quotes: Quotes, wanted: Sequence[SeriesSection]) -> list[Choice]:
    known = {fold(name): each for each in quotes.columns for name in (each.heading, each.key)}
    choices: dict[str, Choice] = {}
    for options in wanted:
        if not (column := known.get(fold(options.key))):
            raise InputError(
                f"{quotes.origin}: no series named {options.key!r}. "
                f"Choose from: {_listed(quotes.columns)}."
            )
        choices.setdefault(column.key, (column, options))
    return list(choices.values())


def _pick(quotes: Quotes) -> tuple[list[Choice], list[str]]:
    live = [each for each in quotes.columns if each.values or each.problem]
    live = [each for each in live if not _NOT_A_PRICE.fullmatch(each.key)] or live
    notes = []
    if len(live) > _SHOWN_BY_DEFAULT:
        rank = {code: place for place, code in enumerate(MAJORS)}
        live.sort(key=lambda each: rank.get(each.key.upper(), len(rank)))
        notes.append(f"Showing {_SHOWN_BY_DEFAULT} of {len(live)} series. Set `series` to choose.")
    return [(each, SeriesSection(key="any")) for each in live[:_SHOWN_BY_DEFAULT]], notes


def _listed(columns: list[Column]) -> str:
    keys = [column.key for column in columns]
    return ", ".join(keys[:_NAMES_LISTED] + ["…"] * (len(keys) > _NAMES_LISTED))


def _trading_days(dates: list[date], columns: list[Column]) -> list[date]:
    """An empty weekend is a closed market, unless these series trade at weekends."""
    if any(when.weekday() > 4 for column in columns for when in column.values):
        return dates
    return [when for when in dates if when.weekday() <= 4]


def _why_no_move(column: Column, dates: list[date], *, is_price: bool) -> str | None:
    if dates[-1] not in column.values:
        return f"has no value for {dates[-1]}"
    *earlier, latest = _trading_days(dates, [column])
    if not earlier:
        return "has no earlier row to compare with"
    previous = earlier[-1]
    if previous not in column.values:
        return f"has no value for {previous}, the row before"
    if is_price and column.values[previous] < 0:
        return f"was below zero on {previous}, so a move in percent means nothing"
    steps = [after - before for before, after in pairwise(earlier)]
    if steps and latest - previous > max(_STALE_AFTER, 1.5 * median_low(steps)):
        return f"has no rows between {previous} and {latest}"
    return None
