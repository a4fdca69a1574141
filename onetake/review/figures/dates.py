"""Finding dates in English text, so that they are neither taken for figures nor left unchecked."""

import datetime as dt
import re
from dataclasses import dataclass

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_NUMBER_OF = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_MONTH = rf"(?P<month>{_MONTHS.replace(' ', '|')}|Sept|{'|'.join(_NUMBER_OF)})\b\.?"
_END = r"(?![\d%]|[.,]\d| ?(?:percent|points|basis|bp))"
_DAY = rf"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?{_END}"
_YEAR = rf"(?P<year>(?:19|20)\d\d){_END}"
_FORMS = [
    re.compile(rf"(?<![\w.$€£¥]){form}")
    for form in (
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"{_MONTH} (?:the )?{_DAY}(?:,? {_YEAR})?",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
        rf"(?!^May ){_MONTH}(?: {_YEAR})?",
        rf"(?<!to )(?<!at ){_YEAR}",
        rf"(?P<weekday>{'|'.join(_WEEKDAYS)})",
    )
]
_NUMERIC = re.compile(r"\b\d\d?([/.])\d\d?\1(?:\d\d){1,2}\b|\b\d\d?:\d\d\b|\b24/7\b")


@dataclass(frozen=True)
class Date:
    text: str
    start: int
    year: int | None
    month: int | None
    day: int | None
    weekday: int | None

    def covers(self, day: dt.date) -> bool:
        named = (self.year, self.month, self.day, self.weekday)
        actual = (day.year, day.month, day.day, day.weekday())
        return all(part in (None, true) for part, true in zip(named, actual, strict=True))


def blank(text: str, start: int, end: int, mark: str) -> str:
    """Hides a stretch from later searches, and keeps every position."""
    return text[:start] + mark * (end - start) + text[end:]


def take_dates(text: str) -> tuple[list[Date], str]:
    """The dates, and the text with each replaced by a run of `¤`."""
    text = _NUMERIC.sub(lambda match: "¤" * len(match[0]), text)
    dates = []
    for form in _FORMS:
        for match in form.finditer(text):
            part = match.groupdict()
            year, month, day, weekday = map(part.get, ("year", "month", "day", "weekday"))
            dates.append(
                Date(
                    text=match[0].rstrip("."),
                    start=match.start(),
                    year=int(year) if year else None,
                    month=_NUMBER_OF.get(month[:3]) or int(month) if month else None,
                    day=int(day) if day else None,
                    weekday=_WEEKDAYS.index(weekday) if weekday else None,
                )
            )
            text = blank(text, *match.span(), "¤")
    return dates, text
