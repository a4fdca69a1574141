"""The template for figures: the largest move, its context, then the rest of the board."""

import textwrap
from collections.abc import Sequence

from onetake.model.facts import Series
from onetake.model.metadata import MAX_TITLE_CHARACTERS
from onetake.model.script import Assignment, Scene, Script
from onetake.writing.context import by_size, day_text, is_daily, size_text, striking, trend
from onetake.writing.retelling import last_tellings

_MAX_OTHERS = 5
_KEYWORDS = ("financial district", "market screen")
# For a small, an ordinary and a large move.
_VERBS = {
    1: (("edged up", "inched up"), ("rose", "gained", "climbed"), ("jumped", "surged")),
    -1: (("slipped", "eased", "dipped"), ("fell", "dropped", "slid"), ("plunged", "tumbled")),
}
_CLOSINGS = (
    "Follow for the next update.",
    "Follow along to see where it goes from here.",
    "That's the picture. Follow for the next one.",
    "Want the next numbers? Follow along.",
    "Now you're up to date. Follow to stay that way.",
    "More when the next figures land.",
    "Follow, and you won't miss the next move.",
)


def market_scripts(assignment: Assignment) -> list[Script]:
    """The day's script at every length it can have, shortest first."""
    facts = assignment.facts
    lead, *others = by_size(facts)
    # Lists of different lengths, stepped through by date, give neighbouring days other wording.
    turn = facts.date.toordinal() + len(last_tellings(assignment))
    hook = Scene(
        kind="number",
        series=lead.key,
        headline=_capital(_subject(lead).removeprefix("the ")),
        narration=_hook(lead, turn),
        keywords=_KEYWORDS,
    )
    closing = Scene(
        kind="closing",
        headline=_short(facts.call_to_action, 60) or "Follow for the next move",
        narration=facts.call_to_action or _pick(_CLOSINGS, turn),
        keywords=_KEYWORDS,
    )
    notes = [f"That's {phrase}." for phrase in striking(lead)[:1]]
    history = [_level(lead, turn), *notes]
    board = [_also(each, lead, turn + n) for n, each in enumerate(others[:_MAX_OTHERS], 1)]

    def script(history: list[str], rows: int, outlook: str = "") -> Script:
        chart = Scene(kind="chart", series=lead.key, headline=lead.label, narration="")
        middle = (
            (chart, [*history, outlook]),
            (
                Scene(kind="scoreboard", headline=_tally(facts.series), narration=""),
                board[:rows],
            ),
        )
        scenes = [
            scene.model_copy(update={"narration": said, "keywords": _KEYWORDS})
            for scene, lines in middle
            if (said := " ".join(lines).strip())
        ]
        return Script(
            scenes=(hook, *scenes, closing),
            title=_title(lead),
            description="\n".join(map(_row, [lead, *others[:20]])),
            tags=tuple(
                dict.fromkeys(["markets", *(_short(s.label, 40) for s in facts.series[:8])])
            ),
        )

    return [
        script(history[:1], 0),
        script(history[:1], 1),
        *(script(history, rows) for rows in range(1, len(board) + 1)),
        script(history, len(board)),
        script(history, len(board), trend(lead)),
    ]


def _hook(series: Series, turn: int) -> str:
    last, before = series.history[-1].date, series.history[-2].date
    when = f"on {last:%A}" if is_daily(series) else "in the latest figures"
    if not series.direction:
        return _capital(f"{series.name} barely moved{_against(series)} {when}.")
    verb, size = _verb(series, turn), size_text(series)
    way = "up" if series.direction > 0 else "down"
    forms = [
        f"{series.name} {verb} {size}{_against(series)} {when}.",
        f"{series.name} was {way} {size}{_against(series)} {when}.",
        f"{when}, {series.name} {verb} {size}{_against(series)}.",
    ]
    if (last - before).days == 1:
        forms[1] = f"{series.name} {verb} {size}{_against(series)} in a single day."
    return _capital(_pick(forms, turn))


def _level(series: Series, turn: int) -> str:
    now, before = series.level_text(series.value), series.level_text(series.previous)
    if now == before:
        return f"It stands at {now}."
    forms = (
        f"That took it to {now}.",
        f"It went from {before} to {now}.",
        f"That leaves it at {now}.",
        f"The latest reading is {now}.",
    )
    return _pick(forms, turn)


def _also(series: Series, lead: Series, turn: int) -> str:
    moved = f"{_verb(series, turn)} {size_text(series)}" if series.direction else "held steady"
    if not series.against or series.name != lead.name:
        return _capital(f"{series.name} {moved}{_against(series)}.")
    forms = (f"Against {series.against}, it {moved}.", f"It {moved} against {series.against}.")
    return _pick(forms, turn)


def _verb(series: Series, turn: int) -> str:
    small, large = (3, 15) if series.kind == "yield" else (0.3, 1.5 if series.against else 4)
    size = abs(float(series.move))
    return _pick(_VERBS[series.direction][(size >= small) + (size >= large)], turn)


def _tally(board: Sequence[Series]) -> str:
    directions = {series.direction for series in board}
    if {1, -1} <= directions:
        return "A mixed picture"
    if directions == {1}:
        return "Green across the board"
    return "Red across the board" if directions == {-1} else "The full board"


def _title(series: Series) -> str:
    last = series.history[-1].date
    moved = ("flat", f"up {series.move_text}", f"down {series.move_text}")[series.direction]
    ending = f" {moved}{_against(series)} | {day_text(last, last)}, {last.year}"
    name = _capital(series.name.removeprefix("the "))
    return _short(name + ending, MAX_TITLE_CHARACTERS)


def _row(series: Series) -> str:
    moved = ("unchanged", f"up {series.move_text}", f"down {series.move_text}")[series.direction]
    return f"{series.label}: {series.level_text(series.value)}, {moved}"


def _subject(series: Series) -> str:
    return series.name + _against(series)


def _against(series: Series) -> str:
    return f" against {series.against}" if series.against else ""


def _capital(text: str) -> str:
    """Leaves a name such as `iShares` alone."""
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def _short(text: str, width: int) -> str:
    return textwrap.shorten(text, width, placeholder="…")


def _pick(options: Sequence[str], turn: int) -> str:
    return options[turn % len(options)]
