"""The template for figures: the largest move, its context, then the rest of the board."""

import textwrap
from collections.abc import Sequence

from onetake.model.facts import Series
from onetake.model.metadata import MAX_TITLE_CHARACTERS
from onetake.model.script import Assignment, Scene, SceneKind, Script
from onetake.stories.writers.context import day_text, is_daily, overall, size_text, striking

_MAX_OTHERS = 4
_MAX_LISTED = 15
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
    lead, *others = facts.by_size
    # Lists of different lengths, stepped through by date, give neighbouring days other wording.
    turn = facts.date.toordinal()
    subject = _capital(lead.name.removeprefix("the ") + _against(lead))
    hook = _scene("number", subject, [_hook(lead, turn)], lead.key)
    closing = _scene("closing", "Follow for the next move", [_pick(_CLOSINGS, turn)])
    board = [_also(each, lead, row, turn) for row, each in enumerate(others[:_MAX_OTHERS])]
    history = _history(lead, turn)

    def script(depth: int, rows: int) -> Script:
        middle = [
            _scene("chart", lead.label if lead.against else subject, history[:depth], lead.key)
        ]
        if board[:rows]:
            # After a change over months, the listener needs bringing back to the day.
            back = "on the day, " if is_daily(lead) else "in the latest figures, "
            first = back * bool(overall(lead) and depth >= len(history)) + board[0]
            lines = [_capital(line) for line in (first, *board[1:rows])]
            middle.append(_scene("scoreboard", _tally(facts.series), lines))
        return Script(
            scenes=(hook, *middle, closing),
            title=_title(lead),
            description="\n".join(map(_row, [lead, *others[:_MAX_LISTED]])),
            tags=tuple(dict.fromkeys(["markets", *(s.label[:40] for s in facts.series[:8])])),
        )

    rows = range(1, len(board) + 1)
    return [script(1, 0), script(1, 1), *(script(2, n) for n in rows or [0]), script(3, len(board))]


def _scene(kind: SceneKind, headline: str, lines: list[str], series: str = "") -> Scene:
    return Scene(
        kind=kind, headline=headline, narration=" ".join(lines), series=series, keywords=_KEYWORDS
    )


def _hook(series: Series, turn: int) -> str:
    last, before = series.history[-1].date, series.history[-2].date
    when = f"on {last:%A}" if is_daily(series) else "in the latest figures"
    if not series.direction:
        return _capital(f"{series.name} barely moved{_against(series)} {when}.")
    moved = f"{size_text(series)}{_against(series)}"
    verb, way = _verb(series, turn), "up" if series.direction > 0 else "down"
    forms = [
        f"{series.name} {verb} {moved} {when}.",
        f"{series.name} was {way} {moved} {when}.",
        f"{when}, {series.name} {verb} {moved}.",
    ]
    if _strength(series) == 2:
        one_day = (last - before).days == 1
        forms[1] = f"{series.name} {verb} {moved} {'in a single day' if one_day else when}."
    return _capital(_pick(forms, turn))


def _history(series: Series, turn: int) -> list[str]:
    """The level, and whatever the history adds."""
    lines = [_level(series, turn)]
    for phrase in striking(series)[:1]:
        if "level" in phrase:
            lines.append(f"That's {phrase}.")
        else:
            lines = [f"That's {phrase}.", f"It stands at {series.level_text(series.value)}."]
    if change := overall(series):
        first = day_text(series.history[0].date, series.history[-1].date)
        is_named = lines[-1].endswith(f" {first}.")
        lines.append(f"{'Over that stretch' if is_named else f'Since {first}'}, it's {change}.")
    return lines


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


def _also(series: Series, lead: Series, row: int, turn: int) -> str:
    verb = _verb(series, turn + row + 1) if series.direction else ""
    moved = f"{verb} {size_text(series)}" if verb else "held steady"
    if not series.against or series.name != lead.name:
        return f"{series.name} {moved}{_against(series)}."
    forms = (f"it {moved} against {series.against}.", f"against {series.against}, it {moved}.")
    return _pick(forms, row)


def _verb(series: Series, turn: int) -> str:
    return _pick(_VERBS[series.direction][_strength(series)], turn)


def _strength(series: Series) -> int:
    small, large = (3, 15) if series.kind == "yield" else (0.3, 1.5 if series.against else 4)
    size = abs(float(series.move))
    return (size >= small) + (size >= large)


def _tally(board: Sequence[Series]) -> str:
    directions = {series.direction for series in board}
    if {1, -1} <= directions:
        return "A mixed picture"
    if directions == {1}:
        return "Up across the board"
    return "Down across the board" if directions == {-1} else "The full board"


def _title(series: Series) -> str:
    last = series.history[-1].date
    ending = f" {_moved(series)}{_against(series)} | {day_text(last, last)}, {last.year}"
    name = _capital(series.name.removeprefix("the "))
    return textwrap.shorten(name + ending, MAX_TITLE_CHARACTERS, placeholder="…")


def _row(series: Series) -> str:
    return f"{series.label}: {series.level_text(series.value)}, {_moved(series)}"


def _moved(series: Series) -> str:
    return ("flat", f"up {series.move_text}", f"down {series.move_text}")[series.direction]


def _against(series: Series) -> str:
    return f" against {series.against}" if series.against else ""


def _capital(text: str) -> str:
    """Leaves a name such as `iShares` alone."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def _pick(options: Sequence[str], turn: int) -> str:
    return options[turn % len(options)]
