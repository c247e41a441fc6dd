package polypedge.support

import polypedge.AnchorLevel
import polypedge.Engine
import polypedge.ModelInfo
import polypedge.Tensor

/** A model with one anchor in each quarter of the crop. */
val TINY = ModelInfo(
    name = "tiny",
    precision = "fp32",
    inputSize = 64,
    preprocessing = emptyMap(),
    outputs = listOf("boxes", "mask", "scores"),
    anchors = listOf(AnchorLevel(2, listOf(0.5f to 0.5f))),
    scoreThreshold = 0.6f,
    nmsIou = 0.3f,
    parameters = 0,
    flops = 0,
    trainingData = emptyMap(),
    sha256 = "",
)

/** A float engine whose outputs are whatever a test puts in them. */
class FakeEngine(
    inputSize: Int = TINY.inputSize,
    shapes: Map<String, List<Int>> = SHAPES,
) : Engine {
    override val input = Tensor(Tensor.Type.FLOAT32, listOf(1, inputSize, inputSize, 3))
    override val outputs = shapes.mapValues { Tensor(Tensor.Type.FLOAT32, it.value) }
    var runs = 0
    var closes = 0

    fun set(name: String, vararg values: Float) {
        outputs.getValue(name).buffer().asFloatBuffer().put(values)
    }

    override fun run() {
        runs++
    }

    override fun close() {
        closes++
    }

    companion object {
        val SHAPES = mapOf(
            "scores" to listOf(1, 4, 1),
            "boxes" to listOf(1, 4, 4),
            "mask" to listOf(1, 2, 2, 1),
        )
    }
}
