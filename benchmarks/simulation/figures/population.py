"""Gapminder's populations, for a story about one year."""

import csv
import re

from simulation import plan
from simulation.figures.audit import (
    COUNT,
    HEDGE,
    NUMBER,
    PLACE,
    TICK,
    Checker,
    agrees,
    beneath,
    claim,
    count_of,
    is_multiple,
    is_on_axis,
    value_of,
)

_ROWS = list(csv.DictReader((plan.EXAMPLE / "population.csv").read_text().splitlines()))
_PEOPLE = {(row["country"], int(row["year"])): int(row["population"]) for row in _ROWS}
_COUNTRIES = {country for country, _ in _PEOPLE}
_YEARS = sorted({year for _, year in _PEOPLE})
_COUNTRY = f"({'|'.join(map(re.escape, sorted(_COUNTRIES, key=len, reverse=True)))})"
_YEAR = r"\b(19\d\d|20\d\d)\b"
_AMOUNT = rf"({NUMBER} [mb]illion)"
_STEP = 5


class Population(Checker):
    def __init__(self, video, audit):
        super().__init__(video, audit)
        self.story_year = int(re.findall(_YEAR, video.title)[-1])
        self.pair = re.findall(_COUNTRY, f"{video.title} {video.scenes[0].narration}")

    def notice(self, sentence):
        """A sentence is about the first country that it names, and the last year."""
        self.country = [*re.findall(_COUNTRY, sentence), *self.pair][0]
        self.year = int([self.story_year, *re.findall(_YEAR, sentence)][-1])

    def scene_year(self):
        return int([self.story_year, *re.findall(_YEAR, self.scene.narration)][-1])

    def rival(self, named):
        return named or next(each for each in self.pair if each != self.country)

    def people(self, country=None, year=None):
        return _PEOPLE.get((country or self.country, year or self.year), float("nan"))

    def share_in(self, year):
        return 100 * self.people(year=year) / sum(self.people(each, year) for each in _COUNTRIES)

    def rank(self, country, year):
        return sum(self.people(each, year) >= self.people(country, year) for each in _COUNTRIES)

    @claim(_YEAR)
    def year_of_a_claim(self, year):
        """The sentence's other claims are worked out for this year."""
        if re.search("[|·]", self.sentence):
            return int(year) == self.story_year
        others = (each for each in self._claims if each.pattern.pattern != _YEAR)
        if any(each.pattern.search(self.sentence) for each in others):
            return int(year) in _YEARS

    @claim(rf"passed (?:the )?{_COUNTRY}")
    def overtake(self, rival):
        before = self.year - _STEP
        was_behind = self.people(year=before) < self.people(rival, before)
        return was_behind and self.people() > self.people(rival)

    @claim(rf"was ({HEDGE})(twice|{COUNT} times) (?:as big(?: as (?:the )?)?)?{_COUNTRY}?")
    def ratio(self, hedge, times, rival):
        return is_multiple(times, self.people() / self.people(self.rival(rival)), hedge)

    @claim(rf"(?:{_AMOUNT} )?(?:ahead|bigger)(?: (?:of|than) (?:the )?{_COUNTRY})?")
    def lead(self, amount, rival):
        year = self.year if re.search(_YEAR, self.sentence) else self.scene_year()
        gap = self.people(year=year) - self.people(self.rival(rival), year)
        return agrees(amount, gap) if amount else gap > 0

    @claim(rf"({PLACE})(?:-largest(?: population)?)? of (?:the )?(\d+) countries")
    def place(self, place, count):
        return (count_of(place), int(count)) == (
            self.rank(self.country, self.year),
            len(_COUNTRIES),
        )

    @claim(rf"(?:(\d+) years earlier, it was )?(?:\bat|{_COUNTRY}'s|to) {_AMOUNT}")
    def size(self, years_earlier, country, amount):
        return agrees(amount, self.people(country, self.year - int(years_earlier or 0)))

    @claim(rf"from {_AMOUNT}")
    def first_size(self, amount):
        return agrees(amount, self.people(year=_YEARS[0]))

    @claim(rf"(?:passed|past) {_AMOUNT}")
    def milestone(self, amount):
        return self.people(year=self.year - _STEP) < value_of(amount)[0] <= self.people()

    @claim(rf"(?<!square is )\b({NUMBER})%(?:[a-z\d ]*? in {_YEAR}| of the total)")
    def share(self, size, year):
        return agrees(size, self.share_in(int(year or self.year)))

    @claim(r"(?:square is 1% of the total )?for the (\d+) countries")
    def countries(self, count):
        return int(count) == len(_COUNTRIES)

    @claim(r"(?:In|Over the next) (\d\d) years")
    def span(self, years):
        return self.year - int(years) == _YEARS[0]

    @claim(rf"between {_YEAR}|{_YEAR} →")
    def span_from(self, spoken, shown):
        return int(spoken or shown) == _YEARS[0]

    @claim(rf"({HEDGE})(doubled|tripled|quadrupled|[\w-]+fold)")
    def multiplied(self, hedge, times):
        return is_multiple(times, self.people() / self.people(year=_YEARS[0]), hedge)

    @claim(rf"grew ({HEDGE})({NUMBER})%")
    def growth(self, hedge, size):
        return agrees(size, (self.people() / self.people(year=_YEARS[0]) - 1) * 100, hedge)

    def chart(self, scene, bare):
        names = [each for each in scene.labels if each.text in _COUNTRIES]
        years = [each for each in bare if re.fullmatch(_YEAR, each.text)]
        figures = [each for each in bare if each not in years]
        if scene.kind in ("race", "table"):
            return self._rows(names, years, figures)
        if scene.kind == "grid":
            return self._grid(years, figures)
        if names:
            return self._rivals(names, figures)
        return self._over_time(years, figures, 1000 if scene.kind == "bars" else 60)

    def _grid(self, years, figures):
        self.country = self.pair[0]
        for year in years:
            share = max((each for each in figures if each.y < year.y), key=lambda each: each.y)
            is_true = agrees(share.text, self.share_in(int(year.text)))
            yield from ((share, is_true), (year, is_true))

    def _rows(self, names, years, figures):
        """A row has its place, the places that it has moved since the first year, and its size."""
        year = int(years[0].text)
        yield years[0], year in _YEARS
        for label in figures:
            name = min(names, key=lambda each: abs(each.y - label.y))
            place = self.rank(name.text, year)
            if label.x > name.x:
                yield label, agrees(label.text, self.people(name.text, year))
            elif label.x == min(each.x for each in figures if abs(each.y - label.y) < 20):
                yield label, label.text == str(place)
            else:
                yield label, label.text == str(abs(self.rank(name.text, _YEARS[0]) - place))

    def _rivals(self, names, figures):
        sizes = {name: self.people(name.text, self.scene_year()) for name in names}
        for label in figures:
            if label.text.startswith("+"):
                yield label, agrees(label.text, max(sizes.values()) - min(sizes.values()))
            elif name := beneath(label, names, 1000):
                yield label, agrees(label.text, sizes[name])

    def _over_time(self, years, figures, reach):
        """A size has its year within `reach` beneath it."""
        country, placed, sizes = self.pair[0], set(), []
        for label in figures:
            if re.fullmatch(rf"{NUMBER}[KMB]", label.text) and (
                under := beneath(label, years, reach)
            ):
                sizes.append(self.people(country, int(under.text)))
                placed |= {label, under}
                yield from ((each, agrees(label.text, sizes[-1])) for each in (label, under))
        for label in {*years, *figures} - placed:
            if label.text.endswith("%") and sizes:
                yield label, agrees(label.text, (max(sizes) / min(sizes) - 1) * 100)
            elif label.text.endswith("×") and sizes:
                yield label, agrees(label.text, max(sizes) / min(sizes))
            elif label.text.startswith("+") and sizes:
                yield label, agrees(label.text, max(sizes) - min(sizes))
            elif is_on_axis(label, [*years, *figures]):
                value, most = value_of(label.text)[0], 1.2 * self.people(country, _YEARS[-1])
                fits = _YEARS[0] <= value <= _YEARS[-1] if label in years else value <= most
                yield label, fits and TICK
