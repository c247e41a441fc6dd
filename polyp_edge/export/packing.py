"""The first convolution, on four pixels at a time.

ONNX Runtime's quick integer kernel needs input channels in fours. On three it copies out every
window, which took over a quarter of a mobile network's time.
"""

import keras
import numpy as np
from keras import layers

PACK = 4


def with_packed_stem(folded: keras.Model) -> keras.Model:
    """The same function, reading each row as runs of four pixels. The reshapes copy nothing."""
    stem, _, relu = folded.layers[1:4]  # its BatchNorm is folded away
    _, height, width, colours = folded.input_shape
    if stem.padding != "same" or width % PACK:
        return folded
    kernel, bias = stem.get_weights()
    stride, channels = stem.strides[0], len(bias)
    before = 1 if stride == 1 else 0  # padding on the left: a pixel then, a run now
    runs, answers = 2 + before, PACK // stride
    packed = np.zeros((3, runs * PACK, colours, answers, channels), np.float32)
    for answer in range(answers):
        first = answer * stride + before * (PACK - 1)
        packed[:, first : first + 3, :, answer] = kernel

    image = keras.Input(folded.input_shape[1:], name="image")
    conv = layers.Conv2D(answers * channels, (3, runs), (stride, 1), "same")
    x = conv(layers.Reshape((height, width // PACK, PACK * colours))(image))
    conv.set_weights([packed.reshape(conv.kernel.shape), np.tile(bias, answers)])
    x = layers.Reshape(relu.output.shape[1:])(layers.ReLU(relu.max_value)(x))
    return keras.Model(image, keras.Model(relu.output, folded.output)(x))
