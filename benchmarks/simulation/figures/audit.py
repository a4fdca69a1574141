"""Finds the figures in a text, and keeps count of which were borne out."""

import calendar
import re
from dataclasses import dataclass, field

COUNTS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
PLACES = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
MONTHS = [*calendar.month_abbr]
COUNT = rf"(?:{'|'.join(COUNTS)}|\d+)"
PLACE = rf"(?:{'|'.join(PLACES)}|\d+(?:st|nd|rd|th))"
MONTH = rf"(?-i:{'|'.join([*calendar.month_name[1:], *MONTHS[1:]])})"
WEEKDAY = rf"(?:{'|'.join(calendar.day_name)})"
HEDGE = r"(?:almost |more than |about )?"
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
FIGURE = re.compile(
    rf"[$€£¥]?{NUMBER}%?|\b(?:{COUNT}|{PLACE}|{MONTH}|{WEEKDAY}|twice|half|\w+fold|doubled|tripled"
    r"|quadrupled|(?:low|high|bigg|larg|small|long)est|best|worst|record|peak|passed|ahead|bigger)\b",
    re.I,
)
_GIVEN = re.compile(r"CC BY 4\.0|€1,000|https://\S+")
"""A licence, the sum that a stake starts from, and links."""
_SCALES = {"K": 1e3, "M": 1e6, "million": 1e6, "B": 1e9, "billion": 1e9}
_PLOT = range(135, 880)
"""The pixels across a chart. Its value axis is on either side."""
TICK = object()


@dataclass
class Audit:
    checked: int = 0
    ticks: int = 0
    """Marks on an axis. They are only checked to lie within the data."""
    wrong: list = field(default_factory=list)
    unchecked: list = field(default_factory=list)


def claim(pattern):
    """Marks a method that says whether words of this form are true. It is given the groups."""

    def mark(method):
        method.pattern = re.compile(pattern, re.I)
        return method

    return mark


class Checker:
    """Of one video. A subclass gives its claims, and reads its charts in `chart`."""

    def __init__(self, video, audit):
        self.video, self._audit = video, audit
        self.scene, self.sentence, self.match = video.scenes[0], "", None
        members = (getattr(type(self), name) for name in dir(type(self)))
        self._claims = [each for each in members if hasattr(each, "pattern")]

    def check(self):
        self.read(self.video.title)
        for scene in self.video.scenes:
            self.scene = scene
            for sentence in re.split(r"(?<=[.?!]) ", scene.narration):
                self.read(sentence)
            self._check_screen(scene)
        self.scene = self.video.scenes[0]
        for line in self.video.description.splitlines():
            self.read(line)

    def _check_screen(self, scene):
        """Words are read as sentences are. Bare figures get their meaning from where they stand."""
        bare = [each for each in scene.labels if self.is_bare(each.text)]
        for label in scene.labels:
            if label not in bare:
                self.read(label.text)
        verdicts = dict(self.chart(scene, bare)) if bare else {}
        for label in bare:
            self._count(label.text, verdicts.get(label), f"the {scene.kind} chart")

    def read(self, sentence):
        self.sentence = sentence = _GIVEN.sub("_", " ".join(sentence.split()))
        self.notice(sentence)
        verdicts = []
        for method in self._claims:
            for self.match in method.pattern.finditer(sentence):
                verdicts.append((range(*self.match.span()), method(self, *self.match.groups())))
        for span, verdict in verdicts:
            if verdict is False and not FIGURE.search(words := sentence[span.start : span.stop]):
                self._count(words, False, f"“{sentence}”")
        for figure in FIGURE.finditer(sentence):
            found = [
                each for span, each in verdicts if figure.end() - 1 in span and each is not None
            ]
            self._count(figure[0], all(found) if found else None, f"“{sentence}”")

    def _count(self, figure, verdict, where):
        audit = self._audit
        if verdict is TICK:
            audit.ticks += 1
        elif verdict:
            audit.checked += 1
        else:
            faults = audit.unchecked if verdict is None else audit.wrong
            faults.append(f"{self.video.id}: {figure} in {where}")

    def notice(self, sentence):
        """Takes note of whom or what the sentence is about."""

    def is_bare(self, text):
        return bool(re.fullmatch(rf"[+−]?[$£¥]?{NUMBER}(?:[%×KMB]| CHF)?|{MONTH} \d+", text))

    def chart(self, scene, bare):
        """Yields labels, each with True, False or TICK."""
        return ()


def count_of(word):
    words = PLACES if word.lower() in PLACES else COUNTS
    return words.index(word.lower()) if word.lower() in words else int(re.sub(r"\D", "", word))


def month_of(name):
    return MONTHS.index(name[:3].title())


def value_of(written):
    """Its value, and that of its last digit."""
    digits, scale = re.search(rf"({NUMBER}) ?(million|billion|[KMB]\b)?", written).groups()
    unit = _SCALES.get(scale, 1)
    value = float(digits.replace(",", "")) * unit
    return -value if "−" in written else value, unit / 10 ** len(digits.partition(".")[2])


def agrees(written, actual, hedge=""):
    """Whether it is the actual value, rightly rounded or fairly hedged."""
    value, step = value_of(written)
    match hedge.strip().lower():
        case "almost":
            return 0.875 * value <= actual < value
        case "more than":
            return value < actual < value + step
    return abs(value - actual) <= step * 0.500001


def is_multiple(word, ratio, hedge):
    times = {"twice": 2, "doubled": 2, "tripled": 3, "quadrupled": 4}.get(word.lower())
    times = times or count_of(re.sub(" times|-?fold", "", word))
    return agrees(str(times), ratio, hedge) if hedge else abs(ratio / times - 1) < 0.05


def beneath(label, others, within=60):
    """The nearest of the others that stands under it, as a point's date does."""
    under = (e for e in others if abs(e.x - label.x) < 40 and 0 < e.y - label.y <= within)
    return min(under, key=lambda each: each.y, default=None)


def is_on_axis(label, bare):
    return label.x not in _PLOT or label.y > max(each.y for each in bare) - 10
