"""Finds Piper voices and loads each one once."""

import functools
import re
import threading
from pathlib import Path

import piper

from onetake.model.errors import InputError

_loading = threading.Lock()


def load(name: str) -> piper.PiperVoice:
    with _loading:
        return _load(name)


@functools.cache
def _load(name: str) -> piper.PiperVoice:
    from huggingface_hub import hf_hub_download

    if not (match := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", name)):
        raise InputError(f"{name} is not a Piper voice.")
    file = "/".join((match[2], match[1], match[3], match[4], name + ".onnx"))
    hf_hub_download("rhasspy/piper-voices", file + ".json")
    path = Path(hf_hub_download("rhasspy/piper-voices", file))
    return piper.PiperVoice.load(path, include_alignments=True)
