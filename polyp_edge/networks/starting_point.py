"""What `--weights` names."""

from pathlib import Path

from ..recipes import Recipe
from .tf_checkpoint import checkpoint_prefix, read_checkpoint
from .weights import Weights, load_weights


def find_weights(name_or_path: str | Path, recipe: Recipe) -> Weights:
    """A bundled model's, a weights file, or a TensorFlow checkpoint of `recipe`'s network."""
    prefix = checkpoint_prefix(Path(name_or_path))
    return read_checkpoint(prefix, recipe) if prefix else load_weights(name_or_path)
