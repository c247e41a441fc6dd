"""Write pictures to an H.264 MP4 at their own timestamps, with no metadata."""

import contextlib
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import Colorspace
from PIL import Image

from ..files import writing
from ..runtime.errors import VideoError, reason

_TICK = Fraction(1, 90_000)
_SMPTE170M = 6  # FFmpeg's tag for the ITU601 matrix


@contextlib.contextmanager
def video_writer(path: Path, rate: Fraction) -> Iterator[Callable[[Image.Image, float], None]]:
    """Gives `write(picture, timestamp)`. The file gets its name when the block ends well."""
    try:
        with writing(path) as file, av.open(file, "w", format="mp4") as container:
            stream = container.add_stream("libx264", rate, {"preset": "veryfast", "crf": "20"})
            stream.pix_fmt = "yuv420p"
            stream.time_base = stream.codec_context.time_base = _TICK
            stream.codec_context.colorspace = _SMPTE170M
            stream.codec_context.max_b_frames = 0  # they upset the length of a variable-rate file
            last = -1

            def write(picture: Image.Image, timestamp: float) -> None:
                nonlocal last
                width, height = picture.size
                even = picture.crop((0, 0, width + width % 2, height + height % 2))
                if last < 0:
                    stream.width, stream.height = even.size
                frame = av.VideoFrame.from_ndarray(np.asarray(even), format="rgb24").reformat(
                    stream.width, stream.height, "yuv420p", dst_colorspace=Colorspace.ITU601
                )
                last = max(last + 1, round(timestamp / _TICK))
                frame.pts, frame.time_base = last, _TICK
                container.mux(stream.encode(frame))

            yield write
            container.mux(stream.encode(None))
    except av.FFmpegError as error:
        raise VideoError(f"{path}: cannot write: {reason(error)}") from error
