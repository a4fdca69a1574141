"""Finding figures in text, in digits or English words, with the precision each one claims."""

import re
from dataclasses import dataclass
from decimal import Decimal

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
CARDINALS = {word: value for value, word in enumerate(_SMALL.split())}
CARDINALS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SHORT_SCALES = {"k": 3, "m": 6, "b": 9, "bn": 9, "t": 12, "tn": 12}
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10, "hundredth": 100}
_UNITS = {
    "pp": r"percentage[ -]points?|pp",
    "%": r"%|per ?cent|pct|of (?:its|their) value",
    "bp": r"basis[ -]points?|bps?",
    "points": r"points?|pts",
    "cents": r"cents?",
    "pips": r"pips?",
    "day": r"(?:(?:trading|business|straight|consecutive) )?(?:days?|sessions?)",
    "week": r"weeks?",
    "month": r"months?",
    "year": r"years?",
    "clock": r"seconds?|minutes?|hours?|[ap]\.?m\b\.?",
}
DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_HEDGES = {
    "about": r"about|around|roughly|approximately|some|near|close to|~",
    "nearly": r"nearly|almost|just (?:under|below)|(?:just )?(?:shy|short) of",
    "over": r"(?:just |well )?(?:over|above)|more than|at least|upwards of",
    "under": r"under|below|less than|not even|at most|no more than",
    "past": r"past|through",
}


def _named(patterns: dict[str, str], word: str) -> str:
    return next((name for name, each in patterns.items() if re.fullmatch(each, word, re.I)), "")


_WORD = rf"(?:{'|'.join(sorted(CARDINALS, key=len, reverse=True))})\b"
_BIG = rf"(?:hundred|{'|'.join(_SCALES)})\b"
_UNDER_100 = rf"(?:(?:{_TENS.replace(' ', '|')})[ -](?={_WORD}))?{_WORD}"
_WHOLE = rf"(?:{_UNDER_100}|a(?= {_BIG}))(?: {_BIG}(?:(?: and)? {_UNDER_100})?)*"
_DIGITS = (
    # Digits that hang on a word are part of a name: Q3, GPT-5.
    r"(?<![a-z\d])(?<![a-z]-)(?<![a-z\d]\.)"
    r"(?P<digits>\d{1,18}(?:,\d{3}(?!\d)){0,6}(?:\.\d{1,18})?|\.\d{1,18})"
    r"(?P<ordinal>(?:st|nd|rd|th)\b)?"
)
_FRACTION = (
    rf"\b(?:(?P<parts>a|{_WORD})[ -])?(?P<fraction>{'|'.join(_FRACTIONS)})s?"
    rf"(?:(?: of)? (?:a|one))?(?=[ -](?:per ?cent|point|cent|of (?:its|their) value|{_BIG}))"
)
_SPELLED = (
    rf"\b(?P<whole>{_WHOLE}|(?=point {_WORD})|a(?: full| whole)?(?= per ?cent| cent\b))"
    rf"(?: ?point(?P<decimals>(?:[ -](?:{_WORD}|oh\b))+)"
    r"| and (?P<part>a half|a quarter|three quarters))?"
)
_FIGURE = re.compile(
    rf"(?:(?<![a-z])(?P<hedge>{'|'.join(_HEDGES.values())}) ?)?"
    r"(?P<sign>(?<![\w%)])[-+−–](?=[$€£¥₹]?[\d.])|[▲▼↑↓] ?|\b(?:minus|negative) )?"
    rf"(?P<currency>[$€£¥₹])?(?:{_DIGITS}|{_FRACTION}|{_SPELLED})"
    rf"(?P<scale> (?:{'|'.join(_SCALES)})\b|(?:{'|'.join(_SHORT_SCALES)})\b)?"
    rf"(?:[ -]?(?P<unit>{'|'.join(_UNITS.values())})(?:(?<=[%.])|(?![a-z])))?",
    re.I,
)


@dataclass(frozen=True)
class Figure:
    text: str
    start: int
    end: int
    value: Decimal
    """Without its sign."""
    step: Decimal
    """What it is rounded to."""
    unit: str = ""
    currency: str = ""
    sign: int = 0
    hedge: str = ""

    @property
    def is_count(self) -> bool:
        """A small bare number, as in "three things" or "the next one"."""
        return not (self.unit or self.currency or self.sign) and self.step == 1 and self.value <= 10

    def fits(self, actual: Decimal, *, reach: Decimal | None = None) -> bool:
        """`reach` limits the share by which a bound such as "over 10" may be overshot."""
        actual = abs(actual)
        gap = actual - self.value
        # 0.07 may be told as 0.1, but 1.5 not as 2.
        rounds = abs(gap) <= self.step / 2 and (
            self.step < 1 or abs(gap) <= actual * Decimal(".15")
        )
        close = reach is None or abs(gap) <= self.value * reach
        match self.hedge:
            case "nearly":
                return gap <= 0 and (
                    rounds or -gap <= self.value * min(reach or 1, Decimal(".5")) / 5
                )
            case "over":
                return gap >= 0 and (close or gap < self.step)
            case "under":
                return gap <= 0 and close
            case "past":
                return close if reach else rounds
        return rounds


def find_figures(text: str) -> list[Figure]:
    return [_figure(match) for match in _FIGURE.finditer(text)]


def _figure(match: re.Match[str]) -> Figure:
    hedge = _named(_HEDGES, match["hedge"] or "")
    value, step = _amount(match)
    if step == 1 and value and (hedge or match["whole"]):
        # "About 2,400" is rounded to hundreds. A plain "2,400" claims every digit.
        step = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))
    scale = (match["scale"] or "").strip().lower()
    power = _SCALES.get(scale) or _SHORT_SCALES.get(scale, 0)
    sign = (match["sign"] or "").strip()
    return Figure(
        text=match[0],
        start=match.start(),
        end=match.end(),
        value=value.scaleb(power),
        step=step.scaleb(power),
        unit="ordinal" if match["ordinal"] else _named(_UNITS, match["unit"] or ""),
        currency=match["currency"] or "",
        sign=0 if not sign else 1 if sign in "+▲↑" else -1,
        hedge=hedge,
    )


def _amount(match: re.Match[str]) -> tuple[Decimal, Decimal]:
    if fraction := match["fraction"]:
        share = Decimal(1) / _FRACTIONS[fraction.lower()]
        step = share if fraction.lower() in ("tenth", "hundredth") else share * Decimal("0.4")
        size = 100 if (match["unit"] or "").lower().endswith("value") else 1
        value = share * CARDINALS.get((match["parts"] or "").lower(), 1)
        return value * size, min(step * size, Decimal(6))
    if match["part"]:
        quarters = {"a quarter": 1, "a half": 2, "three quarters": 3}[match["part"].lower()]
        return _whole(match["whole"]) + Decimal(quarters) / 4, Decimal("0.2")
    if match["digits"]:
        value = Decimal(match["digits"].replace(",", ""))
    else:
        groups = re.findall(rf"{_UNDER_100}|oh", match["decimals"] or "", re.I)
        value = Decimal(f"{_whole(match['whole'])}.{''.join(str(_whole(g)) for g in groups)}")
    return value, Decimal(1).scaleb(int(value.as_tuple().exponent))


def _whole(words: str) -> int:
    total = group = 0
    for word in re.findall("[a-z]+", words.lower()):
        if word == "hundred":
            group *= 100
        elif word in _SCALES:
            total, group = total + group * 10 ** _SCALES[word], 0
        else:
            group += CARDINALS.get(word, word == "a")
    return total + group
