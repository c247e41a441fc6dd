"""Per-frame decisions. A frame's score is its best box's, or 0 without one."""

import numpy as np

from ..runtime.arrays import Array


def auc(polyp: Array, healthy: Array) -> float:
    """The chance that a polyp frame outscores a polyp-free one; ties count half."""
    ordered = np.sort(healthy)
    beaten = np.searchsorted(ordered, polyp, "left") + np.searchsorted(ordered, polyp, "right")
    return float(beaten.mean() / 2 / len(healthy))


def balanced_threshold(polyp: Array, healthy: Array) -> float:
    """The middle of the thresholds whose sensitivity plus specificity is near its best.

    With a few hundred frames the single best threshold is noise, so all within 0.02 count.
    """
    candidates = np.arange(5, 91) / 100
    merit = (polyp >= candidates[:, None]).mean(1) + (healthy < candidates[:, None]).mean(1)
    return round(float(np.median(candidates[merit >= merit.max() - 0.02])), 2)
