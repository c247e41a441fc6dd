"""From a recipe to its Keras model."""

import keras

from ..recipes import HybSsdNet, MobilePolypNet, Network, PolypEdge, Recipe, Teacher
from . import (
    dinov2,
    hyb_ssdnet,
    inception_v4,
    mobile_polypnet,
    mobilenet_v2,
    mobilenet_v4,
    polypedge,
    teacher,
)
from .layers import freeze


def build(network: Network) -> keras.Model:
    """With random weights. Every network takes raw 0 to 255 RGB, and has named outputs."""
    match network:
        case PolypEdge():
            return polypedge.build(network)
        case MobilePolypNet():
            return mobile_polypnet.build(network)
        case HybSsdNet():
            return hyb_ssdnet.build(network)
        case Teacher():
            return teacher.build(network)


def load_imagenet(model: keras.Model, network: Network) -> None:
    match network:
        case PolypEdge():
            mobilenet_v4.load_imagenet(model)
        case MobilePolypNet(variant="pt"):
            mobilenet_v2.load_imagenet(model)
        case HybSsdNet():
            inception_v4.load_imagenet(model)
        case Teacher():
            dinov2.load_pretrained(model)


def freeze_stages(model: keras.Model, recipe: Recipe) -> None:
    """Fix the stem and the first stages, whose large maps are the slowest to train."""
    if stages := recipe.training.frozen_stages:
        freeze(model, ("stem", *(f"stage{stage}_" for stage in range(stages))))
