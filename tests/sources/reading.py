"""Short ways to state what a Table holds."""

import math

from onetake.model.locale import write_figure


def values(table):
    """Each subject's values, with None for a gap."""
    return {
        subject.key: [None if math.isnan(value) else value for value in column]
        for subject, column in zip(table.subjects, table.values.T.tolist(), strict=True)
    }


def dates(table):
    return [str(day) for day in table.dates]


def said(table, index=0):
    """The last move, as `the euro -0.46% against the dollar, to $1.0939`."""
    subject = table.subjects[index]
    before, now = [value for value in values(table)[subject.key] if value is not None][-2:]
    is_yield = subject.measure == "yield"
    move = f"{(now - before) * 100:+.3g} bp" if is_yield else f"{now / before - 1:+.2%}"
    against = f" against {subject.against}" if subject.against else ""
    return f"{subject.name} {move}{against}, to {write_figure(now, subject.format, 'en')}"
