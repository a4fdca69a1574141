"""Finds Piper voices, and keeps the last few loaded."""

import functools
import json
import re
import threading
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import onnxruntime
import piper

from onetake.media.files import MEGABYTE, read_bytes
from onetake.model.errors import InputError
from onetake.studio.voice import models
from onetake.studio.voice.settings import DEFAULT_VOICE
from onetake.studio.voice.spoken import language_family

if TYPE_CHECKING:
    import onnx

_REPOSITORY = "rhasspy/piper-voices"
_CATALOGUE = models.catalogue(_REPOSITORY)
_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_ESPEAK_LANGUAGES = {"cmn": "zh", "nb": "no"}
_VOICES_KEPT = 4
"""Each takes about 100 MB, and a file that is replaced counts as another voice."""

_loading = threading.Lock()


class Model(NamedTuple):
    """A voice, cut in two where its data grows large."""

    front: piper.PiperVoice
    """Turns a sentence into features: a column of numbers for every 32 samples or so."""
    vocoder: onnxruntime.InferenceSession
    """Turns features into sound. It looks only at nearby columns, so it can work in windows."""


def require_language(name: str, language: str) -> None:
    """Needs neither the model nor the network."""
    if _is_file(name):
        spoken = language_family(_settings(models.settings_file(Path(name))).espeak_voice)
        spoken = _ESPEAK_LANGUAGES.get(spoken, spoken)
    else:
        spoken = _parts(name)[2]
    wanted = language_family(language)
    if spoken != _ESPEAK_LANGUAGES.get(wanted, wanted):
        raise InputError(
            f'The voice {name} speaks "{spoken}", but the language is "{language}". '
            f"Set `voice` to one for that language, from {_CATALOGUE}."
        )


def load(name: str) -> Model:
    with _loading:
        return _load(name, _compiled_file(name, "front"), _compiled_file(name, "vocoder"))


@functools.lru_cache(_VOICES_KEPT)
def _load(name: str, front: Path, vocoder: Path) -> Model:
    if not (models.is_compiled(front) and models.is_compiled(vocoder)):
        file = Path(name) if _is_file(name) else _download(name)
        for half, compiled in zip(_halves(file), (front, vocoder), strict=True):
            models.compile_model(half, models.settings_file(file), compiled)
    settings = _settings(models.settings_file(front))
    return Model(
        piper.PiperVoice(models.open_session(front), settings, download_dir=models.cache_folder()),
        models.open_session(vocoder, keep_memory=True),
    )


def _halves(file: Path) -> "tuple[onnx.ModelProto, onnx.ModelProto]":
    """Cuts the model before the second of the steps that raise the sample rate."""
    import onnx
    from google.protobuf.message import DecodeError
    from piper.patch_voice_with_alignment import add_alignment_output

    try:
        model = onnx.load(file, format="protobuf", load_external_data=False)
        graph = model.graph
        if len(graph.output) != 2:
            add_alignment_output(model)
        _, features, *_ = (node.input[0] for node in graph.node if node.op_type == "ConvTranspose")
    except (OSError, DecodeError, ValueError):
        raise InputError(f"{file}: not a Piper voice, or cut short. Download it again.") from None
    graph.value_info.append(
        onnx.helper.make_tensor_value_info(features, onnx.TensorProto.FLOAT, None)
    )
    sound, lengths = (each.name for each in graph.output)
    extract = onnx.utils.Extractor(model).extract_model
    inputs = [each.name for each in graph.input]
    return extract(inputs, [features, lengths]), extract([features], [sound])


def _download(name: str) -> Path:
    locale, family, speaker, quality = _parts(name).groups()
    model = f"{family}/{locale}/{speaker}/{quality}/{name}.onnx"
    models.download(_REPOSITORY, f"{model}.json", voice=name)
    return models.download(_REPOSITORY, model, voice=name)


def _parts(name: str) -> re.Match[str]:
    if match := _NAME.fullmatch(name):
        return match
    raise InputError(
        f'"{name}" is not a Piper voice. Give an .onnx file, or a name such as {DEFAULT_VOICE} '
        f"from {_CATALOGUE}."
    )


def _is_file(name: str) -> bool:
    return name.lower().endswith(".onnx")


def _settings(file: Path) -> piper.PiperConfig:
    try:
        return piper.PiperConfig.from_dict(json.loads(read_bytes(file, limit=MEGABYTE)))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{file}: not a Piper voice's settings. Download it again.") from None


def _compiled_file(name: str, half: str) -> Path:
    version: list[int] = []
    if _is_file(name):
        try:
            for status in (Path(name).stat(), models.settings_file(Path(name)).stat()):
                version += status.st_size, status.st_mtime_ns
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}. Check `voice`.") from None
    return models.compiled_file(name, half, *version)
