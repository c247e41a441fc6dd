"""Read a video file to its end, or to its damage."""

import contextlib
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer

from ..runtime.errors import VideoError, reason
from ..runtime.images import check_size
from .frames import Orientation, VideoFrame

# Only true containers: a playlist under a video's name would have FFmpeg open other addresses.
_CONTAINERS = {"format_whitelist": "mov,matroska,avi"}
_SHORTFALL = 0.1  # seconds that a whole file may lack of its stated length


class VideoFile:
    """Iterating yields the frames, and raises VideoError where the file is damaged."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as container:
            stream = container.streams.video[0]
            check_size(stream.width or 1, stream.height or 1, str(path))
            self.rate = stream.guessed_rate or Fraction(25)
            self.frame_count = stream.frames or None

    def __iter__(self) -> Iterator[VideoFrame]:
        count, timestamp, origin = 0, 0.0, 0.0
        orientation = Orientation()
        with self._open() as container:
            try:
                for decoded, time in self._decode(container):
                    if count:
                        timestamp = max(timestamp, time - origin)
                    else:
                        origin, orientation = time, Orientation.of(decoded)
                    yield VideoFrame(count, timestamp, decoded, orientation)
                    count += 1
            except (av.FFmpegError, EOFError) as error:
                where = (
                    f"after frame {count - 1}, at {timestamp:.2f} s" if count else "at its start"
                )
                raise VideoError(
                    f"{self.path}: damaged or truncated {where}: {reason(error)}"
                ) from error
        if not count:
            raise VideoError(f"{self.path}: holds no frames")

    def _decode(self, container: InputContainer) -> Iterator[tuple[av.VideoFrame, float]]:
        """Frames and their times. Raises EOFError, after the last good one, if some are lost."""
        stream = container.streams.video[0]
        reached, time = 0.0, -1 / float(self.rate)
        cut = False
        # AVI has no presentation times, and frames leave the decoder in the packets' rhythm.
        ticks: list[float] = []
        for packet in _then_flush(container):
            if packet is not None:
                if cut := packet.is_corrupt:
                    continue
                start = packet.dts if packet.pts is None else packet.pts
                unit = packet.stream.time_base or 0
                reached = max(reached, float(((start or 0) + (packet.duration or 0)) * unit))
                if packet.stream.index != stream.index:
                    continue
                if container.format.name == "avi":
                    ticks.append(float((packet.dts or 0) * unit))
            for decoded in stream.codec_context.decode(packet):
                if decoded.is_corrupt:
                    raise EOFError("a frame is incomplete")
                if ticks:
                    time = ticks.pop(0)
                elif decoded.pts is None:
                    time += 1 / float(self.rate)
                else:
                    time = float(decoded.pts * (stream.time_base or 0))
                yield decoded, time
        stated = (container.duration or 0) / av.time_base
        if container.format.name == "avi":  # FFmpeg shortens a cut AVI's duration to fit
            stated = float(stream.frames * (stream.time_base or 0))
        if cut or stated - reached > max(_SHORTFALL, 1.5 / self.rate):
            raise EOFError(f"the file should last {stated:.2f} s")

    @contextlib.contextmanager
    def _open(self) -> Iterator[InputContainer]:
        try:
            container = av.open(
                f"file:{self.path}", container_options=_CONTAINERS, metadata_errors="ignore"
            )
        except av.FFmpegError as error:
            unreadable = isinstance(error, OSError)
            cause = reason(error) if unreadable else "empty, truncated, or not MP4, MOV, MKV or AVI"
            raise VideoError(f"{self.path}: cannot read the video: {cause}") from error
        with container:
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise VideoError(f"{self.path}: holds no video that can be decoded")
            yield container


def _then_flush(container: InputContainer) -> Iterator["av.Packet[av.stream.Stream] | None"]:
    """Every stream's packets up to the first incomplete one, then None to drain the decoder."""
    for packet in container.demux():
        if packet.size:
            yield packet
            if packet.is_corrupt:
                break
    yield None
