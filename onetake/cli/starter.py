"""Writes the example channel."""

from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from onetake.model.errors import InputError

PIPELINE = "market-scorecard"
LAST_DAY_OF_RATES = "2026-11-23"


def write_example(config: Path) -> list[Path]:
    """Returns the files written. One that exists is left as it is."""
    folder, written = config.parent, []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for example in sorted(files("onetake.cli").joinpath("example").iterdir(), key=str):
            target = config if example.name == "onetake.toml" else folder / example.name
            with suppress(FileExistsError), target.open("xb") as file:
                file.write(example.read_bytes())
                written.append(target)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror}).") from None
    return written
