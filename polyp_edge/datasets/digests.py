"""Short digests of images' pixels, by which a model knows what it was trained on.

They survive renaming and lossless saving, and hold nothing of the picture or its name.
"""

import hashlib
from collections.abc import Iterable

from ..runtime.arrays import Pixels

_LENGTH = 10  # hexadecimal digits


def digest(pixels: Pixels) -> str:
    return hashlib.sha256(pixels.tobytes()).hexdigest()[:_LENGTH]


def pack(digests: Iterable[str]) -> str:
    return "".join(sorted(set(digests)))


def unpack(packed: str) -> set[str]:
    return {packed[start : start + _LENGTH] for start in range(0, len(packed), _LENGTH)}
