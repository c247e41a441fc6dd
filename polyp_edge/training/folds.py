"""K-fold cross-validation: a run for each fold, and their spread."""

import json
import logging
import statistics
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..files import refuse_overwrite, write_json
from .data import Sources
from .run import Run
from .validate import FIGURES

log = logging.getLogger(__name__)
FORMAT_VERSION = 1


def cross_validate(
    train: Callable[[Sources, Path], Run], sources: Sources, out: Path, folds: int, overwrite: bool
) -> dict[str, Any]:
    """A fold's figures are its last validation's, since its best was chosen on that very fold."""
    report_file = out / "cross-validation.json"
    refuse_overwrite([report_file], overwrite)
    results = []
    for fold in range(folds):
        log.info("fold %d of %d", fold + 1, folds)
        run = train(replace(sources, fold=(fold, folds)), out / f"fold-{fold + 1}")
        last = json.loads(run.history.read_bytes())[-1]
        results.append({name: last[name] for name in FIGURES if name in last})
    columns = {name: [fold[name] for fold in results if name in fold] for name in FIGURES}
    columns = {name: values for name, values in columns.items() if len(values) > 1}
    report = {
        "format_version": FORMAT_VERSION,
        "folds": results,
        "mean": {name: statistics.mean(values) for name, values in columns.items()},
        "standard_deviation": {name: statistics.stdev(values) for name, values in columns.items()},
    }
    write_json(report_file, report)
    return report
