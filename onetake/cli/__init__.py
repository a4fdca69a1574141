"""The command line. Commands import what they need when they run, so that --help is quick."""

import errno
import io
import sys

import typer

from onetake.cli import (
    channel,
    decisions,
    edit,
    runs,
    schedules,
    services,
    stats,
    storage,
    stories,
    studio,
)
from onetake.cli.terminal import Exit, complain
from onetake.model.errors import DiskFull, InputError, OnetakeError

app = typer.Typer(
    help="Turns data into a short video every day, and publishes it once.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (
    channel,
    runs,
    stories,
    studio,
    decisions,
    edit,
    services,
    schedules,
    stats,
    storage,
):
    app.add_typer(commands.app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A title that the terminal cannot show must not turn a published run into a crash.
        sys.stdout.reconfigure(errors="replace")
    try:
        app()
    except OnetakeError as error:
        complain(str(error))
        sys.exit(Exit.BAD_INPUT if isinstance(error, InputError) else Exit.UNPUBLISHED)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        complain(str(DiskFull()) if error.errno == errno.ENOSPC else cause)
        sys.exit(Exit.UNPUBLISHED)
