"""A training run's folder."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ..datasets.samples import Boxes, Sample
from ..files import write_json
from ..runtime.errors import PolypEdgeError, reason

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Split:
    training: list[Sample]
    validation: list[Sample]


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.split_file = folder / "split.json"
        self.best = folder / "best.safetensors"
        self.last = folder / "last.safetensors"
        self.history = folder / "history.json"
        self.curve = folder / "learning-curve.png"
        self.files = [self.split_file, self.best, self.last, self.history, self.curve]

    def save_split(self, split: Split) -> None:
        record = {
            "format_version": FORMAT_VERSION,
            "training": [_to_record(sample) for sample in split.training],
            "validation": [_to_record(sample) for sample in split.validation],
        }
        write_json(self.split_file, record)

    def load_split(self) -> Split:
        try:
            record = json.loads(self.split_file.read_bytes())
            if record["format_version"] > FORMAT_VERSION:
                raise PolypEdgeError(f"{self.folder}: is from a newer release; upgrade polyp-edge")
            return Split(
                *([_from_record(r) for r in record[k]] for k in ("training", "validation"))
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise PolypEdgeError(
                f"{self.split_file}: cannot read the training run: {reason(error)}"
            ) from error


def absolute(sample: Sample) -> Sample:
    """The sample as a run stores it, so that export finds it from any working directory."""
    boxes = sample.boxes and replace(sample.boxes, file=str(Path(sample.boxes.file).resolve()))
    mask = sample.mask and sample.mask.resolve()
    return replace(sample, image=sample.image.resolve(), mask=mask, boxes=boxes)


def _to_record(sample: Sample) -> dict[str, Any]:
    return asdict(sample) | {"image": str(sample.image), "mask": sample.mask and str(sample.mask)}


def _from_record(record: dict[str, Any]) -> Sample:
    mask = Path(record["mask"]) if record["mask"] else None
    boxes = Boxes(**record["boxes"]) if record["boxes"] else None
    return Sample(Path(record["image"]), mask, boxes, record["declared_polyp"])
