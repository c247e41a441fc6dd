"""A study's frames, from a folder or a video."""

import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from ..extras import require
from ..files import image_names
from ..runtime.arrays import Pixels
from ..runtime.errors import PolypEdgeError
from ..runtime.images import read_image
from ..sources import is_video


@dataclass(frozen=True)
class StudyFrame:
    index: int
    timestamp: float
    name: str  # the file below the study's folder; empty in a video
    read: Callable[[], Pixels]


@dataclass(frozen=True)
class Study:
    path: Path
    length: int | None
    fingerprint: str  # changes when the files do
    frames_from: Callable[[int], Iterator[StudyFrame]]


def open_study(path: Path, fps: float) -> Study:
    """`fps` gives a folder's frames their times; a video has its own."""
    if is_video(path):
        return _video(path)
    if path.is_file():
        raise PolypEdgeError(f"{path}: a study is a folder of frames, or an MP4, MOV, MKV or AVI")
    names = image_names(path)

    def frames_from(start: int) -> Iterator[StudyFrame]:
        for index in range(start, len(names)):
            read = partial(read_image, os.path.join(path, names[index]))
            yield StudyFrame(index, index / fps, names[index], read)

    return Study(path, len(names), _fingerprint(path, names), frames_from)


def _video(path: Path) -> Study:
    require("video", "av")
    from ..video.reader import VideoFile

    video = VideoFile(path)

    def frames_from(start: int) -> Iterator[StudyFrame]:
        for frame in islice(video, start, None):
            yield StudyFrame(frame.index, frame.timestamp, "", frame.pixels)

    return Study(path, video.frame_count, _fingerprint(path.parent, [path.name]), frames_from)


def _fingerprint(folder: Path, names: list[str]) -> str:
    total = hashlib.sha256()
    for name in names:
        path = os.path.join(folder, name)
        status = os.stat(path, follow_symlinks=os.path.exists(path))
        total.update(ascii((name, status.st_size, status.st_mtime_ns)).encode())
    return total.hexdigest()
