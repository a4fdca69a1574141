"""Starting FFprobe costs more than most tests' own work, so it reads the same bytes only once."""

import os
from pathlib import Path

from onetake.media import probe, process
from onetake.media.files import MEGABYTE
from onetake.media.store import sha256_of
from onetake.publishing.platforms import video

_outputs = {}


def reuse_probes(monkeypatch):
    for module in (probe, video):
        monkeypatch.setattr(module, "run", _run)


def _run(arguments, **options):
    path = Path(arguments[-1].removeprefix("file:"))
    if arguments[0] != "ffprobe" or not path.is_file() or path.stat().st_size > 10 * MEGABYTE:
        return process.run(arguments, **options)
    key = (*arguments[:-1], sha256_of(path), path.suffix, os.environ["PATH"])
    if key not in _outputs:
        _outputs[key] = process.run(arguments, **options)
    return _outputs[key]
