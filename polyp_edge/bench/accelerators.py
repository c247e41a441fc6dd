"""A compiled Keras model on each backend's GPU, behind one interface."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import keras

from ..runtime.arrays import Floats


@dataclass(frozen=True)
class Accelerated:
    upload: Callable[[Floats], Any]  # returns once the copy is done
    run: Callable[[Any], dict[str, Any]]  # returns once the outputs are ready
    peak_bytes: Callable[[], int | None]


def gpu_name() -> str | None:
    """The first GPU that Keras's backend can use, which is also where it puts a model."""
    match keras.backend.backend():
        case "tensorflow":
            import tensorflow as tf

            for gpu in tf.config.list_physical_devices("GPU"):
                return str(tf.config.experimental.get_device_details(gpu).get("device_name", "GPU"))
        case "jax":
            import jax

            if jax.default_backend() == "gpu":
                return str(jax.devices()[0].device_kind)
        case "torch":
            import torch

            if torch.cuda.is_available():
                return str(torch.cuda.get_device_name())
    return None


def accelerate(model: keras.Model) -> Accelerated:
    backends = {"tensorflow": _tensorflow, "jax": _jax, "torch": _torch}
    return backends[keras.backend.backend()](model)


def _tensorflow(model: keras.Model) -> Accelerated:
    import tensorflow as tf

    compiled = tf.function(lambda x: model(x, training=False), jit_compile=True, autograph=False)

    def finished(value: Any) -> Any:
        tf.test.experimental.sync_devices()
        return value

    return Accelerated(
        lambda batch: finished(tf.identity(batch)),
        lambda x: finished(compiled(x)),
        lambda: tf.config.experimental.get_memory_info("GPU:0")["peak"] if gpu_name() else None,
    )


def _jax(model: keras.Model) -> Accelerated:
    import jax

    groups = (model.trainable_variables, model.non_trainable_variables)
    values = [[variable.value for variable in group] for group in groups]
    compiled = jax.jit(lambda values, x: model.stateless_call(*values, x, training=False)[0])
    return Accelerated(
        lambda batch: jax.block_until_ready(jax.device_put(batch)),
        lambda x: jax.block_until_ready(compiled(values, x)),
        lambda: (jax.devices()[0].memory_stats() or {}).get("peak_bytes_in_use"),
    )


def _torch(model: keras.Model) -> Accelerated:
    import torch

    torch.set_grad_enabled(False)
    compiled = torch.compile(lambda x: model(x, training=False))
    on_gpu = torch.cuda.is_available()

    def finished(value: Any) -> Any:
        if on_gpu:
            torch.cuda.synchronize()
        return value

    return Accelerated(
        lambda batch: finished(keras.ops.convert_to_tensor(batch)),
        lambda x: finished(compiled(x)),
        lambda: torch.cuda.max_memory_allocated() if on_gpu else None,
    )
