"""Load a model and run it."""

import operator
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .anchors import make_anchors
from .arrays import Pixels, Rect
from .blank import is_usable
from .boxes import no_boxes
from .bundled import DEFAULT_MODEL, bundled_file, bundled_names, recipe_names
from .decode import NO_POLYP, find_boxes, fit_to_boxes
from .engines import SUFFIXES, Engine, Outputs, default_engine, default_threads, open_engine
from .errors import ModelError, SettingError
from .field import choose_crop, find_field
from .images import Channels, ImageInput, read_image
from .modelfile import ModelFile, ModelInfo, read_model_file
from .resize import resize
from .result import Result

MAX_THREADS = 256


@dataclass(frozen=True)
class Prepared:
    """A frame on its way to the engine."""

    picture: Pixels
    shape: tuple[int, int]
    crop: Rect
    given_crop: bool
    usable: bool


class Model:
    """A loaded model, which several threads may share. `predict` is its three stages in turn."""

    def __init__(
        self,
        info: ModelInfo,
        infer: Engine,
        score_threshold: float | None = None,
        crop: Sequence[int] | None = None,
    ) -> None:
        if score_threshold is None:
            score_threshold = info.score_threshold
        if not (isinstance(score_threshold, int | float | np.number) and 0 <= score_threshold <= 1):
            raise SettingError(f"score_threshold must be from 0 to 1, not {score_threshold!r}")
        self.info, self.infer = info, infer
        self.score_threshold = float(score_threshold)
        self.crop = None if crop is None else _as_rect(crop)
        self._anchors = make_anchors(info.anchors)

    def predict(
        self, image: ImageInput, *, channels: Channels = "rgb", crop: Sequence[int] | None = None
    ) -> Result:
        """Find polyps. `crop` is (left, top, right, bottom), in place of the field found."""
        frame = self.preprocess(read_image(image, channels), crop)
        return self.postprocess(frame, self.infer(frame.picture) if frame.usable else None)

    def preprocess(self, pixels: Pixels, crop: Sequence[int] | None = None) -> Prepared:
        height, width = pixels.shape[:2]
        given = self.crop if crop is None else _as_rect(crop)
        if given and (given.right > width or given.bottom > height):
            raise SettingError(f"the crop {tuple(given)} is outside the {width}x{height} image")
        field = given or find_field(pixels)
        window = given or choose_crop(field, height, width)
        picture = resize(pixels, window, self.info.input_size)
        usable = field is not None and is_usable(picture)
        return Prepared(picture, (height, width), window, given is not None, usable)

    def postprocess(self, frame: Prepared, outputs: Outputs | None) -> Result:
        boxes, scores = no_boxes()
        logits = NO_POLYP if "mask" in self.info.outputs else None
        if outputs is not None:
            boxes, scores = find_boxes(
                outputs, self._anchors, frame.crop, self.score_threshold, self.info.nms_iou
            )
            if len(boxes) and logits is not None:
                logits = outputs["mask"][..., 0]
                if "scores" in outputs:
                    logits = fit_to_boxes(logits, boxes, scores, frame.crop)
        return Result(
            boxes, scores, frame.crop, frame.usable, frame.shape, logits, frame.given_crop
        )


def load(
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    *,
    engine: str | None = None,
    threads: int | None = None,
    score_threshold: float | None = None,
    crop: Sequence[int] | None = None,
) -> Model:
    """Load a bundled model by name, or a .tflite or .onnx file written by `polyp-edge export`.

    `threads` defaults to the number of cores, up to 4, and `score_threshold` to the model's own.
    """
    if threads is None:
        threads = default_threads()
    if not (isinstance(threads, int | np.integer) and 1 <= threads <= MAX_THREADS):
        raise SettingError(f"threads must be a whole number, 1 to {MAX_THREADS}, not {threads!r}")
    file = find_model(model, engine)
    return Model(file.info, open_engine(file, int(threads)), score_threshold, crop)


def find_model(model: str | os.PathLike[str], engine: str | None = None) -> ModelFile:
    if engine not in (None, *SUFFIXES):
        raise SettingError(f"engine must be 'litert' or 'onnx', not {engine!r}")
    if not isinstance(model, str | os.PathLike):
        raise SettingError(f"expected a model's name or path, got {type(model).__name__}")
    suffix = SUFFIXES[engine or default_engine()]
    path = bundled_file(os.fspath(model), f"int8.{suffix}") or Path(model)
    if not os.path.exists(path):
        if os.fspath(model) in recipe_names():
            raise ModelError(
                f"{model}: the package has its recipe but no weights; give the path of a .tflite "
                "or .onnx file (see docs/papers.md)"
            )
        names = ", ".join(bundled_names())
        raise ModelError(f"{path}: no such file, and not a bundled model ({names})")
    file = read_model_file(path)
    if engine not in (None, file.engine):
        raise SettingError(f"{path}: runs on the {file.engine} engine, not on {engine}")
    return file


def _as_rect(crop: Sequence[int]) -> Rect:
    try:
        rect = Rect(*map(operator.index, crop))
        if 0 <= rect.left < rect.right and 0 <= rect.top < rect.bottom:
            return rect
    except TypeError:
        pass
    raise SettingError(f"crop must be whole pixels (left, top, right, bottom), not {crop!r}")
