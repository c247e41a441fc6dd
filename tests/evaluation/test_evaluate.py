import csv
import json

import numpy as np
import pytest
from PIL import Image

from ..helpers import drawn, drawn_box, refusal, run, run_json, save, write_blobs


@pytest.mark.parametrize(
    ("folder", "maps", "answers"),
    [
        ("Kvasir", "Kvasir", [0.899, 0.894, 0.836, 0.030]),
        ("CVC-ClinicDB", "", [0.905, 0.899, 0.849, 0.009]),
        ("CVC-ColonDB", "CVC-300", [0.877, 0.871, 0.797, 0.010]),
    ],
)
def test_pranets_maps_give_the_known_answers(data, folder, maps, answers):
    subset = ["--only", data / "lists" / "cvc-300.txt"] if maps == "CVC-300" else []
    predictions = data / "reference" / "pranet-maps" / maps
    (entry,) = run_json("evaluate", data / "test" / folder, "--predictions", predictions, *subset)[
        "sets"
    ]
    assert [
        round(entry[key], 3) for key in ("dice", "pranet_mdice", "pranet_miou", "mae")
    ] == answers
    low, high = entry["intervals"]["dice"]
    assert answers[0] - 0.06 < low < answers[0] < high < answers[0] + 0.06


def test_a_mixed_set_with_a_broken_image(tmp_path):
    folder = tmp_path / "set"
    frame, mask = drawn()
    for name in ("=outlined", "boxed", "broken"):
        save(folder / "images" / f"{name}.png", frame)
    save(folder / "images" / "clear.png", np.zeros_like(frame))
    for name, label in (("=outlined", mask), ("broken", mask), ("clear", mask & False)):
        save(folder / "masks" / f"{name}.png", label)
    box = dict(zip(("xmin", "ymin", "xmax", "ymax"), drawn_box(), strict=True), label="polyp")
    (folder / "boxes.json").write_text(json.dumps({"boxed": {"bbox": [box]}}))
    (folder / "images" / "broken.png").write_bytes(b"")

    done = run("evaluate", ".", "--json", "--out", tmp_path / "out", status=1, cwd=folder)
    report = json.loads(done.stdout)
    (entry,) = report["sets"]
    assert [entry[key] for key in ("with_masks", "boxes_only", "polyp_free")] == [1, 1, 1]
    assert entry["dice"] > 0.85 and entry["ap50"] > 0.99
    assert entry["sensitivity"] == entry["specificity"] == 1
    assert "broken.png" in done.stderr and len(report["errors"]) == 1
    rows = list(csv.DictReader((tmp_path / "out" / "per-image.csv").open(encoding="utf-8-sig")))
    assert [bool(row["dice"]) for row in rows] == [True, False, False]
    with Image.open(tmp_path / "out" / "worst-cases.png") as sheet:
        assert np.asarray(sheet).any()


def test_a_missing_prediction_is_named(tmp_path):
    write_blobs(tmp_path / "set", [1, 2])
    save(tmp_path / "maps" / "1.png", np.zeros((8, 8), np.uint8))
    assert "2.png" in refusal("evaluate", tmp_path / "set", "--predictions", tmp_path / "maps")
