"""Chooses the day's rows and series, and refuses any move that would mislead."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from statistics import median_low

from onetake.model.errors import InputError, NothingToSay
from onetake.model.facts import Facts, SourceHistory
from onetake.sources.market.currencies import MAJORS
from onetake.sources.market.naming import describe, kind_of
from onetake.sources.market.quotes import Column, Quotes, fold
from onetake.sources.settings import SeriesSection

_log = logging.getLogger(__name__)

_STALE_AFTER = timedelta(days=5)
_LONGEST_CLOSURE = timedelta(days=5)
_SHOWN_BY_DEFAULT = 6
_NAMES_LISTED = 50
_NOT_A_PRICE = re.compile(r"(.*[ _])?(volume|vol\.?|change|chg)\W*|id|#|no\.?|index|row|year", re.I)

Choice = tuple[Column, SeriesSection]


class _NoMove(Exception):
    """Why a series has no honest move for the day."""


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
        _check(column, quotes.origin)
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
        try:
            values = _unbroken_run(column, dates, is_price=is_price)
        except _NoMove as reason:
            left_out.append(f"{column.key} {reason}.")
        else:
            series.append(describe(replace(column, values=values), options, base))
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


def _check(column: Column, origin: str) -> None:
    if column.problem:
        raise InputError(column.problem)
    for when, value in column.values.items():
        if value and not -10 <= value.adjusted() < 14:
            raise InputError(
                f"{origin}: {column.key} is {value:.3g} on {when}, outside the limits of 1e-10 "
                "and 1e14. Correct it, or use another unit."
            )


def _listed(columns: list[Column]) -> str:
    keys = [column.key for column in columns]
    return ", ".join(keys[:_NAMES_LISTED] + ["…"] * (len(keys) > _NAMES_LISTED))


def _trades_at_weekends(column: Column) -> bool:
    return any(when.weekday() > 4 for when in column.values)


def _trading_days(dates: list[date], columns: list[Column]) -> list[date]:
    """An empty weekend is a closed market, unless these series trade at weekends."""
    if any(map(_trades_at_weekends, columns)):
        return dates
    return [when for when in dates if when.weekday() <= 4]


def _unbroken_run(column: Column, dates: list[date], *, is_price: bool) -> dict[date, Decimal]:
    """The values since the last gap. Writers take each step in them for one period's move."""

    def value_on(when: date) -> Decimal:
        value = column.values.get(when)
        # Exports write 0 where they have no price.
        if value is None or (is_price and not value):
            raise _NoMove(f"has no value for {when}")
        return value

    run = {dates[-1]: value_on(dates[-1])}
    steps = list(pairwise(_trading_days(dates, [column])))
    if not steps:
        raise _NoMove("has no earlier row to compare with")
    usual = median_low(after - before for before, after in steps)
    longest = max(1.5 * usual, usual if _trades_at_weekends(column) else _LONGEST_CLOSURE)
    try:
        for before, after in reversed(steps):
            if after - before > longest:
                raise _NoMove(f"has no rows between {before} and {after}")
            if value_on(before) < 0 and is_price:
                raise _NoMove(f"was below zero on {before}, so a move in percent means nothing")
            run[before] = value_on(before)
    except _NoMove:
        if len(run) < 2:
            raise
    return run
