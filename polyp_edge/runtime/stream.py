"""Frames and timestamps in, tracked findings out."""

from dataclasses import dataclass
from typing import Any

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
