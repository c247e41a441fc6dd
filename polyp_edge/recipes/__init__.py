"""A recipe: the TOML file that says what network to build and how to train it."""

from .loading import load_recipe, parse_recipe
from .schema import (
    Augment,
    HybSsdNet,
    MobilePolypNet,
    Network,
    PolypEdge,
    Recipe,
    Teacher,
    Training,
)

__all__ = [
    "Augment",
    "HybSsdNet",
    "MobilePolypNet",
    "Network",
    "PolypEdge",
    "Recipe",
    "Teacher",
    "Training",
    "load_recipe",
    "parse_recipe",
]
