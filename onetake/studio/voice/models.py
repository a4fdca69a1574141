"""Downloading speech models, and keeping a compiled copy of each.

A model is compiled on its first use: given an output for phoneme lengths, and optimised. Later
processes load that copy, and import neither onnx nor the Hugging Face client.
"""

import hashlib
import logging
import platform
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import onnxruntime
import platformdirs

from onetake.model.errors import InputError, TransientError

if TYPE_CHECKING:
    import onnx


def cache_folder() -> Path:
    return platformdirs.user_cache_path("onetake") / "voices"


def compiled_file(name: str, *version: object) -> Path:
    identity = [name, onnxruntime.__version__, platform.machine(), *version]
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    return cache_folder() / f"{Path(name).stem}-{digest}.onnx"


def settings_file(model: Path) -> Path:
    return model.with_name(model.name + ".json")


def is_compiled(compiled: Path) -> bool:
    return compiled.exists() and settings_file(compiled).exists()


def compile_model(graph: "onnx.ModelProto", settings: Path, compiled: Path) -> None:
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
            settings_file(draft).write_bytes(settings.read_bytes())
            settings_file(draft).replace(settings_file(compiled))
            draft.replace(compiled)
    except OSError as error:
        raise InputError(
            f"{compiled.parent}: cannot be written ({error.strerror}). "
            "Set XDG_CACHE_HOME to a folder that can."
        ) from None


def open_session(
    compiled: Path, *, threads: int = 1, keep_memory: bool = False
) -> onnxruntime.InferenceSession:
    """`keep_memory` is faster, but holds what the largest input needed until the process ends."""
    options = _options(onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL)
    options.enable_cpu_mem_arena = keep_memory
    options.intra_op_num_threads = threads
    # A thread that spins while it waits would take a core from the encoder.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(compiled, options, ["CPUExecutionProvider"])


def download(repository: str, file: str, *, voice: str) -> Path:
    """From Hugging Face's cache on this machine, or else from the hub."""
    import httpx2
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if isinstance(cached := try_to_load_from_cache(repository, file), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, file))
    except errors.RemoteEntryNotFoundError:
        raise InputError(
            f"There is no voice {voice}. Choose one from {catalogue(repository)}."
        ) from None
    except (OSError, httpx2.HTTPError) as error:
        raise TransientError(
            f"The voice {voice} could not be downloaded from Hugging Face "
            f"({type(error).__name__}). Check the name and the connection, or name a local file."
        ) from None


def catalogue(repository: str) -> str:
    return f"https://huggingface.co/{repository}"


def _options(level: onnxruntime.GraphOptimizationLevel) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    # A memory plan suits only inputs of one length.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return options
