package polypedge

/** A frame on its way to the engine. Its picture is in the engine's input. */
internal class Prepared(val width: Int, val height: Int, val crop: Rect, val usable: Boolean)

/**
 * A loaded model. Threads may share it, and take turns. Closing it closes the engine.
 *
 * @param scoreThreshold from 0 to 1, or null for the model's own.
 */
class Model @JvmOverloads constructor(
    val info: ModelInfo,
    private val engine: Engine,
    scoreThreshold: Float? = null,
) : AutoCloseable {
    val scoreThreshold: Float = scoreThreshold ?: info.scoreThreshold

    private val anchors = makeAnchors(info.anchors)
    private val fieldFinder = FieldFinder()
    private val picture = Picture(info.inputSize)
    private val scoreLogits = FloatArray(anchors.size)
    private val offsets = FloatArray(anchors.size * 4)
    private var closed = false

    init {
        if (this.scoreThreshold !in 0f..1f) {
            throw SettingException("scoreThreshold must be from 0 to 1, not ${this.scoreThreshold}")
        }
        expect("input", engine.input, info.inputSize, info.inputSize, 3)
        if ("scores" in info.outputs) {
            expect("scores", engine.outputs["scores"], anchors.size, 1)
            expect("boxes", engine.outputs["boxes"], anchors.size, 4)
        }
        if ("mask" in info.outputs) expect("mask", engine.outputs["mask"], null, null, 1)
    }

    /** Finds polyps. [crop] is in upright pixels, and takes the place of the field found. */
    @JvmOverloads
    @Synchronized
    fun predict(frame: Frame, crop: Rect? = null): Result {
        check(!closed) { "the model is closed" }
        val prepared = preprocess(frame, crop)
        if (prepared.usable) infer()
        return postprocess(prepared)
    }

    @Synchronized
    override fun close() {
        if (!closed) engine.close()
        closed = true
    }

    internal fun preprocess(frame: Frame, given: Rect?): Prepared {
        if (given != null && !given.fits(frame.width, frame.height)) {
            throw SettingException(
                "the crop $given is not within the ${frame.width}x${frame.height} frame"
            )
        }
        val field = given ?: fieldFinder.find(frame)
        val crop = given ?: chooseCrop(field, frame.width, frame.height)
        resize(frame, crop, picture)
        engine.input.write(picture)
        return Prepared(frame.width, frame.height, crop, field != null && isUsable(picture))
    }

    internal fun infer() = engine.run()

    internal fun postprocess(frame: Prepared): Result {
        var detections = emptyList<Detection>()
        var logits = if ("mask" in info.outputs) NO_POLYP else null
        if (frame.usable && "scores" in info.outputs) {
            output("scores").dequantize(scoreLogits)
            output("boxes").dequantize(offsets)
            detections =
                findBoxes(scoreLogits, offsets, anchors, frame.crop, scoreThreshold, info.nmsIou)
            if (detections.isNotEmpty() && logits != null) {
                logits = fitToBoxes(readMask(), detections, frame.crop)
            }
        } else if (frame.usable) {
            val mask = readMask()
            detections = boxesFromMask(mask, frame.crop, scoreThreshold)
            if (detections.isNotEmpty()) logits = mask
        }
        return Result(detections, frame.crop, frame.usable, frame.width, frame.height, logits)
    }

    private fun readMask(): Logits {
        val (_, rows, columns) = output("mask").shape
        val own = FloatArray(rows * columns) // the result outlives this frame
        return Logits(output("mask").dequantize(own), rows, columns)
    }

    private fun output(name: String) = engine.outputs.getValue(name)

    /** [sides] follow the batch axis, and null stands for any length. */
    private fun expect(name: String, tensor: Tensor?, vararg sides: Int?) {
        val wanted = listOf(1, *sides)
        val shape = tensor?.shape ?: throw ModelException("${info.name}: has no $name output")
        if (shape.size != wanted.size || wanted.zip(shape).any { (a, b) -> a != null && a != b }) {
            val text = wanted.map { it ?: "any" }
            throw ModelException("${info.name}: its $name has the shape $shape, not $text")
        }
    }
}
