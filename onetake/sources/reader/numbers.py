"""Numbers as spreadsheets and exports spell them."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from onetake.sources.options import DecimalMark

_GAP = re.compile(
    r"[-–—.?]*|#?n[/.]?[ad]\.?|nan|null|none|nil|missing|closed|holiday|#.+[!?]", re.I
)
# Only units that leave the size alone: reading 1.5k as 1.5 would be wrong.
_UNIT = r"[A-Z]{0,2}[$£¥\u20a0-\u20c0]|[A-Z]{3}|%|kr\.?|zł|Kč|Fr\.|Rs\.?|pts|points"
_FIGURE = re.compile(
    rf"'?(?P<sign>[-+(]?) ?(?P<before>{_UNIT})? ?(?P<inner>[-(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)\.?(?P<exponent>[eE][-+]?\d\d?)?"
    rf" ?(?P<after>{_UNIT})?(?P<end>[-)]?)"
)
_GROUPED = r"[1-9]\d{0,2}(?:[G' ]\d{2,3})*[G' ]\d{3}"
_DIGITS: dict[DecimalMark, re.Pattern[str]] = {
    ".": re.compile(rf"(\d*|{_GROUPED.replace('G', ',')})(?:\.(\d+))?"),
    ",": re.compile(rf"(\d*|{_GROUPED.replace('G', '.')})(?:,(\d+))?"),
}
_TYPOGRAPHY = str.maketrans("−–’", "--'")


class Figure(NamedTuple):
    readings: dict[DecimalMark, Decimal]
    """Its value under each decimal mark that fits the spelling."""
    unit: str


def is_gap(text: str) -> bool:
    return bool(_GAP.fullmatch(text))


def read_figure(text: str) -> Figure | None:
    if len(text) > 50:
        return None
    match = _FIGURE.fullmatch(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY))
    if not match:
        return None
    signs = match["sign"] + match["inner"] + match["end"]
    if signs not in ("", "+", "-", "()"):
        return None
    sign = "-" if signs in ("-", "()") else ""
    readings = {}
    for mark, pattern in _DIGITS.items():
        if parts := pattern.fullmatch(match["digits"]):
            whole = re.sub(r"\D", "", parts[1])
            readings[mark] = Decimal(f"{sign}{whole}.{parts[2] or ''}{match['exponent'] or ''}")
    return Figure(readings, match["before"] or match["after"] or "") if readings else None


def marks_shown_by(text: str) -> set[DecimalMark]:
    """The decimal mark that a spelling proves: `1,5` proves the comma, and `1,500` neither."""
    figure = read_figure(text)
    return set(figure.readings) if figure and len(figure.readings) == 1 else set()
