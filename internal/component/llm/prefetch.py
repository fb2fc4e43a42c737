"""Downloads a model to where the engine will look. Files that an earlier run finished are not fetched again.

Usage: prefetch.py MODEL [--revision REVISION] [--download-dir FOLDER], with the engine's variables.
"""

from __future__ import annotations

import argparse
import errno
import glob
import importlib
import os
import sys
import time
from pathlib import Path

ATTEMPTS = 5
PAUSE_SECONDS = 5
# Repositories often hold the weights several times over, for programs other than the engines.
OTHER_FORMATS = (".gguf", ".onnx", ".onnx_data", ".h5", ".msgpack", ".ot", ".tflite")
OTHER_FOLDERS = ("original/", "metal/", "onnx/", "openvino/", "coreml/")
PICKLES = (".bin", ".pt", ".pth")


def needed(files: list[str], quantization: str) -> list[str]:
    if quantization:
        return [name for name in files if not name.endswith(".gguf") or quantization.lower() in name.lower()]
    files = [name for name in files if not name.endswith(OTHER_FORMATS) and not name.startswith(OTHER_FOLDERS)]
    converted = {os.path.dirname(name) for name in files if name.endswith(".safetensors")}
    return [name for name in files if not (name.endswith(PICKLES) and os.path.dirname(name) in converted)]


def uses_modelscope() -> bool:
    switches = ("VLLM_USE_MODELSCOPE", "SGLANG_USE_MODELSCOPE")
    return any(os.environ.get(name, "").lower() in ("1", "true") for name in switches)


def download(model: str, revision: str | None, folder: str | None) -> object:
    if uses_modelscope():
        return importlib.import_module("modelscope").snapshot_download(model, revision=revision, cache_dir=folder)
    hub = importlib.import_module("huggingface_hub")
    repository, _, quantization = model.partition(":")
    files = [file.rfilename for file in hub.model_info(repository, revision=revision).siblings]
    patterns = [glob.escape(name) for name in needed(files, quantization)]
    snapshot = Path(hub.snapshot_download(repository, revision=revision, cache_dir=folder, allow_patterns=patterns))
    remove_leftovers(snapshot.parent.parent / "blobs")
    return snapshot


def remove_leftovers(blobs: Path) -> None:
    """The hub's client never removes the part of a file that it had when it was killed."""
    for part in blobs.glob("*.incomplete"):
        if (blobs / part.name.partition(".")[0]).exists():
            part.unlink(missing_ok=True)


def is_final(error: Exception) -> bool:
    """A wrong name, a refused token or a full disk does not pass with time."""
    status = getattr(getattr(error, "response", None), "status_code", None)
    from_disk = isinstance(error, OSError) and (error.filename is not None or error.errno == errno.ENOSPC)
    return status in (401, 403, 404) or from_disk or isinstance(error, ValueError)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("model")
    parser.add_argument("--revision")
    parser.add_argument("--download-dir")
    args = parser.parse_args()
    # Engines may be kept offline just because this job is not.
    os.environ.update(HF_HUB_OFFLINE="0", TRANSFORMERS_OFFLINE="0")
    for attempt in range(1, ATTEMPTS + 1):
        try:
            print(f"{args.model} is in {download(args.model, args.revision, args.download_dir)}")
            return
        except ImportError as error:
            sys.exit(f"Error: {error}; set weights.prefetch.image to an image that has it")
        except Exception as error:
            if is_final(error) or attempt == ATTEMPTS:
                sys.exit(f"Error: cannot download {args.model}: {error}")
            print(f"attempt {attempt} of {ATTEMPTS} failed, resuming: {error}", file=sys.stderr, flush=True)
            time.sleep(PAUSE_SECONDS * attempt)


if __name__ == "__main__":
    main()
