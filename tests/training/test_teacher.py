from dataclasses import replace

import cv2
import numpy as np
import pytest

from polyp_edge.datasets.layouts import declared_frames, find_datasets
from polyp_edge.evaluation.pixels import dice
from polyp_edge.networks.build import build
from polyp_edge.networks.weights import Weights, load_weights, save_weights, tensors_of
from polyp_edge.recipes import load_recipe
from polyp_edge.training import hints
from polyp_edge.training.batches import Batches
from polyp_edge.training.frames import load_frame
from polyp_edge.training.losses import hint_loss
from polyp_edge.training.teacher import Teacher

from ..helpers import drawn, refusal, run, save, texture

RECIPE = load_recipe("teacher").changed("network", input_size=56)


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    path = tmp_path_factory.mktemp("teacher") / "best.safetensors"
    save_weights(path, Weights(tensors_of(build(RECIPE.network), half=True), RECIPE, {}, ""))
    return path


def test_a_teacher_labels_only_what_it_finds(model, tmp_path):
    save(tmp_path / "polyp.png", drawn()[0])
    save(tmp_path / "wall.png", texture(0, cells=3))
    frames = [load_frame(sample, 200) for sample in declared_frames(tmp_path, True).samples]
    (taught,) = Teacher(load_weights("polypedge-s")).label(frames)
    assert taught.sample.image.name == "polyp.png"
    assert dice(taught.shape > 0, model.predict(taught.picture).mask) > 0.85


def test_hints_follow_the_picture_through_every_augmentation(tiny):
    """Each frame's hint is its own mask, so a batch's hints must be its mask targets."""
    samples = find_datasets(tiny / "data")[0].samples
    frames = []
    for sample in samples + declared_frames(tiny / "healthy", False).samples:
        frame, own = load_frame(sample, 320), np.ones((40, 40, hints.CHANNELS + 1), np.float16)
        own[..., 0] = cv2.resize(frame.shape, (40, 40), interpolation=cv2.INTER_AREA) / 255
        frames.append(replace(frame, hints=own))
    batches = Batches(frames, load_recipe("polypedge-s"))
    for step in range(4):
        targets = batches.make(step)[1]
        share = targets["mask"][..., 0].reshape(-1, 16, 8, 16, 8).mean(axis=(2, 4))
        assert np.abs(targets["hint"][..., 0] - share).mean(axis=(1, 2)).max() < 0.025


def test_knowing_nothing_of_the_hints_costs_one_and_dark_cells_nothing():
    rng = np.random.default_rng(0)
    features, lit = rng.normal(5, np.arange(1, 101), (8, 9, 9, 100)), rng.random((8, 9, 9)) < 0.7
    target = hints.compress(features, lit).astype(np.float32)
    assert np.mean(hint_loss(target, 0 * target[..., :-1])) == pytest.approx(1, abs=0.02)
    assert not np.any(hint_loss(target, target[..., :-1] + ~lit[..., None]))


def test_the_hint_head_trains_and_resumes_but_is_not_shipped(tiny, untrained, tmp_path):
    recipe = (tiny / "recipe.toml").read_text().replace("epochs = 60", "epochs = 1")
    (tmp_path / "r.toml").write_text(recipe)
    data = ["--data", tiny / "data", "--polyp-free", tiny / "healthy", "--teacher", untrained]
    for _ in range(2):
        done = run("train", tmp_path / "r.toml", *data, "--out", tmp_path / "run", "--resume")
    assert "resuming" in done.stderr
    last, best = (load_weights(tmp_path / "run" / f"{n}.safetensors") for n in ("last", "best"))
    assert last.tensors["hint/kernel"].any()
    assert not any(name.startswith("hint") for name in best.tensors)


def test_a_teacher_with_nothing_to_teach_is_refused(train_args, tmp_path):
    assert "--polyp DIR" in refusal(*train_args, "--teacher", "polypedge-s", "--out", tmp_path)


def test_a_teacher_is_not_exported(tiny, untrained, tmp_path):
    where = ["--calibration", tiny / "data", "--out", tmp_path]
    assert "--teacher" in refusal("export", "teacher", "--weights", untrained, *where)
