"""A Video4Linux camera or capture card."""

import time
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av

from ..runtime.errors import VideoError, reason
from .frames import VideoFrame


class Camera:
    """The driver may give another mode than the one asked for; `mode` says what it gave."""

    def __init__(
        self,
        device: Path,
        size: tuple[int, int] | None = None,
        rate: float | None = None,
        input_format: str | None = None,
    ) -> None:
        self.device = device
        wanted = {
            "video_size": size and f"{size[0]}x{size[1]}",
            "framerate": rate,
            "input_format": input_format,
        }
        options = {name: str(value) for name, value in wanted.items() if value}
        try:
            self._container = av.open(str(device), format="v4l2", container_options=options)
        except (av.FFmpegError, ValueError) as error:
            asked = "".join(f", {name} {value}" for name, value in options.items())
            raise VideoError(f"{device}: cannot open the camera{asked}: {reason(error)}") from error
        stream = self._container.streams.video[0]
        self.rate = stream.guessed_rate or Fraction(30)
        codec = stream.codec_context
        kind = codec.pix_fmt if codec.name == "rawvideo" else codec.name
        self.mode = f"{stream.width}x{stream.height} at {float(self.rate):.4g} fps, {kind}"

    def __iter__(self) -> Iterator[VideoFrame]:
        """Frames until the camera goes away, which raises VideoError."""
        cause, index, origin = "it stopped sending frames", 0, None
        try:
            with self._container as container:
                for packet in container.demux(container.streams.video[0]):
                    try:
                        frames = packet.decode()
                    except av.InvalidDataError:  # USB cameras send a torn frame now and then
                        continue
                    for decoded in frames:
                        now = time.monotonic()
                        origin = now if origin is None else origin
                        yield VideoFrame(index, now - origin, decoded)
                        index += 1
        except av.FFmpegError as error:
            cause = reason(error)
        raise VideoError(f"{self.device}: lost the camera after {index} frames: {cause}")
