"""Reads onetake.toml, with the environment and `.env` over it."""

import difflib
import os
import tomllib
from collections.abc import Iterable, Iterator
from io import StringIO
from pathlib import Path
from typing import Any

from dotenv.parser import parse_stream
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from onetake.config.pipeline import PipelineSection
from onetake.config.root import Config, WrongRoute
from onetake.media.files import MEGABYTE, read_text
from onetake.model.errors import InputError
from onetake.model.settings import Section

_CUSTOMARY_KEYS = {
    "claude": "anthropic_api_key",
    "pexels": "pexels_api_key",
    "pixabay": "pixabay_api_key",
    "elevenlabs": "elevenlabs_api_key",
}
_SOURCE_KEYS = {"coins": "coingecko_api_key", "stocks": "twelve_data_api_key"}
_SPELLING = "Join the keys with two underscores, as in ONETAKE_DESTINATIONS__X__CLIENT_ID."
_TOO_LONG = "a number has too many digits. Use at most 18, or put it in quotes if it is text."


class _Overridable(Config, BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ONETAKE_", env_nested_delimiter="__")

    defaults: PipelineSection | None = None


def dotenv_beside(path: Path) -> Path:
    return path.absolute().with_name(".env")


def load_config(path: Path) -> Config:
    if not path.exists():
        raise InputError(f"{path}: no such file. Run `onetake init`, or pass --config FILE.")
    folder = path.absolute().parent
    try:
        document = tomllib.loads(read_text(path, limit=MEGABYTE))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}.") from None
    except ValueError:
        # Python refuses to read a number of thousands of digits.
        raise InputError(f"{path}: {_TOO_LONG}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply.") from None

    dotenv = dotenv_beside(path)
    saved = _saved_variables(dotenv)
    exported = {name.lower(): value for name, value in os.environ.items() if value}
    variables = saved | exported
    origins: dict[str, str] = {}
    for name in sorted(each for each in variables if each.startswith("onetake_")):
        origin = name.upper() if name in exported else f"{dotenv}: {name.upper()}"
        setting = _setting(name, variables[name], origin)
        # Ignore names such as ONETAKE_PORT, which Kubernetes exports for a service.
        if not setting and name != "onetake_config" and ("__" in name or name not in exported):
            raise InputError(f"{origin}: unknown variable. {_SPELLING}")
        origins |= dict.fromkeys(_merge(document, setting), origin)
    for section, variable in _CUSTOMARY_KEYS.items():
        if variable in variables and isinstance(table := document.setdefault(section, {}), dict):
            table.setdefault("api_key", variables[variable])
    for source in _sources(document):
        if (variable := _SOURCE_KEYS.get(str(source.get("kind")), "")) in variables:
            source.setdefault("api_key", variables[variable])

    def refuse(problems: Iterable[tuple[str, str]]) -> None:
        """Each problem is a place, and what to say of it."""
        lines = []
        for place, text in problems:
            set_by = (origins[key] for key in reversed(origins) if f"{place}.".startswith(key))
            lines.append(f"{next(set_by, path)}: {text}")
        if lines:
            raise InputError("\n".join(dict.fromkeys(lines)))

    refuse(_long_numbers(document))
    refuse(_problems_in_defaults(document, folder))
    try:
        config = Config.model_validate(_with_defaults(document), context={"folder": folder})
    except ValidationError as error:
        refuse(_problem(each, document) for each in error.errors())
        raise
    # A variable's value is text until it has been validated.
    refuse(_long_numbers(config))
    return config


def _with_defaults(document: dict[str, Any]) -> dict[str, Any]:
    def merge(own: object) -> object:
        if not isinstance(own, dict):
            return own
        brands = defaults.get("brand"), own.get("brand")
        # The keys of a source or a voice belong together, so those tables are replaced whole.
        if isinstance(brands[0], dict) and isinstance(brands[1], dict):
            return defaults | own | {"brand": brands[0] | brands[1]}
        return defaults | own

    merged = dict(document)
    defaults: dict[str, Any] = merged.pop("defaults", {})
    if isinstance(pipelines := merged.get("pipelines"), dict):
        merged["pipelines"] = {name: merge(own) for name, own in pipelines.items()}
    return merged


def _problems_in_defaults(document: dict[str, Any], folder: Path) -> Iterator[tuple[str, str]]:
    """Found before the pipelines inherit them, so that each is told once, in its own place."""
    defaults = document.get("defaults", {})
    try:
        PipelineSection.model_validate(defaults, context={"folder": folder})
    except ValidationError as error:
        for each in error.errors():
            if each["type"] != "missing" or len(each["loc"]) > 1:
                each["loc"] = ("defaults", *each["loc"])
                yield _problem(each, document)


def _long_numbers(value: object) -> Iterator[tuple[str, str]]:
    pending = [("", value)]
    while pending:
        place, value = pending.pop()
        if isinstance(value, int) and abs(value) >= 10**18:
            yield place, f"{place}: {_TOO_LONG}"
        elif isinstance(value, dict | BaseModel):
            pending += ((f"{place}.{key}".lstrip("."), each) for key, each in dict(value).items())
        elif isinstance(value, list | tuple):
            pending += ((place, each) for each in value)


def _problem(error: ErrorDetails, document: dict[str, Any]) -> tuple[str, str]:
    location = error["loc"]
    if isinstance(cause := error.get("ctx", {}).get("error"), WrongRoute):
        table, name = cause.table, cause.name
        is_own = table != "pipelines" or "publish" in document[table][name]
        location = (table, name, "publish") if is_own else ("defaults", "publish")
    place = _place(location, document)
    return place, _explain(error, place)


def _sources(document: dict[str, Any]) -> list[dict[str, Any]]:
    """The `source` tables, before anything about the document is checked."""
    pipelines = document.get("pipelines")
    tables = [
        document.get("defaults"),
        *(pipelines.values() if isinstance(pipelines, dict) else ()),
    ]
    sources = (table.get("source") for table in tables if isinstance(table, dict))
    return [source for source in sources if isinstance(source, dict)]


def _saved_variables(dotenv: Path) -> dict[str, str]:
    """With no interpolation: a `$` in a password is part of it."""
    text = read_text(dotenv, limit=MEGABYTE) if dotenv.is_file() else ""
    saved = {}
    for statement in parse_stream(StringIO(text)):
        if statement.error:
            # The parser counts from the empty lines before a statement.
            source, line = statement.original
            line += source[: -len(source.lstrip())].count("\n")
            raise InputError(f"{dotenv}, line {line}: write NAME=value, and close any quotes.")
        if statement.key and statement.value:
            saved[statement.key.lower()] = statement.value
    return saved


def _setting(name: str, value: str, origin: str) -> dict[str, Any]:
    source = EnvSettingsSource(_Overridable)
    source.env_vars = {name: value}
    try:
        return source()
    except SettingsError:
        raise InputError(f"{origin}: give a list or a table as JSON, as in '[\"out\"]'.") from None


def _merge(document: dict[str, Any], overrides: dict[str, Any]) -> list[str]:
    """Returns the places that it set, each with a dot after it."""
    # A variable's name has no hyphens and no case, so MY_CHANNEL means `my-channel`.
    spelling = {key.lower().replace("-", "_"): key for key in document}
    places = []
    for name, value in overrides.items():
        key = spelling.get(name.replace("-", "_"), name)
        if isinstance(value, dict) and isinstance(document.get(key), dict):
            places += [f"{key}.{place}" for place in _merge(document[key], value)]
        else:
            document[key] = value
            places.append(f"{key}.")
    return places


def _explain(error: ErrorDetails, place: str) -> str:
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
        case "model_type" | "model_attributes_type" | "dict_type":
            return f"{place}: must be a table, as in [{place}] with its keys below."
        case "too_short":
            return f"{place}: empty. Add at least {context['min_length']}."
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
