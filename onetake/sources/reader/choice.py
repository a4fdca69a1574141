"""Which of a table's subjects are kept, and the owner's words for them."""

import re

from babel import Locale

from onetake.model.errors import InputError
from onetake.sources.options import Naming, Shape, Telling
from onetake.sources.reader.currencies import MAJORS
from onetake.sources.reader.grid import Grid, fold, listed
from onetake.sources.reader.layout import Layout, Track
from onetake.sources.reader.market import is_price
from onetake.sources.reader.observations import Observer

_SHOWN_BY_DEFAULT = 6
_TOTAL = re.compile(r"(grand |sub-?)?totals?|all|overall|world", re.I)
_GROUP = re.compile(
    r"\b(asia|europe|european union|eu ?-?\d*|euro ?(area|zone)|africa|(?<!states of )americas?"
    r"|oceania|caribbean|pacific|middle east|world|income|countries|small states|dividend"
    r"|situations|oecd|ibrd|ida|g7|g20)\b",
    re.I,
)


def choose(
    grid: Grid,
    layout: Layout,
    shape: Shape,
    telling: Telling,
    observer: Observer,
    notes: list[str],
    *,
    market: bool,
) -> list[Track]:
    """Adds to `notes` what it leaves out unasked."""
    if telling.series:
        tracks = [_find(grid, layout, each.key, "series") for each in telling.series]
        return list({track.key: track for track in tracks}.values())
    if market and len(shape.value or ()) < 2:
        return _main_prices(layout, observer, notes)
    return layout.tracks if shape.is_market else _without_totals(layout, notes)


def _find(grid: Grid, layout: Layout, key: str, setting: str) -> Track:
    for track in layout.tracks:
        if fold(key) == fold(track.key) or (
            track.is_whole and fold(key) == fold(grid.headings[track.column])
        ):
            return track
    raise InputError(
        f"{grid.name}: no series named {key!r}, which `{setting}` asks for. "
        f"Choose from: {listed(track.key for track in layout.tracks)}."
    )


def namings_of(
    grid: Grid, layout: Layout, telling: Telling, kept: list[Track]
) -> dict[str, Naming]:
    """The owner's words for each subject, from `names` and `series`."""
    given: dict[str, dict[str, object]] = {}
    for key, naming, setting in (
        *((key, naming, "names") for key, naming in telling.names.items()),
        *((each.key, each, "series") for each in telling.series),
    ):
        words = naming.model_dump(exclude_defaults=True, exclude={"key"})
        track = _find(grid, layout, key, setting)
        if all(track.key != each.key for each in kept):
            raise InputError(
                f"{grid.name}: `names` has words for {key!r}, which is left out. "
                "List it in `series`, or remove it from `names`."
            )
        given.setdefault(track.key, {}).update(words)
    return {key: Naming.model_validate(words) for key, words in given.items()}


def _main_prices(layout: Layout, observer: Observer, notes: list[str]) -> list[Track]:
    live = list(filter(observer.is_live, layout.tracks))
    live = [track for track in live if is_price(track.key)] or live
    if len(live) > _SHOWN_BY_DEFAULT:
        rank = {code: place for place, code in enumerate(MAJORS)}
        live.sort(key=lambda track: rank.get(track.key.upper(), len(rank)))
        notes.append(f"Showing {_SHOWN_BY_DEFAULT} of {len(live)} series. Set `series` to choose.")
    return live[:_SHOWN_BY_DEFAULT]


def _without_totals(layout: Layout, notes: list[str]) -> list[Track]:
    """Among its parts, a total would top every rank and halve every share."""
    totals = {track.key for track in layout.tracks if _TOTAL.fullmatch(track.key)}
    totals |= _groups_of_countries([track.key for track in layout.tracks])
    parts = [track for track in layout.tracks if track.key not in totals]
    if layout.by is None or len(parts) in (0, len(layout.tracks)):
        return layout.tracks
    names = listed(track.key for track in layout.tracks if track.key in totals)
    notes.append(f"Left out as a total: {names}. To keep it, list the subjects in `series`.")
    return parts


def _groups_of_countries(names: list[str]) -> set[str]:
    """`Asia` or `High income`, where the other subjects are mostly countries."""
    places = Locale("en").territories
    countries = {
        places[code] for code in places if str(code).isalpha() and code not in ("EU", "EZ")
    }
    groups = {name for name in names if name not in countries and _GROUP.search(name)}
    others = [name for name in names if name not in groups]
    return groups if 2 * len(countries.intersection(others)) > len(others) else set()
