"""The Keras model as the one TensorFlow function that both formats are converted from."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from ..runtime.arrays import Pixels
from ..runtime.engines import Outputs


class Graph:
    """Batch 1, with named outputs. Calling it runs the float model as an engine."""

    def __init__(self, model: keras.Model) -> None:
        self.model = model
        self.signature = [tf.TensorSpec((1, *model.input_shape[1:]), tf.float32, "image")]

        def serve(image: Any) -> Any:
            return model(image, training=False)

        self.function = tf.function(serve, self.signature, autograph=False)

    def __call__(self, picture: Pixels) -> Outputs:
        outputs = self.function(picture[None].astype(np.float32))
        return {name: value.numpy()[0] for name, value in outputs.items()}
