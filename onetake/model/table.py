"""Observations: a date, a subject and a value."""

import datetime as dt
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from onetake.model.measure import Cadence, Subject


@dataclass(frozen=True, kw_only=True)
class Table:
    """Everything that a source knows up to a slot's date, and nothing after it."""

    dates: NDArray[np.datetime64]
    """Days, oldest first, each once. A month, a quarter or a year is dated by its first day."""
    subjects: tuple[Subject, ...]
    values: NDArray[np.float64]
    """A row for each date and a column for each subject. A gap is NaN."""
    cadence: Cadence
    name: str = ""
    """What is measured, where the subjects' names do not say: `population`."""
    by: str = ""
    """The heading of the column that names the subjects, if one does: `country`."""
    is_ranking: bool = False
    """The values are places, and 1 is the best."""
    better: Literal["higher", "lower"] | None = None
    """The owner's word on which subject leads."""
    period: Cadence | None = None
    """The owner asked for a recap of the latest week, month or year."""
    tell: Literal["latest", "history"] = "latest"
    high: str = ""
    low: str = ""
    """The owner's words for the extremes: `warmest` and `coldest`."""
    as_of: dt.date | None = None
    """The last row's date as the source gives it, which may be within its month or year."""
    origin: str = "The table"
    """The source's name, safe to show."""
    credit: str = ""
    link: str = ""
    """Where the credit must point, by the provider's terms."""
    reading: tuple[str, ...] = ()
    """For the owner: how the source was read, such as which column gave the dates."""
    notes: tuple[str, ...] = ()
    """For the owner: what was left out, and why."""
