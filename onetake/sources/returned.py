"""What a user's Python source may return."""

import math
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict

from onetake.model.measure import Measure
from onetake.model.value import Value
from onetake.sources.options import Currency, Line, Prose, Shape


class Material(Value):
    """Something to talk about."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    text: Prose
    headline: Line = ""
    key: Line = ""
    """Each key is told once. By default the words are the key."""
    credit: Line = ""
    link: str = ""
    media: tuple[Path, ...] = ()
    call_to_action: Line = ""


def _nan_is_a_gap(value: object) -> object:
    return None if isinstance(value, float) and math.isnan(value) else value


class Prices(Value):
    """Market figures, under the same rules as a prices file."""

    model_config = ConfigDict(extra="forbid")

    rows: dict[date, dict[Line, Annotated[Decimal | None, BeforeValidator(_nan_is_a_gap)]]]
    base: Currency | None = None
    credit: Line = ""


class Records(Shape):
    """Any table: a dict for each row, with the settings of `kind = "table"` that describe it."""

    rows: list[dict[str, Any]]
    measure: Measure
