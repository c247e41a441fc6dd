import json
import shutil
import subprocess
import time

import numpy as np
import pytest

import polyp_edge
from polyp_edge.datasets.masks import boxes_from_mask
from polyp_edge.networks.weights import load_weights
from polyp_edge.recipes import load_recipe
from polyp_edge.training.data import Sources, load_data

from ..helpers import COMMAND, blob, refusal, run, save, write_blobs


def test_a_run_learns_and_keeps_its_best(tiny_run):
    history = json.loads((tiny_run / "history.json").read_text())
    assert history[-1]["loss"] < history[0]["loss"] / 2
    assert max(row["dice"] for row in history) > 0.7
    assert (tiny_run / "learning-curve.png").read_bytes().startswith(b"\x89PNG")
    assert load_weights(tiny_run / "best.safetensors").recipe.name == "tiny"


def test_a_killed_run_resumes_to_the_same_weights(tiny_run, train_args, tmp_path):
    command = [*COMMAND, *map(str, train_args), "--out", str(tmp_path)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "last.safetensors").exists() and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert load_weights(tmp_path / "last.safetensors").state["schedule"]["progress"] < 1
    assert "--resume" in refusal(*train_args, "--out", tmp_path)
    assert "resuming" in run(*train_args, "--out", tmp_path, "--resume").stderr
    resumed, whole = (load_weights(folder / "last.safetensors") for folder in (tmp_path, tiny_run))
    assert all(np.array_equal(resumed.tensors[name], whole.tensors[name]) for name in whole.tensors)


def test_no_polyp_free_frames_stops_and_says_how_to_go_on(tiny, tmp_path):
    line = refusal("train", "polypedge-s", "--data", tiny / "data", "--out", tmp_path / "run")
    assert "--polyp-free DIR" in line and "--no-polyp-free" in line
    assert not (tmp_path / "run").exists()


def test_fine_tuning_offline_on_boxes_gives_a_box_only_model(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "empty"))
    for seed in range(16):
        picture, mask = blob(seed)
        a, b, c, d = boxes_from_mask(mask)[0] / 96
        path = save(tmp_path / f"part{seed % 2}" / f"{seed}.png", picture)
        path.with_suffix(".txt").write_text(f"0 {(a + c) / 2} {(b + d) / 2} {c - a} {d - b}")
    data = ["--data", tmp_path / "part0", tmp_path / "part1", "--no-polyp-free"]
    out = tmp_path / "run"
    done = run(
        "train", "polypedge-s", *data, "--weights", "polypedge-s", "--minutes", 0.1, "--out", out
    )
    assert "14 with boxes only" in done.stderr
    run("export", out, "--out", out, "--format", "onnx")
    model = polyp_edge.load(out / "polypedge-s.int8.onnx", score_threshold=0.01)
    result = model.predict(blob(99)[0])
    assert result.mask is None and len(result.boxes)
    assert result.overlay(blob(99)[0]).size == (96, 96)
    assert "Research and education only" in model.info.training_data["terms"]


def test_an_image_on_both_sides_is_reported_and_not_trained_on(tiny, tmp_path, caplog):
    write_blobs(tmp_path, [3, 77])
    sources = Sources([tiny / "data"], [tiny / "healthy"], [], [tmp_path], None)
    training, validation = load_data(sources, load_recipe(str(tiny / "recipe.toml")))
    assert "3.png: is in both the training and the validation set" in caplog.text
    assert sum(frame.has_polyp for frame in training) == 29
    assert [frame.has_polyp for frame in validation] == [True, True, False, False]


def test_a_damaged_image_is_named_before_training(tiny, tmp_path):
    shutil.copytree(tiny / "data", tmp_path / "data")
    (tmp_path / "data" / "images" / "7.png").write_bytes(b"\x89PNG")
    sources = Sources([tmp_path / "data"], [tiny / "healthy"], [], [], None)
    with pytest.raises(polyp_edge.ImageError, match=r"7\.png"):
        load_data(sources, load_recipe("polypedge-s"))
