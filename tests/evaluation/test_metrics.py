import numpy as np
import pytest

from polyp_edge.evaluation.detection import Detections, average_precision, precision_recall
from polyp_edge.evaluation.frames import auc, balanced_threshold
from polyp_edge.evaluation.pixels import score_pixels

A, B, ELSEWHERE = [0, 0, 10, 10], [20, 20, 30, 30], [50, 50, 60, 60]


def found(boxes, scores, truth):
    return Detections(
        np.float32(boxes).reshape(-1, 4), np.float32(scores), np.float32(truth).reshape(-1, 4)
    )


def test_pixel_metrics_against_a_hand_count():
    scores = score_pixels(np.float32([[1, 1, 0, 0, 1, 0]]), np.array([[1, 1, 1, 1, 0, 0]], bool))
    expected = {"dice": 4 / 7, "iou": 2 / 5, "f2": 10 / 19, "mae": 1 / 2, "pixel_recall": 1 / 2}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert scores["pranet_mdice"] == pytest.approx((255 * 4 / 7 + 8 / 10) / 256)


@pytest.mark.parametrize(
    ("images", "ap50", "f1"),
    [
        ([found([], [], [A])], 0, 0),
        ([found([A, B], [0.9, 0.8], [A, B])], 1, 1),
        ([found([A], [0.8], [A]), found([ELSEWHERE], [0.9], [])], 0.5, 2 / 3),
        ([found([A, A], [0.9, 0.8], [A, B])], 51 / 101, 1 / 2),
        ([found([A], [0.2], [A])], 1, 0),
    ],
)
def test_box_metrics(images, ap50, f1):
    assert average_precision(images)["ap50"] == pytest.approx(ap50)
    assert precision_recall(images, 0.5)["f1"] == pytest.approx(f1)


def test_auc_counts_ties_as_half():
    assert auc(np.array([0.5, 0.9]), np.array([0.1, 0.5])) == 0.875


def test_the_threshold_is_the_middle_of_the_gap():
    assert balanced_threshold(np.array([0.6, 0.9]), np.array([0.0, 0.195])) == 0.4
