"""One training step, as Keras takes it on any backend."""

import keras
import numpy as np
from keras import KerasTensor, layers, ops

from ..recipes import Recipe
from ..runtime.arrays import Floats, Pixels
from .hints import hint_head
from .losses import frame_loss, hint_loss, losses_for
from .peaks import peak_head
from .targets import mask_target_size


def in_encoder(variable: keras.Variable) -> bool:
    return bool(variable.path.startswith(("stem", "stage")))


class AdamW(keras.optimizers.AdamW):  # type: ignore[misc]
    """With a rate of its own for the encoder. Weight decay keeps the common one."""

    encoder_rate = 1.0

    def update_step(
        self, gradient: KerasTensor, variable: keras.Variable, learning_rate: KerasTensor
    ) -> None:
        own = self._trainable_variables[self._get_variable_index(variable)]
        share = self.encoder_rate if in_encoder(own) else 1.0
        super().update_step(gradient, variable, learning_rate * share)


class Step:
    def __init__(self, model: keras.Model, recipe: Recipe, hinted: bool = False) -> None:
        self.model, self.settings = model, recipe.training
        self.losses = losses_for(recipe.network)
        self.optimizer = AdamW(
            weight_decay=self.settings.weight_decay,
            global_clipnorm=self.settings.clip_norm or None,
        )
        self.optimizer.encoder_rate = self.settings.encoder_rate
        self.optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])

        outputs = {}  # lined up with a batch's targets
        if "box" in self.losses:
            outputs["box"] = layers.Concatenate()([model.output["boxes"], model.output["scores"]])
            if share := self.settings.frame_weight:
                boxes = self.losses["box"]
                self.losses["box"] = lambda *pair: boxes(*pair) + share * frame_loss(*pair)
        if "mask" in self.losses:
            outputs["mask"] = mask = model.output["mask"]
            if (factor := mask_target_size(recipe.network) // mask.shape[1]) > 1:
                outputs["mask"] = layers.UpSampling2D(factor, interpolation="bilinear")(mask)
        if hinted:
            outputs["hint"] = hint_head(model)
            self.losses["hint"] = lambda *pair: self.settings.hint_weight * hint_loss(*pair)
        if (weight := self.settings.peak_weight) and (peaks := peak_head(model)) is not None:
            outputs["peak"] = peaks
            self.losses["peak"] = lambda _, excess: weight * ops.sum(excess, axis=1)
        self.trainer = keras.Model(model.input, outputs)
        # XLA is slower than oneDNN on a CPU; JAX is always compiled.
        compiled = keras.backend.backend() == "jax"
        self.trainer.compile(self.optimizer, self.losses, jit_compile=compiled)
        # JAX pairs variables by position, and the trainer orders them unlike the model.
        self.optimizer.build(self.trainer.trainable_variables)

    def train(self, images: Pixels, targets: dict[str, Floats], rate: float) -> float:
        """Update the weights, and return the loss before that."""
        self.optimizer.learning_rate = rate
        targets = {name: targets[name] for name in self.losses}
        logs = self.trainer.train_on_batch(images.astype(np.float32), targets, return_dict=True)
        self.trainer.reset_metrics()
        return float(logs["loss"])

    def predict(self, images: Pixels) -> dict[str, Floats]:
        return self.model.predict_on_batch(images.astype(np.float32))


def make_step(model: keras.Model, recipe: Recipe, hinted: bool = False) -> Step:
    if keras.backend.backend() != "torch":
        return Step(model, recipe, hinted)
    from .torch_step import TorchStep

    return TorchStep(model, recipe, hinted)
