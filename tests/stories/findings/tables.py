"""Tables for the tests of findings: small ones by hand, and seeded random ones."""

import datetime as dt
import random

import numpy as np

from onetake.model.facts import SourceHistory
from onetake.model.finding import Told
from onetake.model.measure import Cadence, Format, Subject
from onetake.model.script import Assignment, Brief, PastScript
from onetake.model.table import Table
from onetake.stories.findings import analyse
from onetake.stories.writers.table import table_script

MONDAY = dt.date(2026, 11, 23)
NAMES = ("Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch")


def dates_to(last, count, cadence="day", stride=1):
    """`day` gives weekdays, and `every day` all seven."""
    back = np.arange(1 - count, 1) * stride
    if cadence == "day":
        return np.busday_offset(last, back, roll="backward")
    if cadence in ("every day", "week"):
        return np.datetime64(last) + back * (7 if cadence == "week" else 1)
    months = {"month": 1, "quarter": 3, "year": 12}[cadence]
    end = np.datetime64(last, "M").astype(int) // months * months
    return (end + back * months).astype("datetime64[M]").astype("datetime64[D]")


def table_of(
    columns, measure="price", cadence="day", *, last=MONDAY, stride=1, dates=None, **fields
):
    """`columns` is one subject's values, or each subject's by name. None is a gap."""
    columns = columns if isinstance(columns, dict) else {"Alder": columns}
    values = np.array(list(columns.values()), dtype=float).T
    usual = {"price": Format(prefix="$", decimals=2), "level": Format(decimals=1)}
    usual |= dict.fromkeys(("yield", "rate"), Format(suffix="%", decimals=2))
    format = fields.pop("format", usual.get(measure, Format(compact=True)))
    return Table(
        dates=dates_to(last, len(values), cadence, stride)
        if dates is None
        else np.array(dates, dtype="datetime64[D]"),
        subjects=tuple(
            Subject(key=name, label=name, name=name, measure=measure, format=format)
            for name in columns
        ),
        values=values,
        cadence=Cadence(cadence.removeprefix("every ")),
        **fields,
    )


def facts_of(table, day=None, history=None, language="en"):
    return analyse(table, day or table.dates[-1].item(), history or SourceHistory(), language)


def said(table, id, form="lead", **options):
    """A form of one finding, or None if it was not found."""
    finding = facts_of(table, **options).finding(id)
    return finding and finding.forms[form]


def assignment_of(facts, recent=(), rejected=(), **brief):
    brief = Brief(label="Daily", **brief)
    return Assignment(brief=brief, facts=facts, recent=recent, rejected=rejected)


def videos(table, days, *, remembers=True):
    """The assignment and script for each day, as a pipeline that publishes them would get."""
    history, recent = SourceHistory(), ()
    for day in days:
        facts = facts_of(table, day, history)
        assignment = assignment_of(facts, recent)
        script = table_script(assignment)
        yield assignment, script
        if remembers:
            told = tuple(Told(key=f.key, kind=f.kind) for f in map(facts.finding, script.told))
            history = SourceHistory(used=(*history.used, facts.key), told=(*history.told, told))
            recent = (PastScript(script=script, facts=facts),)


def random_table(seed, measure=None, cadence=None, subjects=None):
    """Coarse values, so that they tie, with gaps, zeros, negatives and short histories."""
    draw = random.Random(seed)
    measure = measure or draw.choice(["price", "yield", "rate", "amount", "level"])
    cadence = cadence or draw.choice(["day", "every day", "week", "month", "quarter", "year"])
    count = draw.choice([1, 2, 3, 9, 30, 45, 80, 80, 120] + [400] * cadence.endswith("day"))
    step = {"price": 1, "amount": 5, "level": 0.5}.get(measure, 0.05)
    columns = {}
    for name in NAMES[: subjects or draw.choice([1, 1, 2, 3, 7])]:
        place = draw.choice([95, 98, 100] if measure == "price" else [0, 4, 18, 20, 22])
        drift, holes = draw.choice([-0.5, 0, 0, 0.5]), draw.choice([0, 0, 0, 0.05])
        columns[name] = []
        for _ in range(count):
            place += round(draw.gauss(drift, draw.choice([1, 1, 1, 3])))
            place = max(place, {"price": 40, "amount": 0, "rate": 0}.get(measure, -1000))
            columns[name].append(None if draw.random() < holes else round(place * step, 2))
    columns["Alder"][-1] = columns["Alder"][-1] or 100 * step
    last = MONDAY - dt.timedelta(draw.randrange(400))
    stride = draw.choice([1, 1, 5]) if cadence == "year" else 1
    dates = dates_to(last, count + 8, cadence, stride)
    hole = draw.choice([0, 0, draw.randrange(count)])
    return table_of(columns, measure, cadence, dates=np.delete(dates, slice(hole, hole + 8)))
