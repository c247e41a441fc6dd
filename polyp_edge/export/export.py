"""Weights in, verified model files out: calibrate, convert, verify, describe, write."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets.samples import Sample
from ..files import refuse_overwrite, write_whole
from ..networks.build import build
from ..networks.description import describe
from ..networks.weights import Weights, assign
from ..recipes import Teacher
from ..runtime.anchors import make_anchors
from ..runtime.engines import default_threads, open_engine
from ..runtime.errors import ModelError
from ..runtime.modelfile import ModelInfo, parse_model_file
from . import to_onnx, to_tflite
from .calibration import choose_pictures
from .graph import Graph
from .prepare import equalise, fold_batch_norm
from .rounding import input_means, with_rounded_weights
from .threshold import tune
from .verify import Agreement, compare

log = logging.getLogger(__name__)
_CONVERTERS = {"tflite": to_tflite, "onnx": to_onnx}


@dataclass(frozen=True)
class Exported:
    info: ModelInfo
    files: dict[Path, Agreement]
    accuracy: list[dict[str, Any]]  # on the validation split: the float model, then each file


def export(
    weights: Weights,
    images: list[Path],
    out: Path,
    *,
    formats: Sequence[str] = ("tflite", "onnx"),
    precision: str = "int8",
    validation: list[Sample] | None = None,
    overwrite: bool = False,
) -> Exported:
    """Nothing is written unless every file follows the float model on held-back `images`."""
    recipe = weights.recipe
    if isinstance(recipe.network, Teacher):
        raise ModelError(f"{recipe.name}: is too slow for a device; give it to train --teacher")
    paths = {suffix: out / f"{recipe.name}.{precision}.{suffix}" for suffix in formats}
    refuse_overwrite(paths.values(), overwrite)
    for name, tensor in weights.tensors.items():
        if not np.isfinite(tensor).all():
            raise ModelError(f"{recipe.name}: the weights are damaged: {name} is not finite")
    pictures = choose_pictures(images, recipe.network.input_size)

    model = build(recipe.network)
    assign(model, weights, recipe.name)
    info = describe(model, weights, precision)
    reference = Graph(model)
    expected = [reference(picture) for picture in pictures.check]
    folded = fold_batch_norm(model)
    if precision == "int8":
        equalise(folded, pictures.calibration)
        means = input_means(folded, pictures.calibration)

    converted, engines, agreements = {}, {}, {}
    for suffix, path in paths.items():
        log.info("converting to %s", path.name)
        converter = _CONVERTERS[suffix]
        ready = folded
        if precision == "int8":
            ready = with_rounded_weights(folded, means, converter.WEIGHT_STEPS)
        converted[suffix] = converter.convert(Graph(ready), precision, pictures.calibration)
        file = parse_model_file(converter.describe(converted[suffix], info), path.name)
        engines[path.name] = engine = open_engine(file, default_threads())
        actual = [engine(picture) for picture in pictures.check]
        agreements[path] = agreement = compare(expected, actual, make_anchors(info.anchors))
        if not agreement.sound:
            raise ModelError(
                f"{path.name}: conversion damaged the model ({agreement} against float), so no "
                "file was written; calibrate on more, and more typical, images"
            )

    accuracy: list[dict[str, Any]] = []
    if validation:
        log.info("choosing the threshold on %d validation frames", len(validation))
        info, accuracy = tune(info, reference, engines, validation)
    elif weights.score_threshold is None:
        log.warning("the threshold is untuned; export the run's folder to have it chosen")
    for suffix, path in paths.items():
        write_whole(path, _CONVERTERS[suffix].describe(converted[suffix], info))
    return Exported(info, agreements, accuracy)
