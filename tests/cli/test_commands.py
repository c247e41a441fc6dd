import json
import resource

import numpy as np
import pytest
from PIL import Image

from polyp_edge.runtime.model import find_model

from ..helpers import drawn, json_lines, refusal, run, run_json, save


def test_a_folder_with_bad_images_and_clashing_names(tmp_path, model):
    folder, out = tmp_path / "in", tmp_path / "out"
    exif = Image.Exif()
    exif[0x010E] = "PATIENT NAME"
    sources = [
        save(folder / name, drawn(n)[0], exif=exif) for n, name in enumerate(["A.png", "a.tif"])
    ]
    (folder / "cut.png").write_bytes(sources[0].read_bytes()[:900])
    (folder / "empty.jpg").touch()

    done = run("predict", folder, tmp_path / "gone.png", "--out", out, "--json", status=1)
    lines = json_lines(done.stdout)
    assert ["error" in line for line in lines] == [False, False, True, True, True]
    assert len(done.stderr.splitlines()) == 3
    for source, stem, line in zip(sources, ["A", "a-2"], lines, strict=False):
        assert json.loads((out / f"{stem}.json").read_text()) == line
        with Image.open(out / f"{stem}.mask.png") as mask:
            assert np.array_equal(np.asarray(mask) > 0, model.predict(source).mask)
        with Image.open(out / f"{stem}.overlay.png") as overlay:
            assert not overlay.info and not np.asarray(overlay)[:, :100].any()
    assert len(list(out.iterdir())) == 6
    assert not any(b"PATIENT" in path.read_bytes() for path in out.iterdir())


def test_nothing_is_overwritten_unless_asked(tmp_path):
    command = ["predict", save(tmp_path / "a.png", drawn()[0]), "--out", tmp_path]
    (tmp_path / "a.json").write_text("mine")
    assert "a.json: already exists" in refusal(*command)
    assert (tmp_path / "a.json").read_text() == "mine"
    run(*command, "--overwrite", "--full-frame", "--crop", "113, 0, 320, 180")
    assert json.loads((tmp_path / "a.json").read_text())["crop"] == [113, 0, 320, 180]
    with Image.open(tmp_path / "a.overlay.png") as overlay:
        assert np.asarray(overlay)[:, :100].any()
    assert len(run("predict", tmp_path).stdout.splitlines()) == 1


def test_a_full_disk_leaves_no_part_of_a_file(tmp_path):
    image = save(tmp_path / "a.png", drawn()[0])

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    done = run("predict", image, "--out", tmp_path / "out", status=1, preexec_fn=limit)
    assert "cannot write" in done.stderr and not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("length", "cause"), [(None, "no such"), (0, "empty"), (9999, "truncated")]
)
def test_a_bad_model_gets_one_line(tmp_path, length, cause):
    path = tmp_path / "m.tflite"
    if length is not None:
        path.write_bytes(find_model("polypedge-s", "litert").data[:length])
    line = refusal("predict", "a.png", "--model", path)
    assert "m.tflite" in line and cause in line


@pytest.mark.parametrize(
    "args",
    [
        ["predict"],
        ["predict", "a.png", "--crop", "-5,0,9,9"],
        ["predict", "a.png", "--score-threshold", "nan"],
        ["predict", "a.png", "--record"],
        ["bench", "--frame-size", "big"],
        ["evaluate"],
    ],
)
def test_wrong_usage_exits_2(args):
    assert "Usage" in run(*args, status=2).stderr


def test_the_demo_runs_twice_and_keeps_both_overlays(tmp_path):
    for _ in range(2):
        shown = run("demo", "--out", tmp_path).stdout
        assert "synthetic" in shown and "findings: 1" in shown and " ms" in shown
    assert len(list(tmp_path.iterdir())) == 2


def test_a_bundled_export_is_a_copy_that_describes_itself(tmp_path):
    run("export", "polypedge-s", "--out", tmp_path)
    for engine, suffix in (("litert", "tflite"), ("onnx", "onnx")):
        about = run_json("info", tmp_path / f"polypedge-s.int8.{suffix}")
        assert about["sha256"] == find_model("polypedge-s", engine).info.sha256
    assert "Research and education only" in run("info").stdout
