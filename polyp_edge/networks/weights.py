"""Weights files: safetensors, with the recipe and the training data's terms in the header."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import keras
import numpy as np
import safetensors
import safetensors.numpy

from ..files import write_whole
from ..recipes import Recipe, parse_recipe
from ..runtime.arrays import Array
from ..runtime.bundled import bundled_file
from ..runtime.errors import ModelError, reason

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Weights:
    tensors: dict[str, Array]
    recipe: Recipe
    training_data: dict[str, str]  # name and terms
    trained_on: str  # see datasets/digests.py
    score_threshold: float | None = None  # set once an export has chosen it
    state: dict[str, Any] = field(default_factory=dict)  # the loop's, in a resumable checkpoint


def tensors_of(model: keras.Model, half: bool = False) -> dict[str, Array]:
    """With `half`, kernels are fp16. BatchNorm's statistics would overflow it, and are few."""
    tensors = {name: variable.numpy() for name, variable in _variables(model).items()}
    return {k: v.astype(np.float16) if half and v.ndim > 1 else v for k, v in tensors.items()}


def assign(
    model: keras.Model, weights: Weights, origin: object, optional: tuple[str, ...] = ()
) -> None:
    """Layers whose names start with one of `optional` are left alone if `weights` lacks them."""
    for name, variable in _variables(model).items():
        tensor = weights.tensors.get(name)
        if tensor is None and name.startswith(optional):
            continue
        if tensor is None or tensor.shape != tuple(variable.shape):
            found = "missing" if tensor is None else tensor.shape
            raise ModelError(
                f"{origin}: is for another network: {name} is {found}, not {tuple(variable.shape)}"
            )
        variable.assign(tensor.astype(np.float32))


def save_weights(path: Path, weights: Weights) -> None:
    header = {
        "format_version": FORMAT_VERSION,
        "recipe": weights.recipe.model_dump(),
        "training_data": weights.training_data,
        "trained_on": weights.trained_on,
        "score_threshold": weights.score_threshold,
        "state": weights.state,
    }
    tensors = {name: np.asarray(value, order="C") for name, value in weights.tensors.items()}
    write_whole(path, safetensors.numpy.save(tensors, {"polyp_edge": json.dumps(header)}))


def load_weights(name_or_path: str | Path) -> Weights:
    path = bundled_file(str(name_or_path), "fp16.safetensors") or Path(name_or_path)
    if not path.is_file():
        raise ModelError(f"{path}: no such weights file")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["polyp_edge"])
            tensors = file.get_tensors()
    except KeyError:
        raise ModelError(f"{path}: was not written by polyp-edge") from None
    except (OSError, ValueError, safetensors.SafetensorError) as error:
        raise ModelError(f"{path}: damaged, or not a weights file: {reason(error)}") from error
    if header["format_version"] > FORMAT_VERSION:
        raise ModelError(f"{path}: was written by a newer release; upgrade polyp-edge")
    recipe = parse_recipe(header["recipe"], path)
    rest = (header[key] for key in ("training_data", "trained_on", "score_threshold", "state"))
    return Weights(tensors, recipe, *rest)


def _variables(model: keras.Model) -> dict[str, keras.Variable]:
    return {f"{layer.name}/{v.name}": v for layer in model.layers for v in layer.weights}
