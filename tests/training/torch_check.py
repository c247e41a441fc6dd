"""Run under KERAS_BACKEND=torch: the fused step against Keras's own, from the same weights."""

import keras
import numpy as np
import torch

from polyp_edge.networks.build import build
from polyp_edge.networks.weights import tensors_of
from polyp_edge.recipes import load_recipe
from polyp_edge.runtime.anchors import make_anchors
from polyp_edge.training.losses import losses_for
from polyp_edge.training.step import Step
from polyp_edge.training.targets import mask_target_size
from polyp_edge.training.torch_step import TorchStep

from ..helpers import blob
from ..networks.papers import RECIPES


def check(recipe, tolerance=0.05):
    network = recipe.network
    images = np.stack([blob(seed, network.input_size)[0] for seed in range(8)])
    rng, side = np.random.default_rng(0), mask_target_size(network)
    boxes = (8, len(make_anchors(network.anchor_levels())), 5)
    targets = {"box": rng.random(boxes) < 0.05, "mask": rng.random((8, side, side, 2)) < 0.5}
    targets = {name: targets[name].astype(np.float32) for name in losses_for(network)}
    targets["peak"] = np.zeros((8, 1), np.float32)

    first, second = build(network), build(network)
    second.set_weights(first.get_weights())
    start, steps = (
        tensors_of(first),
        [Step(first, recipe), TorchStep(second, recipe, dtype=torch.float32)],
    )
    for name, value in steps[0].predict(images).items():
        np.testing.assert_allclose(steps[1].predict(images)[name], value, rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(*(step.train(images, targets, 1e-3) for step in steps), rtol=1e-3)

    def change(model):
        return np.concatenate(
            [(v - start[k]).ravel() for k, v in tensors_of(model).items() if v.ndim > 1]
        )

    moments = [
        np.concatenate([v.numpy().ravel() for v in step.optimizer.variables[2::2]])
        for step in steps
    ]
    assert np.linalg.norm(moments[0] - moments[1]) < tolerance * np.linalg.norm(moments[0])
    assert np.corrcoef(change(first), change(second))[0, 1] > 1 - 2 * tolerance
    for model in (first, second):  # Adam's first step is the learning rate
        moved = {k: np.abs(v - start[k]).max() for k, v in tensors_of(model).items() if v.ndim > 1}
        largest = max(v for k, v in moved.items() if k.startswith(("stem", "stage", "encoder")))
        assert np.isclose(largest, 1e-3 * recipe.training.encoder_rate, rtol=0.15)
    assert int(steps[1].optimizer.iterations.numpy()) == 1


if __name__ == "__main__":
    keras.utils.set_random_seed(0)
    small = load_recipe("polypedge-n").changed("network", input_size=64)
    check(small.changed("training", frame_weight=0.3, peak_weight=1.0))
    check(load_recipe("teacher").changed("network", input_size=56))
    # Untrained, it is so sensitive to rounding that reordering a batch moves its gradient by 7%.
    check(RECIPES["mobile-polypnet"], tolerance=0.25)
    check(RECIPES["a-a-True-l2-concatenate"])
