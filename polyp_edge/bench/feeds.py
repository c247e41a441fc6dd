"""Endless frames to time models on."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from ..extras import require
from ..files import image_names
from ..runtime.arrays import Pixels
from ..runtime.images import read_image
from ..sources import is_camera, is_video


def decode_forever(source: Path) -> Iterator[Pixels]:
    """A camera's frames, or a video, image or folder over and over, decoded anew each time."""
    if is_camera(source) or is_video(source):
        require("video", "av")
        from ..video.camera import Camera
        from ..video.reader import VideoFile

        frames = Camera(source) if is_camera(source) else VideoFile(source)
        while True:
            yield from (frame.pixels() for frame in frames)
    paths = [source / name for name in image_names(source)] if source.is_dir() else [source]
    yield from map(read_image, cycle(paths))
