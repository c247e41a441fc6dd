"""Score the shipped model on the test sets, on both engines, into models/NAME/results.json."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import click
import numpy as np

import polyp_edge
from polyp_edge.files import write_json
from polyp_edge.runtime.boxes import iou
from polyp_edge.video.reader import VideoFile

NAME = "polypedge-s"
ON_POLYP_IOU = 0.2


@click.command(help=__doc__)
@click.argument("data", type=Path)
def main(data: Path) -> None:
    test, frames = data / "test", data / "frames"
    sets: list[object] = [test / name for name in ("Kvasir", "CVC-ClinicDB", "CVC-ColonDB")]
    sets += ["--polyp", frames / "polyp-test", "--polyp-free", frames / "polyp-free-test"]
    results = {}
    for engine in ("litert", "onnx"):
        report = evaluate(engine, *sets)
        subset = evaluate(engine, test / "CVC-ColonDB", "--only", data / "lists" / "cvc-300.txt")
        report["sets"].insert(3, subset["sets"][0] | {"name": "CVC-300"})
        results[engine] = report | {"clip": follow_clip(engine, data / "video")}
    write_json(Path(__file__).parents[1] / "models" / NAME / "results.json", results)


def evaluate(engine: str, *args: object) -> dict[str, Any]:
    command = [sys.executable, "-m", "polyp_edge", "evaluate", "--json", "--engine", engine]
    return json.loads(subprocess.check_output([*command, "--model", NAME, *map(str, args)]))


def follow_clip(engine: str, folder: Path) -> dict[str, Any]:
    labels = json.loads((folder / "clip-boxes.json").read_text())["frames"]
    stream = polyp_edge.Stream(polyp_edge.load(NAME, engine=engine))
    boxed, confirmed = 0, []
    for frame, label in zip(VideoFile(folder / "clip.mp4"), labels, strict=True):
        truth = np.array([item["bbox"] for item in label]).reshape(-1, 4)
        update = stream.push(frame.pixels(), frame.timestamp)
        boxed += bool((iou(update.result.boxes, truth) > ON_POLYP_IOU).any())
        tracked = np.array([track.box for track in update.findings]).reshape(-1, 4)
        if (iou(tracked, truth) > ON_POLYP_IOU).any():
            confirmed.append(frame.timestamp)
    return {
        "frames": len(labels),
        "frames_with_a_polyp_boxed": boxed,
        "first_confirmed_polyp_s": min(confirmed, default=None),
    }


if __name__ == "__main__":
    main()
