package polypedge

import java.util.BitSet
import kotlin.math.abs
import kotlin.math.ceil
import kotlin.math.exp
import kotlin.math.floor
import kotlin.math.max
import kotlin.math.min

private const val MAX_CANDIDATES = 1000
private const val OUTLINE_SHARE = 0.55f
private const val OUTSIDE_SLOPE = 40
private const val LEAST_PEAK = 3

/** The mask head's answer, row by row over the crop. */
internal class Logits(val values: FloatArray, val rows: Int, val columns: Int)

/** Mask logits for a frame with no box. */
internal val NO_POLYP = Logits(floatArrayOf(-60f), 1, 1)

internal fun sigmoid(logit: Float): Float = 1 / (1 + exp(-logit.coerceIn(-60f, 60f)))

/** Boxes inside the crop, in the image's own pixels, best first. See `decode.py`. */
internal fun findBoxes(
    scoreLogits: FloatArray,
    offsets: FloatArray,
    anchors: List<Anchor>,
    crop: Rect,
    scoreThreshold: Float,
    nmsIou: Float,
): List<Detection> {
    val chosen = mutableListOf<Detection>()
    for (index in anchors.indices) {
        val score = sigmoid(scoreLogits[index])
        if (score >= scoreThreshold * VOTE_SHARE) {
            chosen.add(Detection(clip(decodeBox(offsets, 4 * index, anchors[index])), score))
        }
    }
    chosen.sortByDescending { it.score }
    val inside = chosen.take(MAX_CANDIDATES).filter { it.box.area > 0 }
    return nms(inside, nmsIou, scoreThreshold).map { it.copy(box = place(clip(it.box), crop)) }
}

/** The same for a mask-only model. */
internal fun boxesFromMask(logits: Logits, crop: Rect, scoreThreshold: Float): List<Detection> =
    findRegions(logits).filter { it.score >= scoreThreshold }.take(MAX_BOXES)
        .map { it.copy(box = place(it.box, crop)) }

/** Mask logits that agree with the boxes: no outline far from one, and never none at all. */
internal fun fitToBoxes(logits: Logits, detections: List<Detection>, crop: Rect): Logits {
    val loss = FloatArray(logits.values.size) { Float.MAX_VALUE }
    for ((box, _) in detections.filter { it.score >= OUTLINE_SHARE * detections[0].score }) {
        val across = fade(box.left - crop.left, box.right - crop.left, crop.width, logits.columns)
        val down = fade(box.top - crop.top, box.bottom - crop.top, crop.height, logits.rows)
        for (at in loss.indices) {
            loss[at] = min(loss[at], max(across[at % logits.columns], down[at / logits.columns]))
        }
    }
    val fitted = FloatArray(loss.size) { logits.values[it] - loss[it] }
    val lift = max(0f, LEAST_PEAK - fitted.reduce(::max))
    return Logits(FloatArray(loss.size) { fitted[it] + lift }, logits.rows, logits.columns)
}

/** What each of [cells] loses for lying outside [start] to [end], which are of [length] pixels. */
private fun fade(start: Float, end: Float, length: Int, cells: Int): FloatArray {
    val scale = cells.toDouble() / length
    val (low, high) = start * scale to end * scale
    return FloatArray(cells) {
        val distance = abs(it + 0.5 - (low + high) / 2) / (high - low + 2)
        (OUTSIDE_SLOPE * max(distance - 0.5, 0.0)).toFloat()
    }
}

/** Where the bilinearly enlarged logits are positive. Only the part near any is enlarged. */
internal fun scaleMask(logits: Logits, crop: Rect, width: Int, height: Int): Mask {
    val (rows, columns) = BitSet() to BitSet()
    for (at in logits.values.indices) if (logits.values[at] > 0) {
        rows.set(at / logits.columns)
        columns.set(at % logits.columns)
    }
    if (rows.isEmpty) return Mask(width, height, Rect(0, 0, 0, 0), BitSet())
    val xs = reach(columns, logits.columns, crop.width)
    val ys = reach(rows, logits.rows, crop.height)
    val part = Rect(
        crop.left + xs.first, crop.top + ys.first, crop.left + xs.last + 1, crop.top + ys.last + 1
    )
    val bits = BitSet(part.width * part.height)
    enlarge(logits, crop, xs, ys) { at, logit -> if (logit > 0) bits.set(at) }
    return Mask(width, height, part, bits)
}

private fun clip(box: Box): Box {
    fun unit(edge: Float) = edge.coerceIn(0f, 1f)
    return Box(unit(box.left), unit(box.top), unit(box.right), unit(box.bottom))
}

private fun place(box: Box, crop: Rect): Box {
    fun x(edge: Float) = (edge.toDouble() * crop.width + crop.left).toFloat()
    fun y(edge: Float) = (edge.toDouble() * crop.height + crop.top).toFloat()
    return Box(x(box.left), y(box.top), x(box.right), y(box.bottom))
}

/** The pixels that cells with these indices can colour. */
private fun reach(indices: BitSet, cells: Int, length: Int): IntRange {
    val first = (indices.nextSetBit(0) - 1.0) / cells
    val last = (indices.length() + 1.0) / cells
    return max(0, floor(first * length).toInt()) until min(length, ceil(last * length).toInt())
}

/** Visits the crop's pixels in [xs] and [ys], numbered row by row, with their logits. */
private inline fun enlarge(
    logits: Logits,
    crop: Rect,
    xs: IntRange,
    ys: IntRange,
    visit: (Int, Float) -> Unit,
) {
    val across = Bilinear(xs, logits.columns, crop.width)
    val down = Bilinear(ys, logits.rows, crop.height)
    val width = across.size
    val wide = FloatArray(logits.rows * width) {
        across.blend(it % width, logits.values, it / width * logits.columns, 1)
    }
    for (y in 0 until down.size) for (x in 0 until width) {
        visit(y * width + x, down.blend(y, wide, x, width))
    }
}
