"""Write frames, and the Python runtime's answers on them, for the Kotlin tests to compare with.

Usage: expected.py MODEL OUT [DATA]
"""

import hashlib
import json
import sys
from collections.abc import Iterable
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

import inputs
import numpy as np

import polyp_edge
from polyp_edge.bench.report import run_bench
from polyp_edge.runtime.arrays import Array, Pixels
from polyp_edge.runtime.model import find_model

Json = dict[str, Any]
DECODED = (400, 300)  # the width and height of the frame that random outputs are placed in
SHARE_OF_BEST = 0.7  # of the best score: a threshold that leaves boxes whatever the weights


class Recorder:
    """Describes answers as JSON, with their arrays in raw files beside it."""

    def __init__(self, model: polyp_edge.Model, out: Path) -> None:
        self.model, self.out, self._names = model, out, count()

    def still(self, name: str, pixels: Pixels, crop: inputs.Crop = None) -> Json:
        picture = self.model.preprocess(pixels, crop).picture
        thresholds = [self.model.score_threshold, SHARE_OF_BEST * self._best_score(pixels, crop)]
        return {
            "name": name,
            "frame": self._frame(pixels),
            "given_crop": crop,
            "input_sha256": hashlib.sha256(picture.tobytes()).hexdigest(),
            "answers": [
                self._answer(t, self._at(t).predict(pixels, crop=crop)) for t in thresholds
            ],
        }

    def sequence(self, frames: list[Pixels]) -> Json:
        best = [self._best_score(pixels) for pixels in frames]
        threshold = SHARE_OF_BEST * float(np.median(best))
        stream = polyp_edge.Stream(self._at(threshold))
        steps = []
        for index, pixels in enumerate(frames):
            update = stream.push(pixels, index / 25)
            steps.append(
                {
                    "frame": self._frame(pixels),
                    "timestamp": update.timestamp,
                    "ids": update.track_ids,
                    "findings": [track.id for track in update.findings],
                    "tracks": [asdict(track) for track in stream.tracker.tracks],
                }
            )
        return {"threshold": threshold, "steps": steps}

    def decoding(self, crop: inputs.Crop, rng: np.random.Generator) -> Json:
        """The answer to random outputs, which need no trained network."""
        blank = np.zeros((DECODED[1], DECODED[0], 3), np.uint8)
        prepared = replace(self.model.preprocess(blank, crop), usable=True)
        outputs = inputs.random_outputs(self.model.infer(prepared.picture), rng)
        threshold = float(rng.choice([0.0, 0.1, 0.45, 0.9]))
        regions = self._at(threshold).postprocess(prepared, {"mask": outputs["mask"]})
        return {
            "frame_size": DECODED,
            "mask_only": self._answer(threshold, regions),
            "outputs": {name: self._save(values) for name, values in outputs.items()},
            "answer": self._answer(threshold, self._at(threshold).postprocess(prepared, outputs)),
        }

    def _at(self, threshold: float) -> polyp_edge.Model:
        return polyp_edge.Model(self.model.info, self.model.infer, threshold)

    def _best_score(self, pixels: Pixels, crop: inputs.Crop = None) -> float:
        return float(self._at(0.0).predict(pixels, crop=crop).scores.max(initial=0))

    def _answer(self, threshold: float, result: polyp_edge.Result) -> Json:
        return {
            "threshold": threshold,
            "boxes": result.boxes.tolist(),
            "scores": result.scores.tolist(),
            "crop": list(result.crop),
            "usable": result.usable,
            "mask": self._save(np.packbits(result.mask, bitorder="little")),
        }

    def _frame(self, pixels: Pixels) -> Json:
        return {"rgb": self._save(pixels), "width": pixels.shape[1], "height": pixels.shape[0]}

    def _save(self, values: Array) -> str:
        name = f"{next(self._names)}.raw"
        (self.out / name).write_bytes(values.tobytes())
        return name


def track(scene: Iterable[tuple[float, Array, Array]]) -> list[Json]:
    tracker = polyp_edge.Tracker()
    return [
        {
            "timestamp": timestamp,
            "boxes": boxes.tolist(),
            "scores": scores.tolist(),
            "ids": tracker.update(boxes, scores, timestamp),
            "tracks": [asdict(track) for track in tracker.tracks],
        }
        for timestamp, boxes, scores in scene
    ]


def main(model_file: Path, out: Path, data: Path | None = None) -> None:
    rng = np.random.default_rng(0)
    recorder = Recorder(polyp_edge.load(model_file, threads=1), out)
    bench = run_bench([find_model(model_file)], [1], (1920, 1080), 1)
    del bench["health"], bench["device"]["board"], bench["device"]["governor"]  # a Pi's alone
    del bench["results"][0]["latency_ms"]["engine_alone"]
    expected = {
        "info": asdict(recorder.model.info),
        "drawn": [recorder.still(*case) for case in inputs.drawn_frames(rng)],
        "decodings": [recorder.decoding(crop, rng) for crop in inputs.random_crops(*DECODED, rng)],
        "scenes": [track(inputs.random_scene(rng)) for _ in range(20)],
        "bench": bench,
    }
    if data is not None:
        expected["real"] = [recorder.still(*case) for case in inputs.real_frames(data)]
        expected["sequence"] = recorder.sequence(inputs.real_sequence(data))
    (out / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
