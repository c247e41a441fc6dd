"""Listing users' folders, and writing outputs whole or not at all."""

import contextlib
import io
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import Image

from .runtime.errors import PolypEdgeError, reason

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp"}


def natural_key(path: Path) -> list[tuple[str, int]]:
    """Sorts frame2 before frame10."""
    parts = re.findall(r"(\D*)(\d*)", str(path).casefold())
    return [(text, int(number or -1)) for text, number in parts]


def walk_images(folder: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder from `folder` down that holds images, with those images in natural order."""
    if not folder.is_dir():
        raise PolypEdgeError(f"{folder}: no such folder")
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=_unreadable, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = [Path(parent, name) for name in names if not name.startswith(".")]
        if images := [path for path in paths if path.suffix.lower() in IMAGE_SUFFIXES]:
            yield Path(parent), sorted(images, key=lambda path: (natural_key(path), path))


def list_images(folder: Path) -> list[Path]:
    """Every image in and below `folder`; there must be one."""
    images = [path for _, paths in walk_images(folder) for path in paths]
    if not images:
        raise PolypEdgeError(f"{folder}: holds no images (JPEG, PNG, TIFF, BMP or WebP)")
    return images


def refuse_overwrite(paths: Iterable[Path], overwrite: bool) -> None:
    for path in paths:
        if not overwrite and os.path.lexists(path):
            raise PolypEdgeError(f"{path}: already exists; choose another --out, or --overwrite")


def write_whole(path: Path, data: bytes) -> None:
    """Write through a hidden file beside `path`, so that `path` is never half written."""
    partial = path.with_name(f".polyp-edge-{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        raise PolypEdgeError(f"{path}: cannot write: {reason(error)}") from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_json(path: Path, value: object) -> None:
    write_whole(path, json.dumps(value, indent=1).encode() + b"\n")


def write_png(path: Path, picture: Image.Image) -> None:
    data = io.BytesIO()
    picture.save(data, "PNG", compress_level=3)
    write_whole(path, data.getvalue())


def read_text(path: Path) -> str:
    """A user's text file, with or without a BOM."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise PolypEdgeError(f"{path}: cannot read it: {reason(error)}") from error
    except UnicodeError:
        raise PolypEdgeError(f"{path}: is not UTF-8 text; save it as UTF-8") from None


def _unreadable(error: OSError) -> None:
    raise PolypEdgeError(f"{error.filename}: cannot list the folder: {reason(error)}")
