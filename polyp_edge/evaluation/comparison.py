"""The difference between two models on the same images, with the paired two-tailed t-test."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

from ..runtime.arrays import Array
from ..runtime.boxes import iou
from .report import ScoredSet
from .scoring import METRICS, Scored, per_image


def compare_sets(
    first: ScoredSet, second: ScoredSet, thresholds: Sequence[float]
) -> dict[str, Any]:
    """For each metric that both have for each image, the first's mean less the second's."""
    others = {image.sample.image: image for image in second.images}
    pairs = [
        (_terms(image, thresholds[0]), _terms(others[image.sample.image], thresholds[1]))
        for image in first.images
        if image.sample.image in others
    ]
    tests = {}
    for metric in (*METRICS, "box_iou"):
        if gaps := [a[metric] - b[metric] for a, b in pairs if metric in a and metric in b]:
            tests[metric] = paired_test(np.array(gaps))
    return {"name": first.name, "differences": tests}


def paired_test(gaps: Array) -> dict[str, Any]:
    """The test is undefined, and its figures None, where every image has the same gap."""
    result: dict[str, Any] = {"images": len(gaps), "difference": float(gaps.mean())}
    if np.ptp(gaps) == 0:
        return result | dict.fromkeys(("t", "p", "interval"))
    test = stats.ttest_1samp(gaps, 0.0)
    interval = [float(bound) for bound in test.confidence_interval()]
    return result | {"t": float(test.statistic), "p": float(test.pvalue), "interval": interval}


def _terms(image: Scored, threshold: float) -> dict[str, float]:
    """AP is no mean over images, so boxes are compared by the best-scored one's IoU."""
    terms, found = per_image(image, threshold), image.detections
    if found is not None and len(found.truth):
        terms["box_iou"] = float(iou(found.boxes[:1], found.truth).max(initial=0))
    return terms
