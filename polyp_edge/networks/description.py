"""What the runtime needs to know about a network."""

import keras

from ..runtime.modelfile import PREPROCESSING, ModelInfo
from .cost import count_flops
from .weights import Weights

UNTUNED_THRESHOLD = 0.3
NMS_IOU = 0.3  # polyps seldom overlap


def describe(model: keras.Model, weights: Weights, precision: str) -> ModelInfo:
    recipe = weights.recipe
    return ModelInfo(
        name=recipe.name,
        precision=precision,
        input_size=recipe.network.input_size,
        preprocessing=PREPROCESSING,
        outputs=sorted(model.output),
        anchors=recipe.network.anchor_levels(),
        score_threshold=weights.score_threshold or UNTUNED_THRESHOLD,
        nms_iou=NMS_IOU,
        parameters=model.count_params(),
        flops=count_flops(model),
        training_data=weights.training_data,
        trained_on=weights.trained_on,
        recipe=recipe.model_dump(),
    )
