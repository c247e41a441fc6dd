import numpy as np
import pytest
from scipy import ndimage

from polyp_edge.datasets.masks import boxes_from_mask
from polyp_edge.runtime.regions import find_regions


@pytest.mark.parametrize("seed", range(40))
def test_regions_are_scipys_components(seed):
    rng = np.random.default_rng(seed)
    values = ndimage.gaussian_filter(rng.random(rng.integers(1, 90, 2)), rng.uniform(0, 3))
    values = (values + rng.uniform(-0.05, 0.05)).astype(np.float32)
    boxes, scores = find_regions(values)

    expected = boxes_from_mask(values > 0.5, -(-values.size // 1000))
    assert sorted(boxes.tolist()) == sorted(expected.tolist())
    labels, count = ndimage.label(values > 0.5, np.ones((3, 3)))
    regions = [values[labels == number] for number in range(1, count + 1)]
    means = sorted((r.mean() for r in regions if r.size * 1000 >= values.size), reverse=True)
    assert scores == pytest.approx(means)


@pytest.mark.parametrize(("value", "boxes"), [(0, []), (1, [[0, 0, 5, 3]])])
def test_an_empty_map_and_a_full_one(value, boxes):
    assert find_regions(np.full((3, 5), value, np.float32))[0].tolist() == boxes
