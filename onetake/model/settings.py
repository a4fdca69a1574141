"""Building blocks for the sections of onetake.toml."""

import os
import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationInfo,
)


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        hide_input_in_errors=True,
        validate_default=True,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
    )


def _beside_the_file(path: object, info: ValidationInfo) -> Path:
    # An empty one would mean the whole channel's folder.
    if not isinstance(path, str | Path) or not str(path).strip() or "\0" in str(path):
        raise ValueError("give a path in quotes, or leave this key out")
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    # Unlike Path's, this leaves a name such as `~old` as it is.
    return folder / os.path.expanduser(path)  # noqa: PTH111


_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_LONGEST_DAYS = 36_500
"""Durations are added to dates, and become Temporal's timers. Both have a range."""


def _duration(value: object) -> object:
    if isinstance(value, timedelta):
        return value
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd])", str(value).strip().lower())
    if not match:
        raise ValueError('give a number and a unit, such as "30s", "5m", "48h" or "7d"')
    if (seconds := float(match[1]) * _SECONDS[match[2]]) > _LONGEST_DAYS * _SECONDS["d"]:
        raise ValueError(f'give at most "{_LONGEST_DAYS}d", which is 100 years')
    return timedelta(seconds=seconds)


def _at_most_a_day(duration: timedelta) -> timedelta:
    if duration > timedelta(days=1):
        raise ValueError('give at most "1d"')
    return duration


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("give an address that starts with https:// or http://")
    return url


def _secret_web_address(url: SecretStr) -> SecretStr:
    return SecretStr(_web_address(url.get_secret_value().strip()))


LocalPath = Annotated[Path, BeforeValidator(_beside_the_file)]
Duration = Annotated[timedelta, BeforeValidator(_duration)]
PositiveDuration = Annotated[Duration, Field(gt=timedelta(0))]
ShortDuration = Annotated[PositiveDuration, AfterValidator(_at_most_a_day)]
"""For one that goes to a socket, or is multiplied in a back-off."""
BaseUrl = Annotated[str, AfterValidator(lambda url: _web_address(url).rstrip("/"))]
SecretUrl = Annotated[SecretStr, AfterValidator(_secret_web_address)]
Destinations = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names),
    Field(min_length=1),
]
