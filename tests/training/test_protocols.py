"""Folds, early stopping, averaging and the PyTorch step."""

import json
import os
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest

from polyp_edge import DataError
from polyp_edge.datasets.layouts import declared_frames
from polyp_edge.datasets.splits import assign_folds
from polyp_edge.networks.build import build
from polyp_edge.networks.weights import Weights
from polyp_edge.recipes import load_recipe
from polyp_edge.training.averaging import Average
from polyp_edge.training.batches import Batches
from polyp_edge.training.data import Sources, load_data
from polyp_edge.training.frames import load_frame
from polyp_edge.training.loop import Loop
from polyp_edge.training.run import Run
from polyp_edge.training.schedule import Schedule

from ..helpers import need_backend, run


@pytest.fixture
def recipe(tiny):
    return load_recipe(str(tiny / "recipe.toml"))


def sources(tiny, **more):
    return Sources([tiny / "data"], [tiny / "healthy"], [], [], **({"groups": None} | more))


def write_groups(path, sequences):
    path.write_text("frame,sequence\n" + "".join(f"{n},{n % sequences}\n" for n in range(30)))
    return path


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_groups_whole_and_are_even(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(60, size=300)
    folds = assign_folds(groups, (groups % 3).tolist(), 5, seed)
    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    for stratum in range(3):
        sizes = np.bincount(folds[groups % 3 == stratum], minlength=5)
        assert np.ptp(sizes) <= np.bincount(groups).max()


def test_cross_validation_validates_each_sequence_once(tiny, tmp_path):
    short = (tiny / "recipe.toml").read_text().replace("epochs = 60", "epochs = 1")
    (tmp_path / "r.toml").write_text(
        short.replace("[network]", "[network]\nencoder_blocks = [1, 1]")
    )
    folders = ["--data", tiny / "data", "--polyp-free", tiny / "healthy", "--out", tmp_path / "cv"]
    groups = write_groups(tmp_path / "groups.csv", 6)
    table = run("train", tmp_path / "r.toml", *folders, "--groups", groups, "--folds", 2).stdout

    held = []
    for fold in (1, 2):
        split = Run(tmp_path / "cv" / f"fold-{fold}").load_split()
        held += [{int(sample.image.stem) % 6 for sample in split.validation if sample.mask}]
        assert not held[-1] & {
            int(sample.image.stem) % 6 for sample in split.training if sample.mask
        }
    assert sorted([*held[0], *held[1]]) == list(range(6))
    report = json.loads((tmp_path / "cv" / "cross-validation.json").read_text())
    assert report["mean"]["dice"] == pytest.approx(np.mean([f["dice"] for f in report["folds"]]))
    assert "standard deviation" in table


def test_more_folds_than_sequences(tiny, recipe, tmp_path):
    with pytest.raises(DataError, match="only 2 of 3 folds"):
        load_data(sources(tiny, groups=write_groups(tmp_path / "g.csv", 2), fold=(0, 3)), recipe)


def test_the_split_does_not_depend_on_the_input_size(tiny):
    sample = declared_frames(tiny / "healthy", False).samples[0]
    assert np.array_equal(load_frame(sample, 80).fingerprint, load_frame(sample, 200).fingerprint)


def test_a_smaller_share_of_polyps_validates_on_no_frame_that_a_larger_one_trained_on(tiny, recipe):
    fewer = recipe.changed("training", validation_fraction=0.05, polyp_free_validation_fraction=0.2)
    before, after = (
        {(frame.has_polyp, frame.digest) for frame in load_data(sources(tiny), own)[1]}
        for own in (recipe, fewer)
    )
    assert after < before and all(polyp for polyp, _ in before - after)


def test_patience_stops_a_run_that_no_longer_improves(tiny, recipe, tmp_path, monkeypatch):
    recipe = recipe.changed("training", patience=3, steps_per_epoch=2)
    scores = iter([0.1, 0.5, 0.4, 0.5, 0.3, 0.9])
    monkeypatch.setattr("polyp_edge.training.loop.validate", lambda *_: {"dice": next(scores)})
    header = Weights({}, recipe, {}, "")
    loop = Loop(build(recipe.network), header, Run(tmp_path), Schedule(10**6, None), 1e-3)
    loop.step.train = lambda *_: 1.0
    loop.fit(Batches(load_data(sources(tiny), recipe)[0], recipe), [])
    assert [row["step"] for row in loop.history] == [2, 4, 6, 8, 10]


def test_the_average_of_a_whole_run_is_its_mean_and_leaves_the_model_alone():
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, use_bias=False)])
    average = Average(model, share=1.0)
    for step in range(1, 41):
        model.set_weights([np.float32([[step]])])
        average.update(step)
    with average.applied():
        assert model.get_weights()[0].item() == pytest.approx(25)
    assert model.get_weights()[0].item() == 40


def test_the_fused_pytorch_step_is_kerass_step():
    need_backend("torch")
    command = [sys.executable, "-m", "tests.training.torch_check"]
    environment = os.environ | {"KERAS_BACKEND": "torch"}
    root = Path(__file__).parents[2]
    done = subprocess.run(command, env=environment, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
