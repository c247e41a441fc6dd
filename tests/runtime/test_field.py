from collections import defaultdict

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from polyp_edge.runtime.arrays import Rect
from polyp_edge.runtime.boxes import iou
from polyp_edge.runtime.field import choose_crop, find_field
from polyp_edge.runtime.images import read_image

from ..helpers import drawn, on_canvas, texture


@pytest.mark.parametrize("ink", ["white", "yellow"])
@pytest.mark.parametrize(
    ("black", "panel"), [(0, None), (16, None), (0, (60, 60, 60)), (16, (20, 30, 90))]
)
def test_the_field_is_found_to_the_pixel_beside_a_panel(black, panel, ink):
    frame = on_canvas(texture(0, (1241, 1003)), black, (623, 41), ink, panel)
    assert find_field(frame) == (623, 41, 1864, 1044)


@pytest.mark.parametrize("seed", range(15))
def test_any_place_and_size_in_a_noisy_surround(seed):
    rng = np.random.default_rng(seed)
    left, top, width, height = rng.integers([0, 0, 120, 120], [200, 100, 400, 260]).tolist()
    frame = rng.integers(14, 19, (360, 640, 3), np.uint8)
    frame[top : top + height, left : left + width] = texture(seed, (width, height))
    assert find_field(frame) == (left, top, left + width, top + height)


@pytest.mark.parametrize("colour", [(0, 0, 0), (12, 5, 4), (255, 255, 255)])
def test_a_dark_lumen_or_glare_at_the_edge_does_not_move_the_field(colour):
    picture = Image.fromarray(texture(1, (1200, 1080)))
    ImageDraw.Draw(picture).ellipse((-300, 140, 500, 940), colour)
    assert find_field(on_canvas(np.array(picture))) == (620, 0, 1820, 1080)


def test_greyscale_pictures_have_a_field():
    grey = texture(2, (1200, 1080), cells=40)[..., :1].repeat(3, axis=2)
    assert find_field(on_canvas(grey)) == (620, 0, 1820, 1080)


@pytest.mark.parametrize("field", [None, Rect(900, 500, 960, 560), Rect(0, 500, 1900, 800)])
def test_an_unlikely_field_falls_back_to_the_whole_frame(field):
    assert choose_crop(field, 1080, 1920) == (0, 0, 1920, 1080)


def test_text_that_reaches_into_the_fields_corner_is_blacked_out(model):
    frame = Image.fromarray(drawn(0, 1920, 1080)[0])
    ImageDraw.Draw(frame).text((600, 10), "PATIENT", "white", ImageFont.load_default(36))
    result = model.predict(frame)
    assert np.asarray(frame)[:60, result.crop.left : 760].any()
    assert not np.asarray(result.overlay(frame))[:60, :760].any()


def test_a_frame_with_no_field_shows_nothing_unless_asked(model):
    frame = on_canvas(np.zeros((1080, 1200, 3), np.uint8), black=16)
    result = model.predict(frame)
    assert not result.usable and result.crop == (0, 0, 1920, 1080)
    assert not np.asarray(result.overlay(frame)).any()
    assert np.array_equal(result.overlay(frame, full_frame=True), frame)


def test_the_crop_holds_steady_along_real_sequences(data):
    sequences = defaultdict(list)
    for path in (data / "frames" / "polyp-free-train").iterdir():
        sequences[path.name.split("_")[0]].append(find_field(read_image(path)))
    overlaps = np.concatenate(
        [iou(np.array(crops), np.median(crops, axis=0)[None])[:, 0] for crops in sequences.values()]
    )
    assert np.mean(overlaps > 0.98) > 0.97
