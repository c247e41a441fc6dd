package polypedge

import kotlin.math.exp
import kotlin.math.min

private const val CENTRE_STEP = 0.1f // SSD's "variances"
private const val SIZE_STEP = 0.2f
private const val MAX_LOG_SIZE = 4f

/** A square map of [cells] a side, with an anchor of each (width, height) on every cell. */
data class AnchorLevel(val cells: Int, val shapes: List<Pair<Float, Float>>)

/** The crop spans 0 to 1 on both axes. See `anchors.py`. */
internal data class Anchor(val x: Float, val y: Float, val width: Float, val height: Float)

/** Ordered by level, then row, then column, then shape. */
internal fun makeAnchors(levels: List<AnchorLevel>): List<Anchor> = buildList {
    for ((cells, shapes) in levels) {
        val centres = List(cells) { ((it + 0.5) / cells).toFloat() }
        for (y in centres) for (x in centres) for ((width, height) in shapes) {
            add(Anchor(x, y, width, height))
        }
    }
}

/** The box that the four offsets starting at [at] measure from [anchor]. */
internal fun decodeBox(offsets: FloatArray, at: Int, anchor: Anchor): Box {
    val x = anchor.x + offsets[at] * CENTRE_STEP * anchor.width
    val y = anchor.y + offsets[at + 1] * CENTRE_STEP * anchor.height
    val halfWidth = anchor.width * exp(min(offsets[at + 2] * SIZE_STEP, MAX_LOG_SIZE)) / 2
    val halfHeight = anchor.height * exp(min(offsets[at + 3] * SIZE_STEP, MAX_LOG_SIZE)) / 2
    return Box(x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight)
}
