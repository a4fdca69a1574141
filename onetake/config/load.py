"""Reads onetake.toml, with the environment and `.env` over it."""

import difflib
import os
import tomllib
from io import StringIO
from pathlib import Path
from typing import Any

from dotenv import dotenv_values
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from onetake.config.base import Section
from onetake.config.root import Config
from onetake.files import MEGABYTE, read_text
from onetake.model.errors import InputError

_CUSTOMARY_KEYS = {
    "claude": "anthropic_api_key",
    "pexels": "pexels_api_key",
    "elevenlabs": "elevenlabs_api_key",
}


class _Overridable(Config, BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ONETAKE_", env_nested_delimiter="__")


def load_config(path: Path) -> Config:
    if not path.exists():
        raise InputError(f"{path}: no such file. Run `onetake init`, or pass --config FILE.")
    folder = path.absolute().parent
    try:
        document = tomllib.loads(read_text(path, limit=MEGABYTE))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}.") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply.") from None

    variables = _variables(folder / ".env")
    source = EnvSettingsSource(_Overridable)
    source.env_vars = variables
    try:
        _merge(document, source())
    except SettingsError as error:
        raise InputError(f"An ONETAKE_ variable is wrong: {error}.") from None
    for section, variable in _CUSTOMARY_KEYS.items():
        if variable in variables and isinstance(table := document.setdefault(section, {}), dict):
            table.setdefault("api_key", variables[variable])

    try:
        return Config.model_validate(document, context={"folder": folder})
    except ValidationError as error:
        problems = dict.fromkeys(_explain(each, document) for each in error.errors())
        raise InputError("\n".join(f"{path}: {problem}" for problem in problems)) from None


def _variables(dotenv: Path) -> dict[str, str]:
    text = read_text(dotenv, limit=MEGABYTE) if dotenv.is_file() else ""
    # No interpolation: a `$` in a password is part of it.
    saved = dotenv_values(stream=StringIO(text), interpolate=False)
    return {name.lower(): value for name, value in (*saved.items(), *os.environ.items()) if value}


def _merge(document: dict[str, Any], overrides: dict[str, Any]) -> None:
    # A variable's name has no hyphens and no case, so MY_CHANNEL means `my-channel`.
    spelling = {key.lower().replace("-", "_"): key for key in document}
    for name, value in overrides.items():
        key = spelling.get(name.replace("-", "_"), name)
        if isinstance(value, dict) and isinstance(document.get(key), dict):
            _merge(document[key], value)
        else:
            document[key] = value


def _explain(error: ErrorDetails, document: dict[str, Any]) -> str:
    place = _place(error["loc"], document)
    context = error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            key = str(error["loc"][-1])
            close = difflib.get_close_matches(key.lower(), _keys(Section), n=1, cutoff=0.7)
            if close == [key]:
                return f"{place}: this key belongs in another section."
            return f"{place}: unknown key. " + (
                f"Did you mean {close[0]}?" if close else "Remove it."
            )
        case "missing":
            return f"{place}: missing. Add it."
        case "union_tag_not_found":
            return f"{place}.kind: missing. Add it."
        case "union_tag_invalid":
            return f"{place}.kind: must be one of {context['expected_tags']}."
        case "zoneinfo_str":
            return f'{place}: unknown time zone. Use a name such as "America/New_York".'
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{place}: {message}." if place else f"{message}."


def _place(location: tuple[int | str, ...], document: dict[str, Any]) -> str:
    """The dotted key, without the union tags that pydantic puts between its parts."""
    parts, table = [], document
    for part in map(str, location):
        if part != "[key]" and (part in table or part != table.get("kind")):
            parts.append(part)
            table = inner if isinstance(inner := table.get(part), dict) else {}
    return ".".join(parts)


def _keys(model: type[BaseModel]) -> set[str]:
    return set(model.model_fields).union(*map(_keys, model.__subclasses__()))
