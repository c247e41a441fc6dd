"""Accuracy to set beside speed."""

from collections.abc import Sequence
from typing import Any

from ..datasets.samples import Dataset
from ..evaluation.predictors import from_model
from ..evaluation.report import build_report, score_set
from ..runtime.engines import default_threads, open_engine
from ..runtime.model import Model
from ..runtime.modelfile import ModelFile


def with_accuracy(
    report: dict[str, Any], files: Sequence[ModelFile], datasets: Sequence[Dataset]
) -> dict[str, Any]:
    """Each row gains its file's `sets` from `evaluate`, and the report the unreadable images."""
    scores = {}
    for file in files:
        predictor = from_model(Model(file.info, open_engine(file, default_threads())))
        sets = [score_set(dataset, predictor) for dataset in datasets]
        scores[file.info.sha256] = build_report(sets, file.info.score_threshold)
    results = [row | {"accuracy": scores[row["sha256"]]["sets"]} for row in report["results"]]
    return report | {"results": results, "errors": scores[files[0].info.sha256]["errors"]}
