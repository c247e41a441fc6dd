"""Choose a run's default threshold with its exported files, on its validation split."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..datasets.samples import Sample
from ..evaluation.frames import balanced_threshold
from ..evaluation.predictors import from_model
from ..evaluation.scoring import Scored, score_sample, summarise
from ..runtime.engines import Engine
from ..runtime.model import Model
from ..runtime.modelfile import ModelInfo


def tune(
    info: ModelInfo, reference: Engine, exported: dict[str, Engine], validation: list[Sample]
) -> tuple[ModelInfo, list[dict[str, Any]]]:
    """`info` with one threshold for all the files, and each engine's accuracy at it."""
    scored = {}
    for name, engine in {"float": reference, **exported}.items():
        predictor = from_model(Model(info, engine))
        scored[name] = [score_sample(sample, predictor) for sample in validation]
    threshold = choose_threshold([image for name in exported for image in scored[name]])
    accuracy = [summarise(name, images, threshold) for name, images in scored.items()]
    return replace(info, score_threshold=threshold), accuracy


def choose_threshold(images: list[Scored]) -> float:
    """Without polyp-free frames, each image's best false box stands in for one."""
    polyp = [image.top_score for image in images if image.has_polyp]
    healthy = [image.top_score for image in images if not image.has_polyp] or [
        float(found.scores[~found.hits()].max(initial=0))
        for image in images
        if (found := image.detections) is not None
    ]
    return balanced_threshold(np.array(polyp), np.array(healthy))
