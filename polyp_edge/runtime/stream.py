"""Frames and timestamps in, tracked findings out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from .drawing import draw_findings
from .images import Channels, ImageInput
from .model import Model
from .result import Result
from .tracker import Track, Tracker


@dataclass(frozen=True)
class Update:
    timestamp: float
    result: Result  # this frame alone
    track_ids: list[int]  # one for each of `result.boxes`
    findings: list[Track]  # the confirmed tracks, including those in a short gap

    def to_dict(self) -> dict[str, Any]:
        findings = [
            {"id": t.id, "box": [round(edge, 2) for edge in t.box], "score": round(t.score, 4)}
            for t in self.findings
        ]
        return {
            "timestamp": round(self.timestamp, 6),
            **self.result.to_dict(),
            "track_ids": self.track_ids,
            "findings": findings,
        }

    def overlay(
        self, image: ImageInput, *, channels: Channels = "rgb", full_frame: bool = False
    ) -> Image.Image:
        """As `Result.overlay`, but of the confirmed findings, with their ids."""
        in_view = any(not track.missed for track in self.findings)
        return draw_findings(
            self.result.backdrop(image, channels, full_frame),
            self.result.mask if in_view else None,
            np.array([track.box for track in self.findings]),
            [f"#{track.id} {track.score:.2f}" for track in self.findings],
        )


class Stream:
    """One video's state. Several streams may share a model."""

    def __init__(self, model: Model, tracker: Tracker | None = None) -> None:
        self.model, self.tracker = model, tracker or Tracker()

    def push(self, frame: ImageInput, timestamp: float, *, channels: Channels = "rgb") -> Update:
        """`timestamp` is in seconds."""
        result = self.model.predict(frame, channels=channels)
        ids = self.tracker.update(result.boxes, result.scores, float(timestamp))
        findings = [track for track in self.tracker.tracks if track.confirmed]
        return Update(float(timestamp), result, ids, findings)
