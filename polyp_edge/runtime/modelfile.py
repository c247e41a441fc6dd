"""The description that a model file carries, and its checksum.

The description is ASCII JSON in the TFLite metadata or the ONNX `metadata_props`. Both store it
as one run of bytes, so it is found by its first key, before any engine sees the file.
"""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .anchors import AnchorLevel
from .errors import ModelError, reason

FORMAT_VERSION = 1
PREPROCESSING = {"crop": 1, "resize": 1}  # the versions of field.py and resize.py
METADATA_KEY = "polyp_edge"
MAX_FILE_BYTES = 1_000_000_000
_MARKER = b'{"format": "polyp-edge"'
_UNSIGNED = "0" * 64


@dataclass(frozen=True)
class ModelInfo:
    name: str
    precision: str
    input_size: int
    preprocessing: dict[str, int]
    outputs: list[str]  # mask, or boxes and scores, or all three
    anchors: list[AnchorLevel]
    score_threshold: float
    nms_iou: float
    parameters: int
    flops: int
    training_data: dict[str, str]
    trained_on: str  # see datasets/digests.py
    recipe: dict[str, Any]
    sha256: str = _UNSIGNED
    format_version: int = FORMAT_VERSION

    def unsigned_json(self) -> str:
        return json.dumps({"format": "polyp-edge", **asdict(self), "sha256": _UNSIGNED})


@dataclass(frozen=True)
class ModelFile:
    """A model's bytes, known to be whole."""

    origin: str
    data: bytes
    info: ModelInfo

    @property
    def engine(self) -> str:
        return "litert" if self.data[4:8] == b"TFL3" else "onnx"


def sign(data: bytes) -> bytes:
    """Fill in the checksum of a file that holds `ModelInfo.unsigned_json()`."""
    return data.replace(_field(_UNSIGNED), _field(hashlib.sha256(data).hexdigest()))


def read_model_file(path: Path) -> ModelFile:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ModelError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 10**9} GB")
        return parse_model_file(path.read_bytes(), str(path))
    except OSError as error:
        raise ModelError(f"{path}: cannot read the model: {reason(error)}") from error


def parse_model_file(data: bytes, origin: str) -> ModelFile:
    if not data:
        raise ModelError(f"{origin}: the file is empty")
    start = data.find(_MARKER)
    if start < 0:
        raise ModelError(f"{origin}: truncated, or not a model written by polyp-edge export")
    damaged = ModelError(f"{origin}: damaged or truncated (wrong checksum); copy it again")
    try:
        fields, _ = json.JSONDecoder().raw_decode(data[start : start + 2**24].decode("latin-1"))
        if (version := fields["format_version"]) > FORMAT_VERSION:
            raise ModelError(
                f"{origin}: has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade polyp-edge"
            )
        unsigned = data.replace(_field(fields["sha256"]), _field(_UNSIGNED))
        if hashlib.sha256(unsigned).hexdigest() != fields["sha256"]:
            raise damaged
        del fields["format"]
        fields["anchors"] = [AnchorLevel(**level) for level in fields["anchors"]]
        info = ModelInfo(**fields)
    except (ValueError, KeyError, TypeError):
        raise damaged from None
    if info.preprocessing != PREPROCESSING:
        raise ModelError(f"{origin}: needs a newer crop or resize; upgrade polyp-edge")
    return ModelFile(origin, data, info)


def _field(digest: str) -> bytes:
    return f'"sha256": "{digest}"'.encode()
