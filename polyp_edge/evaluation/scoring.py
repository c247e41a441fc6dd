"""Score images one at a time, then sum a set up with bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..datasets.masks import boxes_from_mask
from ..datasets.samples import Sample
from ..runtime.arrays import Array
from . import detection, pixels
from .detection import Detections
from .predictors import Predictor

RESAMPLES = 1000
AP_RESAMPLES = 200
METRICS = (
    *pixels.NAMES,
    "dice_at_default",
    "ap50",
    "ap50_95",
    "precision",
    "recall",
    "f1",
    "sensitivity",
    "specificity",
)


@dataclass(frozen=True)
class Scored:
    sample: Sample
    has_polyp: bool
    boxes_only: bool
    usable: bool
    trained_on: bool
    top_score: float  # 0 without a box
    detections: Detections | None  # None for a polyp that nobody located
    overlap: dict[str, float]  # empty unless a polyp is outlined

    def flagged(self, threshold: float) -> bool:
        return self.top_score > 0 and bool(np.float32(self.top_score) >= threshold)


def score_sample(sample: Sample, predictor: Predictor) -> Scored:
    image, truth = sample.read()
    found = predictor(sample.image, image)
    boxes = truth.boxes if truth.mask is None else boxes_from_mask(truth.mask)
    overlap = {}
    if truth.has_polyp and truth.mask is not None:
        probabilities = found.probabilities()
        overlap = {} if probabilities is None else pixels.score_pixels(probabilities, truth.mask)
    return Scored(
        sample=sample,
        has_polyp=truth.has_polyp,
        boxes_only=truth.boxes is not None,
        usable=found.usable,
        trained_on=found.trained_on,
        top_score=float(found.scores.max(initial=0)),
        detections=None if boxes is None else Detections(found.boxes, found.scores, boxes),
        overlap=overlap,
    )


def per_image(scored: Scored, threshold: float) -> dict[str, float]:
    """The image's term in each metric that is a mean over images."""
    flagged = scored.flagged(threshold)
    terms = dict(scored.overlap)
    if terms:
        terms["dice_at_default"] = terms["dice"] * flagged
    terms["sensitivity" if scored.has_polyp else "specificity"] = float(flagged == scored.has_polyp)
    return terms


def summarise(name: str, images: Sequence[Scored], threshold: float) -> dict[str, Any]:
    """Every name in METRICS, None where the labels do not define it, and 95% intervals."""
    rng = np.random.default_rng(0)
    figures: dict[str, float | None] = dict.fromkeys(METRICS)
    intervals = {}
    terms = [per_image(image, threshold) for image in images]
    for metric in METRICS:
        if len(values := np.array([row[metric] for row in terms if metric in row])):
            figures[metric] = float(values.mean())
            means = [
                values[rng.integers(len(values), size=len(values))].mean() for _ in range(RESAMPLES)
            ]
            intervals[metric] = _interval(np.array(means))
    located = [image.detections for image in images if image.detections is not None]
    if any(len(image.truth) for image in located):
        figures |= detection.average_precision(located)
        figures |= detection.precision_recall(located, threshold)
        draws = rng.integers(len(located), size=(AP_RESAMPLES, len(located)))
        intervals["ap50"] = _interval(detection.resampled_ap50(located, draws))
    counts = {
        "images": len(images),
        "with_masks": sum(image.has_polyp and bool(image.sample.mask) for image in images),
        "boxes_only": sum(image.boxes_only for image in images),
        "polyp_free": sum(not image.has_polyp for image in images),
        "trained_on": sum(image.trained_on for image in images),
        "unusable": sum(not image.usable for image in images),
    }
    return {"name": name, **counts, **figures, "intervals": intervals}


def _interval(values: Array) -> list[float]:
    return [float(bound) for bound in np.percentile(values, [2.5, 97.5])]
