"""`kind = "python"`: the owner's own function of the day."""

import importlib
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from datetime import date
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, ValidationError

from onetake.media.files import MEGABYTE, read_bytes
from onetake.model.errors import InputError, NothingToSay, OnetakeError, TransientError
from onetake.model.facts import Facts
from onetake.model.settings import LocalPath, Section
from onetake.sources.options import Occasion, Shape, SourceBase, Telling
from onetake.sources.promo import checked_media
from onetake.sources.prose import fingerprint
from onetake.sources.returned import Material, Prices, Records

if TYPE_CHECKING:
    from onetake.model.table import Table

_LOADING = threading.Lock()
# These describe the code. The text of any other error may quote a key or a secret address.
_SAFE_TO_QUOTE = (SyntaxError, ImportError, NameError, AttributeError, TypeError)


def _file_or_module(function: object) -> object:
    if not isinstance(function, str):
        return function
    place, _, name = function.strip().rpartition(":")
    if name.isidentifier() and place.endswith(".py"):
        return {"file": Path(place), "name": name}
    if name.isidentifier() and all(map(str.isidentifier, place.split("."))):
        return {"module": place, "name": name}
    raise ValueError('give "file.py:function" or "package.module:function"')


class Function(Section):
    name: str
    file: LocalPath | None = None
    module: str = ""


class PythonSource(SourceBase, Telling):
    kind: Literal["python"]
    function: Annotated[Function, BeforeValidator(_file_or_module)]

    def gather(self, occasion: Occasion) -> "Table | Facts":
        from onetake.sources.reader.grid import Grid
        from onetake.sources.reader.read import read_table

        origin = f"{self.function.file or self.function.module}:{self.function.name}"
        found = _call(self.function, occasion.day, origin)
        if isinstance(found, Records):
            return read_table(Grid.of_records(origin, found.rows), found, self, occasion)
        if isinstance(found, Prices):
            rows = ((day, *price) for day, row in found.rows.items() for price in row.items())
            shape = Shape(by="symbol", value=("price",), base=found.base, credit=found.credit)
            return read_table(Grid.of_prices(origin, rows), shape, self, occasion, market=True)
        facts = _first_unused(found, self.function, origin, occasion)
        # `series` may be for the days on which the function returns Prices.
        if unused := sorted(self.model_fields_set & Telling.model_fields.keys() - {"series"}):
            raise InputError(
                f"{origin} returned Material, but `{unused[0]}` is for tables. Remove it."
            )
        return facts


def _first_unused(found: object, function: Function, origin: str, occasion: Occasion) -> Facts:
    day, history = occasion.day, occasion.history
    candidates = [] if found is None else found if isinstance(found, list | tuple) else [found]
    spent = {*history.used, *history.rejected}
    for material in candidates:
        if not isinstance(material, Material):
            raise InputError(
                f"{origin} returned a {type(material).__name__}. Return Material, a list of "
                "Material, Records, Prices or None; the classes are in onetake.sources."
            )
        key = f"custom:{material.key or fingerprint(material.headline + material.text)}"
        if key not in spent:
            folder = function.file.parent if function.file else Path.cwd()
            media = checked_media(folder / path for path in material.media)
            fields = material.model_dump(exclude={"key", "media"})
            return Facts(kind="custom", key=key, date=day, media=media, **fields)
    raise NothingToSay(f"{origin} has nothing new for {day}.")


def _call(function: Function, day: date, origin: str) -> object:
    try:
        found = _load(function, origin)(day)
        return list(found) if inspect.isgenerator(found) else found
    except OnetakeError:
        raise
    except (Exception, SystemExit) as error:
        failure = f"{origin}{_line_of(error, function)} raised {_describe(error)}."
        # The errors of sockets, urllib and requests are all OSErrors.
        if isinstance(error, OSError) and not isinstance(
            error, FileNotFoundError | PermissionError
        ):
            raise TransientError(failure) from None
        raise InputError(f"{failure} Correct the function.") from None


def _load(function: Function, origin: str) -> Callable[[date], Any]:
    module = _run_file(function.file) if function.file else importlib.import_module(function.module)
    found: Callable[[date], Any] | None = getattr(module, function.name, None)
    if not callable(found) or inspect.iscoroutinefunction(found):
        raise InputError(f"{origin}: no such plain function. Write `def {function.name}(day):`.")
    return found


def _run_file(path: Path) -> ModuleType:
    """Runs it anew each time, so that a correction needs no restart."""
    code = compile(read_bytes(path, limit=MEGABYTE), path, "exec")
    module = ModuleType(f"onetake_source_{fingerprint(str(path))}")
    module.__file__ = str(path)
    with _LOADING:
        # Dataclasses look their module up by name, and the file may import its neighbours.
        sys.modules[module.__name__] = module
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        exec(code, vars(module))
    return module


def _line_of(error: BaseException, function: Function) -> str:
    lines = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == str(function.file)
        or frame.f_globals.get("__name__") == function.module
    ]
    return f", line {lines[-1]}," if lines else ""


def _describe(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{name} ({error.title}.{'.'.join(map(str, first['loc']))}: {first['msg']})"
    return f"{name} ({error})" if isinstance(error, _SAFE_TO_QUOTE) else name
