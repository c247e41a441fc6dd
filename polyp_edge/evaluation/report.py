"""Evaluate several sets into one report."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from ..datasets.samples import Dataset
from ..runtime.errors import PolypEdgeError
from .pixels import NAMES
from .predictors import Predictor
from .scoring import Scored, score_sample, summarise

log = logging.getLogger(__name__)
FORMAT_VERSION = 1
COLUMNS = ("set", "source", "has_polyp", "flagged", "usable", "trained_on", "top_score", *NAMES)


@dataclass(frozen=True)
class ScoredSet:
    name: str
    predictor: Predictor
    images: list[Scored]
    errors: list[dict[str, str]]


def score_set(dataset: Dataset, predictor: Predictor) -> ScoredSet:
    """An unreadable image is reported and left out; it does not stop the rest."""
    images, errors = [], []
    for sample in tqdm(dataset.samples, dataset.name, unit="image", leave=False, disable=None):
        try:
            images.append(score_sample(sample, predictor))
        except PolypEdgeError as error:
            log.error("error: %s", error)
            errors.append({"source": str(sample.image), "error": str(error)})
    if seen := [image.sample.image for image in images if image.trained_on]:
        log.warning(
            "%s: the model was trained on %d of these images (such as %s), which flatters it",
            dataset.name,
            len(seen),
            seen[0],
        )
    return ScoredSet(dataset.name, predictor, images, errors)


def build_report(sets: Sequence[ScoredSet], threshold: float) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "score_threshold": threshold,
        "sets": [summarise(scored.name, scored.images, threshold) for scored in sets],
        "errors": [error for scored in sets for error in scored.errors],
    }


def image_rows(sets: Sequence[ScoredSet], threshold: float) -> list[dict[str, Any]]:
    return [
        {
            "set": scored.name,
            "source": str(image.sample.image),
            "has_polyp": image.has_polyp,
            "flagged": image.flagged(threshold),
            "usable": image.usable,
            "trained_on": image.trained_on,
            "top_score": image.top_score,
        }
        | image.overlap
        for scored in sets
        for image in scored.images
    ]
