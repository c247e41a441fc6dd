"""The same step on PyTorch's fused operators, in bfloat16 where the processor has it.

Keras's PyTorch backend spells BatchNorm and AdamW out as many small operators. This walks the
same Keras graph and updates the same Keras variables, so checkpoints are alike on any backend.
"""

from collections import defaultdict
from collections.abc import Callable

import keras
import torch
from keras import layers
from torch import Tensor
from torch.nn import functional
from torch.optim.adamw import adamw

from ..networks.dinov2 import HEADS, Attention, Gain
from ..recipes import Recipe
from ..runtime.arrays import Floats, Pixels
from .step import Step, in_encoder

Operator = Callable[..., Tensor]  # whether it is training, then a layer's inputs


class TorchStep(Step):
    def __init__(
        self,
        model: keras.Model,
        recipe: Recipe,
        hinted: bool = False,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__(model, recipe, hinted)
        self._device = model.weights[0].value.device
        self._dtype = dtype or (torch.bfloat16 if _has_bfloat16(self._device) else torch.float32)
        self._forward, self._answer = _translate(self.trainer), _translate(model)
        self._variables = self.trainer.trainable_variables
        self._groups = defaultdict(list)  # by their share of the rate, and whether they decay
        for index, variable in enumerate(self._variables):
            share = self.settings.encoder_rate if in_encoder(variable) else 1.0
            self._groups[share, variable.ndim > 1].append(index)

    def train(self, images: Pixels, targets: dict[str, Floats], rate: float) -> float:
        outputs = self._forward(torch.from_numpy(images).to(self._device, self._dtype), True)
        terms = [
            loss(torch.from_numpy(targets[name]).to(self._device), outputs[name]).mean()
            for name, loss in self.losses.items()
        ]
        terms += [v.regularizer(v.value) for v in self._variables if v.regularizer]
        total = torch.stack(terms).sum()
        values = [variable.value for variable in self._variables]
        gradients = [g.contiguous() for g in torch.autograd.grad(total, values)]
        with torch.no_grad():
            self._update(values, gradients, rate)
        return total.item()

    def predict(self, images: Pixels) -> dict[str, Floats]:
        with torch.no_grad():
            outputs = self._answer(torch.from_numpy(images).to(self._device, self._dtype), False)
        return {name: value.cpu().numpy() for name, value in outputs.items()}

    def _update(self, values: list[Tensor], gradients: list[Tensor], rate: float) -> None:
        steps, _, *moments = (variable.value for variable in self.optimizer.variables)
        excess = None
        if limit := self.settings.clip_norm:
            excess = (torch.nn.utils.get_total_norm(gradients) / limit).clamp(min=1)
        for (share, kernels), chosen in self._groups.items():
            adamw(
                [values[i] for i in chosen],
                [gradients[i] for i in chosen],
                [moments[2 * i] for i in chosen],
                [moments[2 * i + 1] for i in chosen],
                [],
                [steps.float() for _ in chosen],
                fused=True,
                grad_scale=excess.clone() if excess is not None else None,
                amsgrad=False,
                beta1=self.optimizer.beta_1,
                beta2=self.optimizer.beta_2,
                lr=rate * share,
                weight_decay=self.settings.weight_decay / share if kernels else 0.0,
                eps=self.optimizer.epsilon,
                maximize=False,
            )
        steps += 1


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _translate(model: keras.Model) -> Callable[[Tensor, bool], dict[str, Tensor]]:
    """The model as a function of an image batch, and of whether it is training."""
    plan = [
        (_operator(layer), [id(x) for x in keras.tree.flatten(layer.input)], id(layer.output))
        for layer in model.layers[1:]
    ]

    def run(images: Tensor, training: bool) -> dict[str, Tensor]:
        made = {id(model.input): images}
        for operator, inputs, output in plan:
            made[output] = y = operator(training, *(made[key] for key in inputs)).contiguous()
            if y.requires_grad:  # tensors in any other layout take slow paths
                y.register_hook(Tensor.contiguous)
        return {name: made[id(tensor)].float() for name, tensor in model.output.items()}

    return run


def _operator(layer: keras.Layer) -> Operator:
    match layer:
        case layers.Conv2D() | layers.DepthwiseConv2D():
            return _channels_first(_convolution(layer))
        case layers.BatchNormalization():
            return _channels_first(_batch_norm(layer))
        case layers.UpSampling2D(size=size, interpolation=mode):
            return _channels_first(lambda _, x: functional.interpolate(x, None, size, mode))
        case layers.ReLU(max_value=None):
            return lambda _, x: functional.relu(x)
        case layers.ReLU(max_value=ceiling):
            return lambda _, x: functional.hardtanh(x, 0, ceiling)
        case layers.Add():
            return lambda _, first, *rest: sum(rest, first)
        case layers.Maximum():  # torch.maximum's gradient is ten times slower
            return lambda _, a, b: a + functional.relu(b - a)
        case layers.Dropout():
            return lambda training, x: layer.call(x, training)
        case layers.Dense(kernel=kernel, bias=bias):
            return lambda _, x: functional.linear(x, _like(kernel, x).T, _like(bias, x))
        case layers.LayerNormalization(gamma=gamma, beta=beta, epsilon=epsilon):
            return lambda _, x: functional.layer_norm(
                x, x.shape[-1:], _like(gamma, x), _like(beta, x), epsilon
            )
        case Gain(gamma=gamma):
            return lambda _, x: x * _like(gamma, x)
        case Attention():
            return lambda _, x: _attend(x)
        case layers.Rescaling(scale=scale, offset=offset):
            return lambda _, x: x * scale + offset
    if layer.weights:  # which are float32
        return lambda _, x: layer(x).to(x.dtype)
    return lambda _, *xs: layer.call(list(xs) if len(xs) > 1 else xs[0])


def _like(variable: keras.Variable, x: Tensor) -> Tensor:
    value: Tensor = variable.value
    return value.to(x.dtype)


def _attend(x: Tensor) -> Tensor:
    """Spelt out, since PyTorch's fused attention is slow in bfloat16 on a CPU."""
    query, key, value = x.unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4).contiguous()
    weights = (query * query.shape[-1] ** -0.5 @ key.mT).softmax(-1)
    return (weights @ value).transpose(1, 2).flatten(2)


def _channels_first(operator: Operator) -> Operator:
    """Keras's (N, H, W, C) is PyTorch's channels-last layout, so the permutations copy nothing."""
    return lambda training, x: operator(training, x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


def _batch_norm(layer: keras.Layer) -> Operator:
    gamma, beta, mean, variance = (variable.value for variable in layer.weights)
    learns, rate, epsilon = layer.trainable, 1 - layer.momentum, layer.epsilon

    def normalise(training: bool, x: Tensor) -> Tensor:
        learning = training and learns
        return functional.batch_norm(x, mean, variance, gamma, beta, learning, rate, epsilon)

    return normalise


def _convolution(layer: keras.Layer) -> Operator:
    depthwise = isinstance(layer, layers.DepthwiseConv2D)
    kernel, bias = layer.kernel.value, layer.bias.value if layer.use_bias else None
    axes, groups = ((2, 3, 0, 1), kernel.shape[2]) if depthwise else ((3, 2, 0, 1), 1)
    strides, rows, columns = layer.strides, 0, 0
    if layer.padding == "same":
        sides = zip(layer.input.shape[1:3], layer.kernel_size, strides, strict=True)
        rows, columns = (max(0, size - 1 - (length - 1) % step) for length, size, step in sides)
    # oneDNN has no quick bfloat16 gradient for a large or strided depthwise kernel.
    needs_float = depthwise and (layer.kernel_size[0] > 3 or strides[0] > 1)

    def convolve(_: bool, x: Tensor) -> Tensor:
        if rows % 2 or columns % 2:  # Keras puts the odd one at the end
            x = functional.pad(x, (0, columns % 2, 0, rows % 2))
        dtype = torch.float32 if needs_float else x.dtype
        filters = kernel.permute(axes).to(dtype, memory_format=torch.channels_last)
        shift = None if bias is None else bias.to(dtype)
        y = functional.conv2d(
            x.to(dtype), filters, shift, strides, (rows // 2, columns // 2), 1, groups
        )
        return y.to(x.dtype)

    return convolve
