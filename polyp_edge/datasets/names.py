"""Matching the names of images, labels and list entries."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from ..files import IMAGE_SUFFIXES
from ..runtime.errors import DataError


def stem_key(stem: str) -> str:
    """A file's stem as it compares across file systems."""
    return unicodedata.normalize("NFC", stem).casefold()


def listed_key(name: str) -> str:
    """The `stem_key` of an image that a list names, with or without its folder and suffix."""
    path = PureWindowsPath(name.strip())  # which splits at either kind of slash
    return stem_key(path.stem if path.suffix.lower() in IMAGE_SUFFIXES else path.name)


def by_stem(paths: Iterable[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in paths:
        if (other := found.setdefault(stem_key(path.stem), path)) != path:
            raise DataError(f"{path}: has the same name as {other}; keep one of them")
    return found
