"""Link boxes from frame to frame, so that a finding that persists stands out from a flicker."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats
from .boxes import iou
from .errors import SettingError

CONFIRM_AFTER = 0.15
MAX_GAP = 0.4
MATCH_IOU = 0.1
GAP_FRAMES = 2  # always survived, however slow the frames come
SMOOTHING_SECONDS = 0.05
_ROUNDING = 1e-6  # so that five steps of 0.04 s make 0.2 s

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Track:
    id: int
    box: Box  # smoothed
    score: float  # at the last sighting
    first_seen: float
    last_seen: float
    seen_for: float  # seconds in view, not counting gaps
    missed: int  # frames since the last sighting
    confirmed: bool


class Tracker:
    """A track is confirmed after `confirm_after` seconds in view, and outlives `max_gap` unseen."""

    def __init__(self, confirm_after: float = CONFIRM_AFTER, max_gap: float = MAX_GAP) -> None:
        for name, seconds in (("confirm_after", confirm_after), ("max_gap", max_gap)):
            if not (isinstance(seconds, int | float) and seconds >= 0):
                raise SettingError(f"{name} must be 0 or more seconds, not {seconds!r}")
        self.confirm_after, self.max_gap = confirm_after, max_gap
        self.tracks: tuple[Track, ...] = ()  # oldest first
        self._next_id = 1
        self._now = -math.inf

    def update(self, boxes: Floats, scores: Floats, timestamp: float) -> list[int]:
        """Take one frame's boxes, best first, and return each one's track id."""
        if not (math.isfinite(timestamp) and timestamp >= self._now):
            raise SettingError(
                f"timestamps are seconds that never go back, but {timestamp} follows {self._now}"
            )
        self._now = timestamp
        if not (len(boxes) or self.tracks):  # as in most frames
            return []
        alive = [track for track in self.tracks if self._survives(track)]
        overlap = iou(boxes.astype(float), np.array([t.box for t in alive]).reshape(-1, 4))
        tracks = {track.id: replace(track, missed=track.missed + 1) for track in alive}
        ids = []
        for box, score, row in zip(boxes.tolist(), scores.tolist(), overlap, strict=True):
            if row.max(initial=0) >= MATCH_IOU:
                track = self._follow(alive[int(row.argmax())], box, score)
                overlap[:, row.argmax()] = 0
            else:
                track = self._start(box, score)
            tracks[track.id] = track
            ids.append(track.id)
        self.tracks = tuple(t for t in tracks.values() if self._survives(t))
        return ids

    def _survives(self, track: Track) -> bool:
        unseen = self._now - track.last_seen
        return track.missed <= GAP_FRAMES or unseen <= self.max_gap + _ROUNDING

    def _start(self, box: list[float], score: float) -> Track:
        left, top, right, bottom = box
        self._next_id += 1
        return Track(
            id=self._next_id - 1,
            box=(left, top, right, bottom),
            score=score,
            first_seen=self._now,
            last_seen=self._now,
            seen_for=0.0,
            missed=0,
            confirmed=self.confirm_after == 0,
        )

    def _follow(self, track: Track, box: list[float], score: float) -> Track:
        elapsed = self._now - track.last_seen
        kept = math.exp(-elapsed / SMOOTHING_SECONDS)
        left, top, right, bottom = (
            kept * old + (1 - kept) * new for old, new in zip(track.box, box, strict=True)
        )
        seen_for = track.seen_for + (0 if track.missed else elapsed)
        return replace(
            track,
            box=(left, top, right, bottom),
            score=score,
            last_seen=self._now,
            seen_for=seen_for,
            missed=0,
            confirmed=seen_for + _ROUNDING >= self.confirm_after,
        )
