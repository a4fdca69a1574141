"""Finds Piper voices, and loads each one once."""

import functools
import json
import re
import threading
from pathlib import Path

import piper

from onetake.media.files import MEGABYTE, read_bytes
from onetake.model.errors import InputError
from onetake.studio.voice import models
from onetake.studio.voice.settings import DEFAULT_VOICE
from onetake.studio.voice.spoken import language_family

_REPOSITORY = "rhasspy/piper-voices"
_CATALOGUE = models.catalogue(_REPOSITORY)
_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_ESPEAK_LANGUAGES = {"cmn": "zh", "nb": "no"}

_loading = threading.Lock()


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


def load(name: str) -> piper.PiperVoice:
    with _loading:
        return _load(name, _compiled_file(name))


@functools.cache
def _load(name: str, compiled: Path) -> piper.PiperVoice:
    if not models.is_compiled(compiled):
        _compile(Path(name) if _is_file(name) else _download(name), compiled)
    settings = _settings(models.settings_file(compiled))
    return piper.PiperVoice(
        models.open_session(compiled), settings, download_dir=models.cache_folder()
    )


def _compile(model: Path, compiled: Path) -> None:
    import onnx
    from google.protobuf.message import DecodeError
    from piper.patch_voice_with_alignment import add_alignment_output

    try:
        graph = onnx.load(model, format="protobuf", load_external_data=False)
        if len(graph.graph.output) != 2:
            add_alignment_output(graph)
    except (OSError, DecodeError, ValueError):
        raise InputError(f"{model}: not a Piper voice, or cut short. Download it again.") from None
    models.compile_model(graph, models.settings_file(model), compiled)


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


def _compiled_file(name: str) -> Path:
    version: list[int] = []
    if _is_file(name):
        try:
            for status in (Path(name).stat(), models.settings_file(Path(name)).stat()):
                version += status.st_size, status.st_mtime_ns
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}. Check `voice`.") from None
    return models.compiled_file(name, *version)
