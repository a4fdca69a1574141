"""Options that several commands take, and opening what they name."""

import datetime as dt
import logging
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onetake.model.errors import InputError

if TYPE_CHECKING:
    from onetake.config.channel import Channel
    from onetake.config.live import LiveConfig
    from onetake.config.root import Config
    from onetake.model.names import Slot

DEFAULT_CONFIG = Path("onetake.toml")

ConfigFile = Annotated[
    Path,
    typer.Option("--config", envvar="ONETAKE_CONFIG", metavar="FILE", help="The configuration."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value, and nothing else.")]
NoWait = Annotated[bool, typer.Option("--no-wait", help="Return once the run is accepted.")]
Day = Annotated[
    str | None, typer.Option("--date", metavar="YYYY-MM-DD", help="The day. Default: today.")
]
Pipeline = Annotated[str, typer.Argument(metavar="PIPELINE", help="Its name in the configuration.")]
RunId = Annotated[str, typer.Argument(metavar="ID", help="A run, as `onetake status` lists it.")]
Destination = Annotated[str, typer.Argument(metavar="DEST", help="A destination's name.")]


def open_config(path: Path, *, verbose: bool = False) -> "Config":
    return open_live_config(path, verbose=verbose).latest.config


def open_live_config(path: Path, *, verbose: bool) -> "LiveConfig":
    from onetake.config.live import LiveConfig
    from onetake.model.redaction import RedactingFormatter

    live = LiveConfig.load(path)
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(live.redact))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("onetake").setLevel(logging.INFO if verbose else logging.WARNING)
    # The SDK would add a traceback for each failed activity. Our interceptor logs them.
    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)
    return live


def open_channel(path: Path, *, verbose: bool = False) -> "Channel":
    live = open_live_config(path, verbose=verbose)
    from onetake.config.channel import Channel

    return Channel(live)


def prepare_output(out: Path) -> None:
    """Makes the folder, and refuses now what would fail after the work has been paid for."""
    if out.is_dir():
        raise InputError(f"--out: {out} is a folder. Give the name of a file.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.parent).close()
    except OSError as error:
        raise InputError(f"--out: {out.parent} cannot be written ({error.strerror}).") from None


def choose_slot(config: "Config", pipeline: str, day: str | None) -> "Slot":
    from onetake.model.names import Slot

    config.pipeline(pipeline)
    try:
        # An empty date, as from an unset shell variable, does not mean today.
        date = config.today() if day is None else dt.date.fromisoformat(day)
    except ValueError:
        raise InputError(f'--date: "{day}" is not a date. Write it as YYYY-MM-DD.') from None
    return Slot(pipeline=pipeline, date=date)
