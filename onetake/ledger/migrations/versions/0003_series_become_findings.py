"""Stored series become findings, and the scenes that drew them draw those findings.

This builds plain JSON, and imports nothing from the model, so that it stays right as that changes.
"""

import datetime as dt
import re
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Json = dict[str, Any]

_RUNS = sa.table(
    "runs", sa.column("id"), sa.column("facts", sa.JSON), sa.column("allowed_attempts", sa.Integer)
)
_ATTEMPTS = sa.table(
    "attempts",
    sa.column("run_id"),
    sa.column("number"),
    sa.column("script", sa.JSON),
    sa.column("video", sa.JSON),
    sa.column("outcome"),
)
_CADENCES = {"year": 300, "quarter": 80, "month": 25, "week": 6, "day": 0}
_DEFAULT_ATTEMPTS = 6


def upgrade() -> None:
    database = op.get_bind()
    for run_id in database.scalars(sa.select(_RUNS.c.id).where(_RUNS.c.facts.is_not(None))).all():
        this_run = _RUNS.c.id == run_id
        _, facts, allowed = database.execute(sa.select(_RUNS).where(this_run)).one()
        if not facts or not (series := facts.pop("series", None)):
            continue
        ids = _ids(series)
        attempts = sa.select(_ATTEMPTS).where(_ATTEMPTS.c.run_id == run_id)
        for _, number, script, video, outcome in database.execute(attempts).all():
            script["scenes"] = [_scene(scene, ids) for scene in script["scenes"]]
            this_attempt = (_ATTEMPTS.c.run_id == run_id) & (_ATTEMPTS.c.number == number)
            database.execute(sa.update(_ATTEMPTS).where(this_attempt).values(script=script))
            if not video and not outcome:
                # It cites nothing, so it will be vetoed. That must not use up the run's attempts.
                allowed = max(allowed or _DEFAULT_ATTEMPTS, number) + 1
        changes = {"facts": _facts(facts, series, ids), "allowed_attempts": allowed}
        database.execute(sa.update(_RUNS).where(this_run).values(changes))


def _ids(series: list[Json]) -> dict[str, str]:
    ids: dict[str, str] = {}
    for place, each in enumerate(series, 1):
        slug = "_".join(re.findall(r"[a-z0-9]+", each["key"].lower()))
        is_free = slug and f"{slug}.move" not in ids.values()
        ids[each["key"]] = f"{slug}.move" if is_free else f"series_{place}.move"
    return ids


def _scene(scene: Json, ids: dict[str, str]) -> Json:
    finding = ids.get(scene.pop("series", ""), "")
    if scene["kind"] == "scoreboard":
        return scene | {"kind": "board", "finding": next(iter(ids.values()))}
    if scene["kind"] == "chart":
        return scene | {"kind": "line" if finding else "text", "finding": finding}
    return scene | {"finding": finding} if scene["kind"] == "number" else scene


def _facts(facts: Json, series: list[Json], ids: dict[str, str]) -> Json:
    before, last = (dt.date.fromisoformat(point["date"]) for point in series[0]["history"][-2:])
    cadence = next(name for name, days in _CADENCES.items() if (last - before).days >= days)
    rows = [
        {
            "subject": each["key"],
            "label": each["label"],
            "value": _level(each, -1),
            "change": _move(each),
        }
        for each in series
    ]
    board = {"kind": "board", "rows": rows}
    return facts | {
        "kind": "table",
        "cadence": cadence,
        "latest": [_latest(each) for each in series],
        "findings": [_finding(each, ids[each["key"]], cadence, board) for each in series],
    }


def _format(series: Json) -> Json:
    return {name: series[name] for name in ("prefix", "suffix", "decimals")}


def _level(series: Json, place: int) -> Json:
    return {"value": series["history"][place]["value"], "format": _format(series)}


def _move(series: Json) -> Json:
    previous, value = (Decimal(str(point["value"])) for point in series["history"][-2:])
    is_yield = series["kind"] == "yield"
    move = (value - previous) * 100 / (1 if is_yield else abs(previous) or 1)
    decimals = 1 if is_yield else 2
    return {
        "value": float(move.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP)),
        "format": {"suffix": " bp" if is_yield else "%", "decimals": decimals, "signed": True},
    }


def _latest(series: Json) -> Json:
    subject = {name: series[name] for name in ("key", "label", "name", "against", "aliases")}
    return {
        "subject": subject | {"measure": series["kind"], "format": _format(series)},
        "value": _level(series, -1),
        "previous": _level(series, -2),
    }


def _finding(series: Json, id: str, cadence: str, board: Json) -> Json:
    """The latest move. Its line keeps every stored point."""
    move, key, name = _move(series), series["key"], series["name"]
    direction = (move["value"] > 0) - (move["value"] < 0)
    size = f" {abs(move['value']):,g}{move['format']['suffix']}" if direction else ""
    against = f" against {series['against']}" if series["against"] else ""
    way, verb = ("unchanged", "up", "down")[direction], ("held steady", "rose", "fell")[direction]
    text = f"{name[:1].upper()}{name[1:]} {verb}{size}{against}."
    headline = f"{series['label']} {way}{size}"
    dates, values = ([point[part] for point in series["history"]] for part in ("date", "value"))
    number = {"kind": "number", "figure": move, "direction": direction}
    line = {"kind": "line", "dates": dates, "cadence": cadence, "format": _format(series)}
    return {
        "id": id,
        "key": f"move:{key}:{dates[-1]}",
        "kind": "move",
        "subjects": [key],
        "date": dates[-1],
        "weight": 0.5,
        "text": text,
        "forms": {
            "": way + size + against,
            "verb": verb + size + against,
            "lead": text,
            "title": headline,
        },
        "headline": headline,
        "charts": [
            number | {"before": _level(series, -2), "after": _level(series, -1)},
            line | {"trace": {"subject": key, "label": series["label"], "values": values}},
            board,
        ],
    }
