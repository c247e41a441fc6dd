"""Score MODELS, each a bundled name (on both engines) or a file, on the test sets, into OUT."""

import json
from pathlib import Path
from typing import Any

import click
import numpy as np

import polyp_edge
from polyp_edge.datasets.layouts import declared_frames, find_datasets, keep_listed
from polyp_edge.evaluation.predictors import from_model
from polyp_edge.evaluation.report import build_report, score_set
from polyp_edge.evaluation.scoring import Scored, summarise
from polyp_edge.files import write_json
from polyp_edge.runtime.boxes import iou
from polyp_edge.runtime.bundled import bundled_names
from polyp_edge.runtime.engines import SUFFIXES
from polyp_edge.runtime.model import find_model
from polyp_edge.video.reader import VideoFile

MASKED = ("Kvasir", "CVC-ClinicDB", "CVC-ColonDB")
SIZES = {"under 2%": 0.0, "2 to 10%": 0.02, "10% and over": 0.1}  # the least share of the image
THRESHOLDS = np.arange(1, 10) / 10
ON_POLYP_IOU = 0.2


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.argument("out", type=Path)
@click.argument("models", nargs=-1, required=True)
def main(data: Path, out: Path, models: tuple[str, ...]) -> None:
    results = {}
    for name in models:
        for engine in SUFFIXES if name in bundled_names() else [find_model(name).engine]:
            model = polyp_edge.load(name, engine=engine)
            results[f"{engine} {model.info.precision}"] = score(model, data)
    write_json(out, results)


def score(model: polyp_edge.Model, data: Path) -> dict[str, Any]:
    datasets = [find_datasets(data / "test" / name)[0] for name in MASKED]
    datasets.append(declared_frames(data / "frames" / "polyp-test", polyp=True))
    datasets.append(declared_frames(data / "frames" / "polyp-free-test", polyp=False))
    sets = [score_set(dataset, from_model(model)) for dataset in datasets]
    report = build_report(sets, model.score_threshold)

    listed = set(keep_listed(datasets[2:3], data / "lists" / "cvc-300.txt")[0].samples)
    subset = [image for image in sets[2].images if image.sample in listed]
    report["sets"].insert(3, summarise("CVC-300", subset, model.score_threshold))
    curve = [
        {
            "threshold": threshold,
            "sensitivity": np.mean([image.flagged(threshold) for image in sets[3].images]),
            "specificity": np.mean([not image.flagged(threshold) for image in sets[4].images]),
        }
        for threshold in THRESHOLDS
    ]
    masked = [image for scored in sets[:3] for image in scored.images]
    return {"model": model.info.name, "sha256": model.info.sha256, **report} | {
        "by_size": by_size(masked, model.score_threshold),
        "curve": curve,
        "clip": follow_clip(model, data / "video"),
    }


def by_size(images: list[Scored], threshold: float) -> list[dict[str, Any]]:
    shares = [np.asarray(image.sample.read()[1].mask).mean() for image in images]
    places = np.digitize(shares, list(SIZES.values())) - 1
    return [
        summarise(name, [images[at] for at in np.flatnonzero(places == place)], threshold)
        for place, name in enumerate(SIZES)
    ]


def follow_clip(model: polyp_edge.Model, folder: Path) -> dict[str, Any]:
    labels = json.loads((folder / "clip-boxes.json").read_text())["frames"]
    stream = polyp_edge.Stream(model)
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
