"""Gather frames' boxes into findings. Persistence ranks a finding, and never hides one."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..runtime.tracker import Tracker


@dataclass(slots=True)
class Finding:
    id: int
    start: float
    first_frame: int
    end: float = 0.0
    last_frame: int = 0
    frames: int = 0
    score: float = -1.0  # the best frame's, as are the next four
    best_frame: int = 0
    best_time: float = 0.0
    file: str = ""
    box: tuple[float, ...] = ()
    place: int = 0  # of the best frame's entry in the journal

    @property
    def priority(self) -> float:
        return self.score * (1 + math.log(self.frames) / 2)


class Tally:
    """Everything that the page needs, in memory that grows with the findings, not the frames."""

    def __init__(self) -> None:
        self.frames, self.duration = 0, 0.0
        self.unusable = 0
        self.unreadable: list[dict[str, Any]] = []
        self.blind: list[list[float]] = []  # [start, end] of each run of either kind
        self._was_blind = False
        self._findings: dict[int, Finding] = {}
        self._tracker = Tracker()

    def add(self, entry: dict[str, Any]) -> list[Finding]:
        """Count the next frame, and return the findings whose best frame it now is."""
        index, time = self.frames, entry["time"]
        self.frames, self.duration = index + 1, time
        blind = not entry.get("usable")
        if "error" in entry:
            self.unreadable.append({"frame": index, "file": entry["file"], "error": entry["error"]})
        else:
            self.unusable += blind
        if blind and self._was_blind:
            self.blind[-1][1] = time
        elif blind:
            self.blind.append([time, time])
        self._was_blind = blind

        boxes, scores = entry.get("boxes", []), entry.get("scores", [])
        ids = self._tracker.update(np.array(boxes).reshape(-1, 4), np.array(scores), time)
        improved = []
        for track, box, score in zip(ids, boxes, scores, strict=True):
            found = self._findings.setdefault(track, Finding(track, time, index))
            found.end, found.last_frame, found.frames = time, index, found.frames + 1
            if score > found.score:
                found.score, found.box, found.file = score, tuple(box), entry["file"]
                found.best_frame, found.best_time = index, time
                improved.append(found)
        return improved

    def ranked(self) -> list[Finding]:
        return sorted(self._findings.values(), key=lambda found: (-found.priority, found.id))
