"""English figures and abbreviations, as a newsreader says them.

Written words arrive one to a line, and every rule keeps the line breaks. That lets a rule see its
neighbours (`$1.5 billion`) and still keeps each written word paired with its spoken form.
"""

import re
from collections.abc import Callable, Iterable

from num2words import num2words

from onetake.studio.voice.english_names import (
    ABBREVIATIONS,
    ALSO_WORDS,
    CURRENCIES,
    CURRENCY_SIGNS,
    FRACTIONS,
    INITIALISMS,
    MONTHS,
    SCALES,
    SYMBOLS,
    UNITS,
)

Match = re.Match[str]
Reading = Callable[[Match], str]

_rules: list[tuple[re.Pattern[str], Reading]] = []


def say(lines: str) -> str:
    for pattern, read in _rules:
        lines = pattern.sub(read, lines)
    return lines


def _rule(pattern: str) -> Callable[[Reading], Reading]:
    """Rules apply in the order in which they are written."""

    def add(read: Reading) -> Reading:
        _rules.append((re.compile(pattern), read))
        return read

    return add


def _rewrite(pattern: str, template: str) -> None:
    _rule(pattern)(lambda match: match.expand(template))


def _any(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


def _words(number: str | int, kind: str = "cardinal") -> str:
    return str(num2words(int(number), to=kind)).replace(",", "").replace("-", " ")


def _digits(digits: str) -> str:
    return " ".join(_words(digit) for digit in digits if digit.isdecimal())


def _number(text: str) -> str:
    whole, *decimals = text.replace(",", "").split(".")
    is_code = len(whole) > 15 or (len(whole) > 1 and whole[0] == "0")
    return " point ".join(
        [_digits(whole) if is_code else _words(whole or 0), *map(_digits, decimals)]
    )


def _counted(amount: str, names: tuple[str, str]) -> str:
    return names[amount != "1"]


def _letters(text: str) -> str:
    return ".".join(filter(str.isalpha, text.upper()))


def _month(name: str) -> str:
    return next(month for month in MONTHS if month.startswith(name.rstrip(".")))


_START = r"(?<![\w.,])"
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
_SIGN = _any(CURRENCY_SIGNS)
_CODE = _any(CURRENCIES)
_SCALE = rf"(?:\n(?:(?i:thousand|[mb]illion|trillion)|bn|tn|mn)|{_any(SCALES)})\b"
_MONTH = rf"(?:{_any(MONTHS)})\b|(?:{_any(month[:3] for month in MONTHS)}|Sept)\b(?:\.(?=\n\d))?"
_DAY = r"(0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?(?![\w%]|[.,:]\d)"
_FELL = (
    r"fell|falls?|fallen|falling|down|drop(?:s|ped|ping)?|slip(?:s|ped|ping)?|slid(?:es?|ing)?|lost"
    r"|los(?:es?|ing)|sheds?|sank|sinks?|dip(?:s|ped)?|lower|(?:declin|tumbl|plung|eas)(?:e[ds]?|ing)"
    r"|(?:slump|weaken|retreat|crash|plummet)(?:s|ed)?"
)
_ROSE = r"rose|ris(?:e[ns]?|ing)|up|higher|(?:gain|climb|jump|add|soar|strengthen)(?:s|ed|ing)?"
_BY = r"(?:(?:by|about|nearly|almost|another|just|over)\n){0,2}"


@_rule(r"(?:https?://)?(?:www\.)?\b((?:[a-z\d-]+\.)+(?:com|org|net|io|gov|edu|ai|dev|co|app)\b\S*)")
def _address(match: Match) -> str:
    return re.sub(r"\.(?=\w)", " dot ", match[1].rstrip("/")).replace("/", " slash ")


@_rule(rf"(?<![\w.])(?:{_any(ABBREVIATIONS)})(?!\w)")
def _abbreviation(match: Match) -> str:
    return ABBREVIATIONS[match[0]]


# A step in a menu, as in "Settings > Bank", is a pause.
_rewrite(rf"(?<!-)>(?=\n?(?:\d+-)?[A-Z])(?!\n?(?:{_SIGN}|{_CODE})\n?\d)", ", ")
_rewrite(r"\bNikkei\n225\b", r"Nikkei\ntwo twenty five")
_rewrite(r"(?:\bNo\.(\n?)|#)(?=\d)", r"number \1")
_rewrite(r"(?<=\d)/(?=(?:month|year|week|day|hour|share)\b)", " a ")


@_rule(rf"{_START}(\d{{4}})([-/])(0[1-9]|1[0-2])\2{_DAY}")
def _iso_date(match: Match) -> str:
    return f"{MONTHS[int(match[3]) - 1]} {_words(match[4], 'ordinal')}, {_words(match[1], 'year')}"


@_rule(rf"{_START}(\d\d?)/(\d\d?)/(\d{{4}})\b")
def _date_in_either_order(match: Match) -> str:
    return f"{_words(match[1])}, {_words(match[2])}, {_words(match[3], 'year')}"


@_rule(rf"\b({_MONTH})\n{_DAY}(?:[-–]{_DAY})?")
def _month_and_day(match: Match) -> str:
    days = (_words(day, "ordinal") for day in match.groups()[1:] if day)
    return f"{_month(match[1])}\n{' to '.join(days)}"


@_rule(rf"(\b[Tt]he\n)?(?<![\w.,$€£-])(?:{_DAY}[-–])?{_DAY}\n({_MONTH})")
def _day_and_month(match: Match) -> str:
    days = (_words(day, "ordinal") for day in match.group(2, 3) if day)
    return f"{match[1] or 'the '}{' to the '.join(days)} of\n{_month(match[4])}"


@_rule(rf"{_START}([01]?\d|2[0-4])(?::([0-5]\d))?(?:(\n?)((?i:[ap]\.m\b\.?|[ap]m\b)))?(?![\w:])")
def _clock(match: Match) -> str:
    hour, minute, gap, half = match.groups("")
    if not (minute or half):
        return match[0]
    if minute in ("", "00"):
        past = "" if half else "o'clock" if 0 < int(hour) <= 12 else "hundred"
    else:
        past = "oh " * (minute[0] == "0") + _words(minute)
    return f"{_words(hour)} {past} {gap}{_letters(half)}"


@_rule(rf"{_START}(?:\d-)?\d{{3}}-\d{{3}}-\d{{4}}\b")
def _telephone(match: Match) -> str:
    return ", ".join(map(_digits, match[0].split("-")))


@_rule(r"(?<![\d.,])\d{1,4}(?:\.\d{1,4}){2,}\b")
def _version(match: Match) -> str:
    return " " + " point ".join(map(_number, match[0].split(".")))


# "Fell minus three" would mean a rise.
_rewrite(rf"\b((?i:{_FELL})\n{_BY})[-–](?=(?:{_SIGN})?\.?\d)", r"\1")
_rewrite(rf"\b((?i:{_ROSE})\n{_BY})\+(?=(?:{_SIGN})?\.?\d)", r"\1")
_rewrite(rf"({_SIGN})-(?=\d)", r"-\1")
_rewrite(rf"(?<![\w%)-])[-–](?=(?:{_SIGN})?\.?\d)", "minus ")


@_rule(rf"{_START}((?:19|20)\d\d)[-–/]((?:19|20)?\d\d)(?![\w%-]|[.,]\d)")
def _years(match: Match) -> str:
    return f"{_words(match[1], 'year')} to {_words(match[2], 'year')}"


_rewrite(rf"{_START}(\d\d)[-/](\1)(?![\w%]|[.,]\d)|\b(60|80|70)/(40|20|30)\b", r"\1\3 \2\4")


@_rule(rf"({_SIGN})(\d[\d,]*(?:\.\d)?)[-–](?:{_SIGN})?(?=(\d[\d,]*))")
def _price_range(match: Match) -> str:
    """`$5-$10 million` names its unit once, but `$500-$1M` cannot."""
    sign, low, high = match.groups()
    rises = int(low.partition(".")[0].replace(",", "")) <= int(high.replace(",", ""))
    return f"{low} to {sign}" if rises else f"{sign}{low} to {sign}"


_rewrite(rf"(\d(?:%|{_any(SCALES)})?)[-–](?=(?:{_SIGN})?\d)", r"\1 to ")
_rewrite(r"(?<=[\d%])\n–\n(?=\d)", r"\nto\n")
_rewrite(r"(?<=\d):(?=\d)", " to ")
_rewrite(r"(?<=\d)\n[*x]\n(?=\d)", r"\ntimes\n")
_rewrite(r"(?<=\d)[*x](?=\d)", " times ")


@_rule(rf"\b({_CODE})/?({_CODE})\b")
def _currency_pair(match: Match) -> str:
    return " ".join(CURRENCIES[code][0].removeprefix("U.S ") for code in match.groups())


def _amount(number: str, scale: str | None) -> str:
    gap, name = re.split(r"(?<!\S)(?=\S)", scale) if scale else ("", "")
    return f"{_number(number)} {gap}{SCALES.get(name, name)}"


@_rule(rf"(\b[Aa]n?\n)?(?:({_SIGN})|\b({_CODE})(\n?))({_NUMBER})({_SCALE})?")
def _money(match: Match) -> str:
    article, sign, code, gap, number, scale = match.groups("")
    unit, units, *coins = CURRENCY_SIGNS[sign] if sign else CURRENCIES[code]
    whole, _, cents = number.partition(".")
    if article:  # as in "a five dollar bill"
        units = unit
    if scale or not coins or len(cents) != 2 or article:
        name = units if scale else _counted(number, (unit, units))
        return f"{article}{_amount(number, scale)} {gap}{name}"
    small = f"{_words(cents)} {coins[cents != '01']}" if int(cents) else ""
    if whole in ("", "0") and small:
        return small
    return f"{_number(whole)} {_counted(whole, (unit, units))}{small and ' and '}{small}"


_UNIT_NAMES = UNITS | CURRENCIES | {sign: names[:2] for sign, names in CURRENCY_SIGNS.items()}


@_rule(rf"(\b[Aa]n?\n)?{_START}({_NUMBER})({_SCALE})?([\n-]?)({_any(_UNIT_NAMES)})(?!\w)")
def _quantity(match: Match) -> str:
    article, number, scale, gap, unit = match.groups("")
    one, many = _UNIT_NAMES[unit][:2]
    name = one if article or gap == "-" else many if scale else _counted(number, (one, many))
    return f"{article}{_amount(number, scale)} {gap.strip('-')}{name}"


@_rule(r"(?<!\w)(?:[kMGT]Wh?|°[CF]|bps?|ppm)(?!\w)")
def _unit_alone(match: Match) -> str:
    return " " + UNITS[match[0]][1]


# A bare "m" may be metres or minutes.
@_rule(rf"{_START}({_NUMBER})(?!m\b)({_any(SCALES)})\b")
def _scaled(match: Match) -> str:
    return _amount(match[1], match[2])


@_rule(rf"\b(?:{_any(CURRENCIES.keys() - ALSO_WORDS)})\b")
def _currency(match: Match) -> str:
    return CURRENCIES[match[0]][0]


@_rule(r"(?:(?<=\d)(\n?))?(?:(?<![\d.,/])(\d/\d+)(?![\w/]|[.,]\d)|([¼½¾]))")
def _fraction(match: Match) -> str:
    name = FRACTIONS.get(match[2] or match[3])
    if name is None:
        return match[0]
    return name if match[1] is None else f" {match[1]}and {name.replace('one ', 'a ')}"


_rewrite(r"(?<=\d)/(?=(?:5|10|100)(?![\w/]))", " out of ")


@_rule(rf"{_START}(\d{{1,3}}(?:,\d{{3}}){{1,3}}|\d{{1,12}})(?:st|nd|rd|th)\b")
def _ordinal(match: Match) -> str:
    return _words(match[1].replace(",", ""), "ordinal")


@_rule(rf"'?{_START}((?:1\d|20)?\d0)'?s\b")
def _decade(match: Match) -> str:
    return re.sub("ys$", "ies", _words(match[1], "year") + "s")


@_rule(
    rf"(\b(?i:in|since|until|year|{_MONTH})\n(?=1[0-8])"
    r"|\b(?i:from|between|before|after|by|of|to|and|than)\n(?=18\d\d(?!\n\w+s\b))"
    rf"|{_START}(?=19|20))(\d{{4}})(?!\w|[.,]\d)"
)
def _year(match: Match) -> str:
    return match[1] + _words(match[2], "year")


@_rule(_NUMBER)
def _bare_number(match: Match) -> str:
    return f" {_number(match[0])} "


@_rule(rf"\b((?:[A-Z]\.){{2,}}|[A-Z]\.(?=\n)|(?:{_any(INITIALISMS)})(?=s?\b))('?s\b)?")
def _initials(match: Match) -> str:
    # Before an apostrophe, espeak says "dot".
    return _letters(match[1]).replace(".", "-") + "'s" if match[2] else _letters(match[1])


@_rule(_any(SYMBOLS))
def _symbol(match: Match) -> str:
    return f" {SYMBOLS[match[0]]} "


_rewrite(r" -(?=\w)|(?<=\w)- ", " ")
_rewrite(r" +(?=[.,;:!?'])", "")
