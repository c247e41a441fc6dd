"""The learning-curve plot."""

import io

from matplotlib.figure import Figure

from .validate import FIGURES


def plot_curve(history: list[dict[str, float]]) -> bytes:
    """A PNG of the training loss and the validation figures against the step."""
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    loss, scores = figure.subplots(1, 2)
    steps = [row["step"] for row in history]
    loss.plot(steps, [row["loss"] for row in history], marker=".")
    for key, label in FIGURES.items():
        if key in history[0]:
            scores.plot(steps, [row[key] for row in history], marker=".", label=label)
    scores.legend()
    for axes, title in ((loss, "Training loss"), (scores, "Validation")):
        axes.set(title=title, xlabel="step")
        axes.grid(alpha=0.3)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    return png.getvalue()
