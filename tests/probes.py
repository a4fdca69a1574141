"""Starting FFmpeg costs more than most tests' own work, so it examines the same bytes only once."""

import os
from pathlib import Path

from onetake.media import fingerprint, probe, process
from onetake.media.files import MEGABYTE
from onetake.media.store import sha256_of
from onetake.publishing.inbox import integrity
from onetake.publishing.platforms import video

_outputs = {}


def reuse_probes(monkeypatch):
    for module in (probe, fingerprint, integrity, video):
        monkeypatch.setattr(module, "run", _run)


def _run(arguments, **options):
    source = arguments[arguments.index("-i") + 1]
    path = Path(source.removeprefix("file:"))
    writes = arguments[-1].startswith("file:")
    if writes or not path.is_file() or path.stat().st_size > 10 * MEGABYTE:
        return process.run(arguments, **options)
    rest = (each for each in arguments if each != source)
    key = (*rest, sha256_of(path), path.suffix, os.environ["PATH"])
    if key not in _outputs:
        _outputs[key] = process.run(arguments, **options)
    return _outputs[key]
