"""Paths, bytes, PIL images and arrays into upright RGB pixels, without their metadata."""

import io
import os
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from .arrays import Array, Pixels
from .errors import ImageError, SettingError, reason

ImageInput = str | os.PathLike[str] | bytes | Image.Image | Array
Channels = Literal["rgb", "bgr"]

MAX_PIXELS = 50_000_000  # 8K video has 35 million
MAX_FILE_BYTES = 500_000_000
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
_TIFF_STARTS = (b"II*\0", b"MM\0*")


def read_image(image: ImageInput, channels: Channels = "rgb") -> Pixels:
    """The image as uint8 (H, W, 3). An RGB array comes back as it is, uncopied."""
    if channels not in ("rgb", "bgr"):
        raise SettingError(f"channels must be 'rgb' or 'bgr', not {channels!r}")
    if isinstance(image, np.ndarray):
        _check_array(image)
        pixels = _three_channels(image)
        return pixels[..., ::-1] if channels == "bgr" else pixels
    values = read_values(image)
    if values.dtype.kind == "f" or (values.dtype.kind == "i" and values.dtype.itemsize != 4):
        raise ImageError(f"{_name(image)}: has {values.dtype} pixels; save it with 8 or 16 bits")
    if values.dtype != np.uint8:
        values = (np.clip(values, 0, 65535) >> 8).astype(np.uint8)
    return _three_channels(values)


def read_values(image: str | os.PathLike[str] | bytes | Image.Image) -> Array:
    """The upright picture at its stored depth: (H, W) if grey, else (H, W, channels)."""
    name = _name(image)
    if not isinstance(image, str | os.PathLike | bytes | Image.Image):
        raise ImageError(
            f"expected a path, bytes, a PIL image or a uint8 array, got {type(image).__name__}"
        )
    try:
        if isinstance(image, Image.Image):
            return _from_pillow(image, name)
        size = len(image) if isinstance(image, bytes) else os.path.getsize(image)
        if size == 0:
            raise ImageError(f"{name}: the file is empty")
        if size > MAX_FILE_BYTES:
            raise ImageError(f"{name}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
        return _decode(image if isinstance(image, bytes) else Path(image).read_bytes(), name)
    except ImageError:
        raise
    except Exception as error:  # decoders raise many kinds of error on damaged files
        raise ImageError(f"{name}: cannot read the image: {reason(error)}") from error


def _decode(data: bytes, name: str) -> Array:
    try:
        return _from_pillow(Image.open(io.BytesIO(data), formats=_FORMATS), name)
    except Image.DecompressionBombError:
        raise _too_large(name) from None
    except UnidentifiedImageError:
        if not data.startswith(_TIFF_STARTS):
            raise ImageError(f"{name}: damaged, or not JPEG, PNG, TIFF, BMP or WebP") from None
    import tifffile  # CVC-ClinicDB's TIFFs are RGB tagged as greyscale, which Pillow refuses

    with tifffile.TiffFile(io.BytesIO(data)) as tiff:
        if not tiff.pages:
            raise ImageError(f"{name}: the TIFF is truncated or holds no picture")
        page = tiff.pages.first
        check_size(page.imagewidth, page.imagelength, name)
        values = page.asarray()
        return np.moveaxis(values, 0, -1) if page.axes == "SYX" else values


def _from_pillow(image: Image.Image, name: str) -> Array:
    check_size(*image.size, name)
    upright = ImageOps.exif_transpose(image)
    if not upright.mode.startswith(("I", "F")) and upright.mode not in ("L", "RGB", "RGBA"):
        upright = upright.convert("RGBA")
    return np.asarray(upright)


def _three_channels(values: Array) -> Pixels:
    if values.ndim == 2:
        values = values[..., None]
    return values[..., :3] if values.shape[2] >= 3 else values[..., :1].repeat(3, axis=2)


def _check_array(array: Array) -> None:
    if array.dtype != np.uint8:
        raise ImageError(
            f"the array is {array.dtype}; scale it to 0..255 and pass array.astype(np.uint8)"
        )
    if array.ndim != 2 and (array.ndim != 3 or array.shape[2] not in (1, 3, 4)):
        channels_first = array.ndim == 3 and array.shape[0] in (1, 3, 4)
        fix = "array.transpose(1, 2, 0)" if channels_first else "one image at a time"
        raise ImageError(f"the array has shape {array.shape}, not (height, width, 3); pass {fix}")
    check_size(array.shape[1], array.shape[0], "the array")


def check_size(width: int, height: int, name: str) -> None:
    if width * height == 0:
        raise ImageError(f"{name}: has no pixels")
    if width * height > MAX_PIXELS:
        raise _too_large(name)


def _too_large(name: str) -> ImageError:
    return ImageError(f"{name}: more than the limit of {MAX_PIXELS // 10**6} million pixels")


def _name(image: object) -> str:
    return os.fspath(image) if isinstance(image, str | os.PathLike) else "the image"
