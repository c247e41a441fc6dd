import json

import numpy as np
import pytest

from polyp_edge import DataError, PolypEdgeError
from polyp_edge.datasets.layouts import find_datasets

from ..helpers import save, texture

KEYS = ("xmin", "ymin", "xmax", "ymax")


def coco(objects, name="é.png"):
    labels = sorted({label for label, _ in objects})
    content = {
        "images": [{"id": 7, "file_name": name, "width": 200, "height": 100}],
        "categories": [{"id": number, "name": label} for number, label in enumerate(labels)],
        "annotations": [
            {"image_id": 7, "category_id": labels.index(label), "bbox": [a, b, c - a, d - b]}
            for label, (a, b, c, d) in objects
        ],
    }
    return json.dumps(content, ensure_ascii=False, indent=1)


def kvasir(objects):
    boxes = [{"label": label, **dict(zip(KEYS, box, strict=True))} for label, box in objects]
    return json.dumps({"é": {"width": 200, "height": 100, "bbox": boxes}}, ensure_ascii=False)


def voc(objects):
    items = "".join(
        f"<object><name>{label}</name><bndbox>\n"
        + "".join(f"<{key}>{value}</{key}>" for key, value in zip(KEYS, box, strict=True))
        + "</bndbox></object>\n"
        for label, box in objects
    )
    size = "<size><width>200</width><height>100</height></size>"
    return f"<annotation>\n<filename>é.png</filename>{size}{items}</annotation>"


def yolo(objects):
    return "".join(
        f"{int(label != 'polyp')} {(a + c) / 400} {(b + d) / 200} {(c - a) / 200} {(d - b) / 100}\n"
        for label, (a, b, c, d) in objects
    )


layouts = pytest.mark.parametrize(
    ("image", "label", "write"),
    [
        ("train2017/é.png", "annotations/instances_train2017.json", coco),
        ("train/é.png", "train/_annotations.coco.json", coco),
        ("images/é.png", "kavsir_bboxes.json", kvasir),
        ("JPEGImages/é.png", "Annotations/é.xml", voc),
        ("é.png", "é.xml", voc),
        ("images/train/é.png", "labels/train/é.txt", yolo),
        ("é.png", "é.txt", yolo),
    ],
)


def truth_of(folder, image, label, text, encoding="utf-8", newline="\n"):
    save(folder / image, texture(0, (200, 100)))
    (folder / label).parent.mkdir(parents=True, exist_ok=True)
    (folder / label).write_text(text, encoding, newline=newline)
    return find_datasets(folder)[0].samples[0].read()[1]


@layouts
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
@pytest.mark.parametrize("count", [0, 1, 3])
def test_boxes_read_back_in_every_format(tmp_path, image, label, write, encoding, newline, count):
    rng = np.random.default_rng(count)
    boxes = rng.integers([0, 0, 101, 51], [100, 50, 201, 101], (count, 4)).tolist()
    truth = truth_of(
        tmp_path, image, label, write([("polyp", b) for b in boxes]), encoding, newline
    )
    assert truth.has_polyp == bool(count)
    if count:
        np.testing.assert_allclose(truth.boxes, boxes, atol=1e-3)
        assert truth.mask is None


@layouts
@pytest.mark.parametrize("box", [[150, 10, 260, 50], [50, 10, 40, 50], [1, 2, float("nan"), 9]])
def test_a_box_outside_its_image_is_named(tmp_path, image, label, write, box):
    with pytest.raises(DataError, match=r"empty or outside é\.png"):
        truth_of(tmp_path, image, label, write([("polyp", box)]))


@layouts
def test_other_classes_are_not_polyps(tmp_path, image, label, write):
    (tmp_path / "data.yaml").write_text("names:\n  0: Polyp\n  1: snare\n")
    objects = [("snare", [5, 5, 9, 9]), ("polyp", [20, 20, 60, 60])]
    np.testing.assert_allclose(
        truth_of(tmp_path, image, label, write(objects)).boxes, [objects[1][1]]
    )


def test_unnamed_classes_are_not_guessed(tmp_path):
    with pytest.raises(DataError, match="classes 0, 1"):
        truth_of(tmp_path, "a.png", "a.txt", "0 .5 .5 .1 .1\n1 .2 .2 .1 .1")


def test_a_yolo_polygon_gives_its_box(tmp_path):
    truth = truth_of(tmp_path, "a.png", "a.txt", "0 .1 .2 .5 .2 .3 .8")
    np.testing.assert_allclose(truth.boxes, [[20, 20, 100, 80]])


def test_boxes_made_for_another_size_are_refused(tmp_path):
    text = voc([("polyp", [1, 1, 9, 9])]).replace("200", "400")
    with pytest.raises(DataError, match="400x100, but it is 200x100"):
        truth_of(tmp_path, "a.png", "a.xml", text)


def test_one_name_in_two_splits_gets_each_splits_boxes(tmp_path):
    (tmp_path / "annotations").mkdir()
    boxes = {"train": [1, 1, 9, 9], "val": [20, 20, 60, 60]}
    for split, box in boxes.items():
        save(tmp_path / split / "é.png", texture(0, (200, 100)))
        (tmp_path / "annotations" / f"{split}.json").write_text(coco([("polyp", box)]), "utf-8")
    assert {d.name: d.samples[0].boxes.xyxy[0] for d in find_datasets(tmp_path)} == boxes


@layouts
def test_a_mangled_file_reads_or_is_named_and_never_crashes(tmp_path, image, label, write):
    rng, text = np.random.default_rng(0), write([("polyp", [20, 20, 60, 60])])
    refused = 0
    for place in rng.integers(len(text), size=40):
        mangled = text[:place] + rng.choice(list('x{<"-. ')) + text[place + 2 :]
        try:
            truth_of(tmp_path, image, label, mangled)
        except PolypEdgeError as error:
            refused += 1
            assert str(tmp_path) in str(error)
    assert refused
