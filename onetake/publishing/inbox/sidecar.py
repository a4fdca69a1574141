"""A finished video's metadata, from youtubeuploader's -metaJSON or YouTube's video resource."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from dateutil.parser import isoparse
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from onetake.media.files import MEGABYTE, read_text
from onetake.model.errors import InputError
from onetake.model.metadata import Limits, Localization, Metadata, Privacy

MAX_DEPTH = 20
MAX_PLAYLISTS = 50

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""With those that reverse the direction of text."""
_YOUTUBE_PARTS = ("snippet", "status", "recordingdetails")


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _spelled_like(*names: str) -> BeforeValidator:
    spellings = {_folded(name): name for name in names}
    return BeforeValidator(lambda value: spellings.get(_folded(str(value)), value))


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _comma_separated(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


def _moment(value: object) -> datetime:
    try:
        if isinstance(value, str):
            return isoparse(value.strip().upper())
    except (ValueError, OverflowError):
        pass
    raise ValueError("give an ISO 8601 time, such as 2027-03-14 or 2027-03-14T17:30:00-04:00")


_Moment = Annotated[datetime, BeforeValidator(_moment)]
_Playlists = Annotated[list[str], BeforeValidator(_listed), Field(max_length=MAX_PLAYLISTS)]


class _MetaJson(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    title: str = ""
    description: str = ""
    tags: Annotated[list[str], BeforeValidator(_comma_separated)] = []
    category_id: Annotated[int, Field(gt=0, lt=10_000)] | None = None
    privacy_status: Annotated[Privacy, _spelled_like("public", "unlisted", "private")] | None = None
    publish_at: _Moment | None = None
    language: str | None = None
    license: Annotated[
        Literal["youtube", "creativeCommon"] | None, _spelled_like("youtube", "creativeCommon")
    ] = None
    embeddable: bool | None = None
    public_stats_viewable: bool | None = None
    made_for_kids: bool | None = None
    self_declared_made_for_kids: bool | None = None
    default_audio_language: str | None = None
    contains_synthetic_media: bool | None = None
    recording_date: _Moment | None = None
    playlist_ids: _Playlists = []
    playlist_titles: _Playlists = []
    localizations: dict[str, Localization] = {}


_KEYS = {_folded(name): to_camel(name) for name in _MetaJson.model_fields} | {
    "defaultlanguage": "language",
}


def read_metadata(
    path: Path | None, *, video: Path, now: datetime, zone: ZoneInfo, limits: Limits
) -> Metadata:
    meta = _read(path, now.astimezone(zone)) if path else _MetaJson()
    # A file name need not be valid Unicode, and may hold anything but a slash.
    name = _CONTROLS.sub(" ", video.stem.encode(errors="replace").decode())
    title = " ".join((meta.title or name).split())
    if not meta.title and (problems := limits.violations(title, "", ())):
        raise InputError(
            f"{video}: its name gives the title, and {'; '.join(problems)}. "
            "Rename it, or give a title in a metadata file."
        )
    tags = tuple(filter(None, meta.tags))
    if problems := limits.violations(title, meta.description, tags) + _other_problems(meta, limits):
        raise InputError(f"{path}: {'; '.join(problems)}. Correct the file.")

    privacy, publish_at, missed = meta.privacy_status, meta.publish_at, None
    if publish_at:
        try:
            publish_at = publish_at.replace(tzinfo=publish_at.tzinfo or zone).astimezone(UTC)
        except OverflowError:
            raise InputError(f"{path}: publishAt is out of range. Correct the file.") from None
        if publish_at <= now:
            missed, publish_at = publish_at if privacy == "private" else None, None
        elif privacy == "private":
            privacy = "public"  # The format's way to say "private until then".
    declared = meta.self_declared_made_for_kids
    return Metadata(
        title=title,
        description=meta.description,
        tags=tags,
        category_id=str(meta.category_id) if meta.category_id else None,
        privacy=privacy,
        publish_at=publish_at,
        missed_release=missed,
        language=meta.language or meta.default_audio_language,
        license=meta.license,
        embeddable=meta.embeddable,
        public_stats_viewable=meta.public_stats_viewable,
        made_for_kids=meta.made_for_kids if declared is None else declared,
        synthetic_media=meta.contains_synthetic_media,
        recording_date=meta.recording_date.date() if meta.recording_date else None,
        playlist_ids=tuple(filter(None, meta.playlist_ids)),
        playlist_titles=tuple(filter(None, meta.playlist_titles)),
        localizations=meta.localizations,
    )


def _read(path: Path, now: datetime) -> _MetaJson:
    text = read_text(path, limit=MEGABYTE)
    try:
        content = json.loads(text, object_pairs_hook=_object, strict=False)
        if not isinstance(content, dict):
            raise ValueError('it must hold one object, such as {"title": "My video"}')
        content = _flattened(content)
        _refuse_misplaced_restrictions(content, now)
        return _MetaJson.model_validate(content)
    except json.JSONDecodeError as error:
        problem = f"not JSON at line {error.lineno}, column {error.colno} ({error.msg})"
    except RecursionError:
        problem = f"nested deeper than the limit of {MAX_DEPTH} levels"
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        problem = f"{field}: {first['msg'].removeprefix('Value error, ')}"
    except ValueError as error:
        problem = str(error)
    raise InputError(f"{path}: {problem}. Correct the file.")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Known keys get their proper spelling, and empty values count as absent."""
    content: dict[str, Any] = {}
    for written, value in pairs:
        key = _KEYS.get(_folded(written), written)
        if value is None or (isinstance(value, str) and not value.strip()):
            continue
        if key in _KEYS.values() and content.get(key, value) != value:
            raise ValueError(f"{key} is given twice, with different values")
        content[key] = value
    return content


def _flattened(content: dict[str, Any]) -> dict[str, Any]:
    """YouTube's own shape has the same keys, one level down."""
    pairs: list[tuple[str, Any]] = []
    for key, value in content.items():
        is_part = _folded(key) in _YOUTUBE_PARTS and isinstance(value, dict)
        pairs += value.items() if is_part else [(key, value)]
    return _object(pairs)


def _refuse_misplaced_restrictions(content: dict[str, Any], now: datetime) -> None:
    """Unknown keys are ignored, but not where that could publish what was meant to be hidden."""
    for keys, value in _leaves(content, ()):
        if keys[0] in _KEYS.values():
            continue
        said = _folded(keys[-1] if value is True else str(value))
        if keys[-1] == "publishAt" or _is_to_come(value, now):
            proper = "publishAt"
        elif keys[-1] == "privacyStatus" or said in ("private", "unlisted"):
            proper = "privacyStatus"
        else:
            continue
        if proper not in content:
            raise ValueError(f"{'.'.join(keys)} would be ignored; use {proper}, at the top level")


def _is_to_come(value: object, now: datetime) -> bool:
    """A time in the future, under any name, may be meant as an embargo."""
    try:
        moment = _moment(value)
    except ValueError:
        return False
    # ISO 8601 also has forms that look like IDs. A time with no offset may be a stamp in UTC.
    readings = (moment.replace(tzinfo=moment.tzinfo or zone) for zone in (now.tzinfo, UTC))
    return str(moment.date()) in str(value) and min(readings) > now


def _leaves(value: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    if len(keys) > MAX_DEPTH:
        raise RecursionError
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, (*keys, str(key)))
    else:
        yield keys, value


def _other_problems(meta: _MetaJson, limits: Limits) -> list[str]:
    texts = {"title": meta.title, "description": meta.description, "tags": "".join(meta.tags)}
    problems = [
        f"{field} contains a control character"
        for field, text in texts.items()
        if re.search(r"[\x00-\x08\x0e-\x1f\x7f]", text)
    ]
    for code, text in meta.localizations.items():
        found = limits.violations(text.title or "-", text.description, ())
        problems += [f"localizations.{code}.{problem}" for problem in found]
    return problems
