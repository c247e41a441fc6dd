import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image

from polyp_edge import ImageError
from polyp_edge.runtime.images import MAX_FILE_BYTES, read_image

from ..helpers import save, texture

PICTURE = texture(0, (60, 40))
DEEP = PICTURE.astype(np.uint16) * 257


def write_rgb_tagged_as_grey(path):
    tifffile.imwrite(path, PICTURE, photometric="rgb", metadata=None)
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tiff.pages.first.tags["PhotometricInterpretation"].overwrite(1)


WRITERS = {
    "plain.png": lambda path: save(path, PICTURE),
    "ÉCHO 内視鏡.BMP": lambda path: save(path, PICTURE),
    "lossless.webp": lambda path: save(path, PICTURE, lossless=True),
    "lzw.tif": lambda path: save(path, PICTURE, compression="tiff_lzw"),
    "alpha.png": lambda path: save(path, np.dstack([PICTURE, np.full((40, 60), 99, np.uint8)])),
    "png-misnamed.jpg": lambda path: save(path, PICTURE, format="PNG"),
    "deep.tif": lambda path: tifffile.imwrite(path, DEEP),
    "deep-big-endian.tif": lambda path: tifffile.imwrite(path, DEEP, byteorder=">"),
    "clinicdb.tif": write_rgb_tagged_as_grey,
    "planar.tif": lambda path: tifffile.imwrite(
        path, PICTURE.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_same_picture_however_it_was_saved(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert np.array_equal(read_image(tmp_path / name), PICTURE)
    assert np.array_equal(read_image((tmp_path / name).read_bytes()), PICTURE)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bit_grey_is_scaled_not_clipped(tmp_path, suffix):
    path = save(tmp_path / f"grey.{suffix}", DEEP[..., 0])
    assert np.array_equal(read_image(path), PICTURE[..., :1].repeat(3, axis=2))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize(
    ("orientation", "store"),
    [
        (1, lambda a: a),
        (2, np.fliplr),
        (3, lambda a: np.rot90(a, 2)),
        (4, np.flipud),
        (5, lambda a: a.swapaxes(0, 1)),
        (6, np.rot90),
        (7, lambda a: np.rot90(a, 2).swapaxes(0, 1)),
        (8, lambda a: np.rot90(a, -1)),
    ],
)
def test_exif_orientation(tmp_path, suffix, orientation, store):
    exif = Image.Exif()
    exif[0x0112] = orientation
    quality = {"quality": 95} if suffix in ("jpg", "webp") else {}
    path = save(tmp_path / f"turned.{suffix}", store(PICTURE), exif=exif, **quality)
    assert np.abs(read_image(path).astype(int) - PICTURE).mean() < 3
    with Image.open(path) as opened:
        assert np.array_equal(read_image(opened), read_image(path))


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (PICTURE / 255, r"astype\(np.uint8\)"),
        (PICTURE.transpose(2, 0, 1), r"transpose\(1, 2, 0\)"),
        (PICTURE[None], "one image at a time"),
        (PICTURE[:0], "no pixels"),
        (np.broadcast_to(np.uint8(0), (9000, 9000, 3)), "50 million pixels"),
        (None, "NoneType"),
        (b"", "empty"),
        (b"plain text", "not JPEG"),
        ("no-such.png", "no-such.png.*No such file"),
    ],
)
def test_refusals_name_the_cause(image, message):
    with pytest.raises(ImageError, match=message):
        read_image(image)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "WEBP"])
def test_a_file_cut_anywhere_is_refused(kind):
    whole = io.BytesIO()
    Image.fromarray(PICTURE).save(whole, kind)
    for length in np.random.default_rng(0).integers(1, whole.tell() - 30, 25):
        with pytest.raises(ImageError):
            read_image(whole.getvalue()[:length])


@pytest.mark.filterwarnings("ignore:Image size")
@pytest.mark.parametrize("side", [8000, 11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    data = bytearray(save(tmp_path / "a.png", PICTURE).read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(ImageError, match="50 million pixels"):
        read_image(bytes(data))


def test_too_large_a_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.png").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(ImageError, match="500 MB"):
        read_image(tmp_path / "huge.png")
