import json

import numpy as np
import pytest
from PIL import Image

from polyp_edge import DataError, PolypEdgeError
from polyp_edge.datasets.layouts import find_datasets, find_images
from polyp_edge.datasets.masks import boxes_from_mask, read_mask
from polyp_edge.runtime.boxes import iou

from ..helpers import blob, save

PICTURE, MASK = blob(0)
WHITE = MASK * np.uint8(255)


@pytest.mark.parametrize(
    ("image", "mask", "extra"),
    [
        ("images/a.jpg", "masks/a.jpg", None),
        ("Original/1.tif", "Ground Truth/1.tif", None),
        ("1.tiff", "p1.tiff", "cp1.tiff"),
        ("ETIS-LaribPolypDB/1.tif", "Ground Truth/p1.tif", None),
        ("TrainDataset/image/a.png", "TrainDataset/mask/a.png", None),
        ("TestDataset/Kvasir/images/a.png", "TestDataset/Kvasir/masks/a.png", None),
        ("images/train/a.png", "masks/train/a.png", None),
        ("Images/Caf\u00e9.JPG", "Masks/cafe\u0301_mask.png", None),
    ],
)
def test_published_layouts(tmp_path, image, mask, extra):
    folder = save(tmp_path / image, PICTURE).parent
    for name in filter(None, (mask, extra)):
        save(tmp_path / name, WHITE)
    for stray in (".DS_Store", "._a.jpg", "Thumbs.db"):
        (folder / stray).write_text("junk")
    ((sample,),) = (dataset.samples for dataset in find_datasets(tmp_path))
    assert (sample.image, sample.mask) == (tmp_path / image, tmp_path / mask)
    assert find_images(tmp_path) == [tmp_path / image]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "holds no dataset"),
        (["images/a.png", "images/b.png", "masks/a.png"], "b.png: has no mask"),
        (["images/a.png", "masks/a.png", "normal/a.png"], "normal/a.png: has no mask"),
        (["images/1.png", "images/p1.png", "masks/p1.png"], "1.png: has no mask"),
        (["images/a.png", "masks/a.png", "masks/a.jpg"], "same name"),
    ],
)
def test_unlabelled_or_ambiguous_images_are_named(tmp_path, files, message):
    for name in files:
        save(tmp_path / name, PICTURE)
    with pytest.raises(PolypEdgeError, match=message):
        find_datasets(tmp_path)


def test_a_mask_of_another_size_is_named(tmp_path):
    save(tmp_path / "images/a.png", PICTURE)
    save(tmp_path / "masks/a.png", WHITE[:50])
    with pytest.raises(DataError, match=r"masks/a\.png: the mask is 96x50"):
        find_datasets(tmp_path)[0].samples[0].read()


def palette(colour):
    image = Image.fromarray(MASK.astype(np.uint8))
    image.putpalette([0, 0, 0, *colour])
    return image


MASKS = {
    "bits.png": Image.fromarray(MASK),
    "zero-one.png": Image.fromarray(MASK.astype(np.uint8)),
    "label-38.png": Image.fromarray(MASK * np.uint8(38)),
    "zero-one-deep.png": Image.fromarray(MASK.astype(np.uint16)),
    "deep.png": Image.fromarray(MASK * np.uint16(65535)),
    "ringing.jpg": Image.fromarray(WHITE),
    "red.png": Image.fromarray(WHITE[..., None] * np.uint8([1, 0, 0])),
    "voc-palette.png": palette([128, 0, 0]),
    "dark-palette.png": palette([0, 0, 64]),
    "transparent.png": Image.fromarray(np.dstack([np.full((96, 96, 3), 255, np.uint8), WHITE])),
}


@pytest.mark.parametrize("name", MASKS)
def test_the_same_mask_however_it_was_saved(tmp_path, name):
    MASKS[name].save(tmp_path / name)
    assert np.array_equal(read_mask(tmp_path / name), MASK)


def test_a_mask_of_several_dim_labels_is_not_taken_for_empty(tmp_path):
    with pytest.raises(DataError, match="several grey levels"):
        read_mask(save(tmp_path / "a.png", np.uint8([[0, 1, 2]])))


def test_specks_get_no_box():
    mask = np.zeros((40, 40), bool)
    mask[2:7, 10:20] = mask[30:37, 30:37] = True
    assert boxes_from_mask(mask).tolist() == [[10, 2, 20, 7]]


def test_boxes_from_masks_match_kvasirs_own(data):
    own = json.loads((data / "lists" / "kavsir_bboxes.json").read_text())
    overlaps = []
    for path in (data / "test" / "Kvasir" / "masks").iterdir():
        theirs = [
            [b[key] for key in ("xmin", "ymin", "xmax", "ymax")] for b in own[path.stem]["bbox"]
        ]
        overlaps += iou(boxes_from_mask(read_mask(path)), np.array(theirs)).max(axis=1).tolist()
    assert np.mean(overlaps) > 0.97
