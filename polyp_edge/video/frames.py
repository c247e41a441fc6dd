"""A decoded frame, turned into upright pixels only if it is used."""

from dataclasses import dataclass

import av
import numpy as np

from ..runtime.arrays import Pixels


@dataclass(frozen=True)
class Orientation:
    transpose: bool = False
    step_x: int = 1
    step_y: int = 1

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Orientation":
        """From the display matrix, which says both turns and mirrors."""
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        transpose = abs(b) > abs(a)
        x, y = (c, b) if transpose else (a, d)
        return cls(transpose, -1 if x < 0 else 1, -1 if y < 0 else 1)


@dataclass(frozen=True)
class VideoFrame:
    index: int
    timestamp: float  # seconds since the first frame
    decoded: av.VideoFrame
    orientation: Orientation = Orientation()

    def pixels(self) -> Pixels:
        stored = np.asarray(self.decoded.to_ndarray(format="rgb24"), np.uint8)
        turned = stored.swapaxes(0, 1) if self.orientation.transpose else stored
        return turned[:: self.orientation.step_y, :: self.orientation.step_x]
