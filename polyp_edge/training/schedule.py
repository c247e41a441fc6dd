"""How far a run has come, by steps or by the clock, and the learning rate there."""

import math
from dataclasses import dataclass

WARM_UP = 0.03
DROPS = (0.5, 0.8)  # Hyb-SSDNet's


@dataclass
class Schedule:
    steps: int
    minutes: float | None  # replaces `steps` when given
    step: int = 0
    seconds: float = 0.0
    progress: float = 0.0

    def advance(self, seconds: float) -> None:
        """Count a step that took `seconds`, with whatever ran since the last one."""
        self.step += 1
        if self.minutes is None:
            self.progress = min(1.0, self.step / self.steps)
        else:
            left = self.minutes * 60 - self.seconds
            self.progress = (
                1.0 if seconds >= left else self.progress + (1 - self.progress) * seconds / left
            )
        self.seconds += seconds

    def rate(self, kind: str) -> float:
        """The share of the peak learning rate. A cosine has a short warm-up, and ends at zero."""
        if kind == "constant":
            return 1.0
        if kind == "steps":
            return 0.1 ** sum(self.progress >= drop for drop in DROPS)
        warm = min(1.0, 0.02 + self.progress / WARM_UP, (self.step + 1) / 20)
        return warm * (1 + math.cos(math.pi * self.progress)) / 2
