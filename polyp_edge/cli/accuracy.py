"""Accuracy figures as a terminal table."""

from typing import Any

from ..tables import format_table

_LABELS = {
    "dice": "Dice",
    "dice_at_default": "Dice at the threshold",
    "iou": "IoU",
    "f2": "F2",
    "mae": "MAE",
    "pranet_mdice": "PraNet's mDice",
    "pranet_miou": "PraNet's mIoU",
    "box_iou": "best box's IoU",
    "ap50": "AP50",
    "ap50_95": "AP50:95",
    "precision": "box precision",
    "recall": "box recall",
    "f1": "box F1",
    "sensitivity": "frame sensitivity",
    "specificity": "frame specificity",
}


def accuracy_table(sets: list[dict[str, Any]]) -> str:
    """A column for each set, with 95% intervals in brackets."""
    rows = [["", *(f"{entry['name']:17}" for entry in sets)]]
    rows += [
        [key.replace("_", " "), *(f"{entry[key]} {'':11}" for entry in sets)]
        for key in ("images", "with_masks", "boxes_only", "polyp_free", "unusable", "trained_on")
        if any(entry[key] for entry in sets)
    ]
    rows += [
        [label, *(_cell(entry, metric) for entry in sets)]
        for metric, label in _LABELS.items()
        if any(entry.get(metric) is not None for entry in sets)
    ]
    return format_table(rows)


def comparison_table(sets: list[dict[str, Any]]) -> str:
    rows = [["", "images", "difference", "95% interval", "t", "p"]]
    for entry in sets:
        for metric, label in _LABELS.items():
            if test := entry["differences"].get(metric):
                cells = ["-"] * 3
                if test["interval"]:
                    interval = "{:+.3f} to {:+.3f}".format(*test["interval"])
                    cells = [interval, f"{test['t']:.2f}", f"{test['p']:.2g}"]
                gap = f"{test['difference']:+.3f}"
                rows.append([f"{entry['name']}: {label}", str(test["images"]), gap, *cells])
    return format_table(rows)


def _cell(entry: dict[str, Any], metric: str) -> str:
    value = "-" if entry[metric] is None else f"{entry[metric]:.3f}"
    bounds = entry["intervals"].get(metric)
    interval = f"({bounds[0]:.2f}-{bounds[1]:.2f})" if bounds else ""
    return f"{value} {interval:11}"
