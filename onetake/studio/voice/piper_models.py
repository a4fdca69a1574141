"""Finds Piper voices, and loads each one once.

A voice is compiled on its first use: given an output for phoneme lengths, and optimised. Later
processes load that copy, and import neither onnx nor the Hugging Face client.
"""

import functools
import hashlib
import json
import logging
import platform
import re
import tempfile
import threading
from pathlib import Path

import onnxruntime
import piper
import platformdirs

from onetake.media.files import MEGABYTE, read_bytes
from onetake.model.errors import InputError, TransientError
from onetake.studio.voice.settings import DEFAULT_VOICE
from onetake.studio.voice.spoken import language_family

_REPOSITORY = "rhasspy/piper-voices"
_CATALOGUE = f"https://huggingface.co/{_REPOSITORY}"
_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_ESPEAK_LANGUAGES = {"cmn": "zh", "nb": "no"}

_loading = threading.Lock()


def require_language(name: str, language: str) -> None:
    """Needs neither the model nor the network."""
    if _is_file(name):
        spoken = language_family(_settings(_settings_file(Path(name))).espeak_voice)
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
    if not (compiled.exists() and _settings_file(compiled).exists()):
        _compile(Path(name) if _is_file(name) else _download(name), compiled)
    options = _options(onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL)
    session = onnxruntime.InferenceSession(compiled, options, ["CPUExecutionProvider"])
    return piper.PiperVoice(session, _settings(_settings_file(compiled)), download_dir=_cache())


def _options(level: onnxruntime.GraphOptimizationLevel) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    # Running sentences in parallel uses the cores better than threads within one.
    options.intra_op_num_threads = 1
    # An arena would hold the longest sentence's memory for the life of a worker.
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    return options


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
    try:
        compiled.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=compiled.parent) as scratch:
            draft = Path(scratch, compiled.name)
            # Any higher level ties the file to this model of processor.
            options = _options(onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED)
            options.optimized_model_filepath = str(draft)
            onnxruntime.InferenceSession(
                graph.SerializeToString(), options, ["CPUExecutionProvider"]
            )
            _settings_file(draft).write_bytes(_settings_file(model).read_bytes())
            _settings_file(draft).replace(_settings_file(compiled))
            draft.replace(compiled)
    except OSError as error:
        raise InputError(
            f"{compiled.parent}: cannot be written ({error.strerror}). "
            "Set XDG_CACHE_HOME to a folder that can."
        ) from None


def _download(name: str) -> Path:
    import httpx2
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    locale, family, speaker, quality = _parts(name).groups()
    model = f"{family}/{locale}/{speaker}/{quality}/{name}.onnx"
    files = (f"{model}.json", model)
    found = [try_to_load_from_cache(_REPOSITORY, file) for file in files]
    try:
        if not all(isinstance(path, str) for path in found):
            found = [hf_hub_download(_REPOSITORY, file) for file in files]
    except errors.RemoteEntryNotFoundError:
        raise InputError(f"There is no voice {name}. Choose one from {_CATALOGUE}.") from None
    except (OSError, httpx2.HTTPError) as error:
        raise TransientError(
            f"The voice {name} could not be downloaded from Hugging Face ({type(error).__name__}). "
            "Check the name and the connection, or set `voice` to a local .onnx file."
        ) from None
    return Path(str(found[1]))


def _parts(name: str) -> re.Match[str]:
    if match := _NAME.fullmatch(name):
        return match
    raise InputError(
        f'"{name}" is not a Piper voice. Give an .onnx file, or a name such as {DEFAULT_VOICE} '
        f"from {_CATALOGUE}."
    )


def _is_file(name: str) -> bool:
    return name.lower().endswith(".onnx")


def _settings_file(model: Path) -> Path:
    return model.with_name(model.name + ".json")


def _settings(file: Path) -> piper.PiperConfig:
    try:
        return piper.PiperConfig.from_dict(json.loads(read_bytes(file, limit=MEGABYTE)))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{file}: not a Piper voice's settings. Download it again.") from None


def _cache() -> Path:
    return platformdirs.user_cache_path("onetake") / "voices"


def _compiled_file(name: str) -> Path:
    identity: list[object] = [name, onnxruntime.__version__, platform.machine()]
    if _is_file(name):
        try:
            for status in (Path(name).stat(), _settings_file(Path(name)).stat()):
                identity += status.st_size, status.st_mtime_ns
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}. Check `voice`.") from None
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    return _cache() / f"{Path(name).stem}-{digest}.onnx"
