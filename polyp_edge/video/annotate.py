"""Run frames through a stream, into JSON lines and an annotated video."""

import json
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

from PIL import Image

from ..files import writing
from ..runtime.errors import VideoError
from ..runtime.stream import Stream
from .frames import VideoFrame
from .writer import video_writer


@dataclass(frozen=True)
class Targets:
    lines: Path | None = None
    video: Path | None = None
    full_frame: bool = False
    show: Callable[[Image.Image], None] | None = None


def annotate(
    source: str, frames: Iterable[VideoFrame], rate: Fraction, stream: Stream, targets: Targets
) -> Generator[dict[str, Any], None, None]:
    """Yields each frame's record. If the source fails, the files are finished and it is raised."""
    failures: list[VideoError] = []

    def until_failure() -> Iterator[VideoFrame]:
        try:
            yield from frames
        except VideoError as error:
            failures.append(error)

    good = until_failure()
    if first := next(good, None):
        with ExitStack() as files:
            lines = targets.lines and files.enter_context(writing(targets.lines))
            write = targets.video and files.enter_context(video_writer(targets.video, rate))
            for frame in chain([first], good):
                pixels = frame.pixels()
                update = stream.push(pixels, frame.timestamp)
                record = {"source": source, "frame": frame.index, **update.to_dict()}
                if lines:
                    lines.write(json.dumps(record).encode() + b"\n")
                if write or targets.show:
                    picture = update.overlay(pixels, full_frame=targets.full_frame)
                    if write:
                        write(picture, frame.timestamp)
                    if targets.show:
                        targets.show(picture)
                yield record
    if failures:
        raise failures[0]
