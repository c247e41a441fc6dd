package polypedge

import kotlin.math.abs
import kotlin.math.max
import kotlin.math.min

internal const val CROP_VERSION = 1

private const val GRID = 96 // samples along the shorter side, at least
private const val LIT = 28 // above video black (16) and its noise
private const val GLARE = 720 // R + G + B of a burnt-out highlight
private const val WARM = 6 // red's lead over blue in the dark
private const val MIN_SHADING = 3 // steps in R + G + B between samples: less is flat,
private const val MAX_SHADING = 120 // and more is drawn
private const val REACH = 3 // grid steps that an edge may lie beyond the last solid sample

/** Finds the scope's picture among the surround, text panel and insets. See `field.py`. */
internal class FieldFinder {
    private var step = 1
    private var rows = 0
    private var columns = 0
    private var samples = IntArray(0)
    private var picture = BooleanArray(0)
    private var solid = BooleanArray(0)

    /** The rectangle around the scope's picture, or null if the frame shows none. */
    fun find(frame: Frame): Rect? {
        sample(frame)
        markPicture()
        erode()
        val xs = span(IntArray(columns) { x -> countSolid(x..x, 0 until rows) }) ?: return null
        val ys = span(IntArray(rows) { y -> countSolid(xs, y..y) }) ?: return null

        fun side(x: Int, direction: Int) = x * step + direction * upperQuartile(
            ys.filter { isSolid(x, it) }.map { runLength(frame, x, it, direction, 0) }
        )

        fun end(y: Int, direction: Int) = y * step + direction * upperQuartile(
            xs.filter { isSolid(it, y) }.map { runLength(frame, it, y, 0, direction) }
        )

        val (left, top) = side(xs.first, -1) to end(ys.first, -1)
        return Rect(left, top, side(xs.last, 1) + 1, end(ys.last, 1) + 1)
    }

    private fun sample(frame: Frame) {
        val (short, long) = min(frame.width, frame.height) to max(frame.width, frame.height)
        step = maxOf(1, short / GRID, long / (4 * GRID))
        rows = (frame.height - 1) / step + 1
        columns = (frame.width - 1) / step + 1
        if (samples.size < rows * columns) {
            samples = IntArray(rows * columns)
            picture = BooleanArray(samples.size)
            solid = BooleanArray(samples.size)
        }
        for (y in 0 until rows) for (x in 0 until columns) {
            samples[y * columns + x] = frame.pixel(x * step, y * step)
        }
    }

    private fun markPicture() {
        val last = rows * columns - 1
        val corners = intArrayOf(0, columns - 1, last - columns + 1, last)
        val whitePage = corners.any { light(samples[it]) >= GLARE } // a scope leaves them dark
        for (y in 0 until rows) for (x in 0 until columns) {
            val at = y * columns + x
            val pixel = samples[at]
            val light = light(pixel)
            val below = if (y + 1 < rows) abs(light(samples[at + columns]) - light) else 0
            val beside = if (x + 1 < columns) abs(light(samples[at + 1]) - light) else 0
            val shaded = isLit(pixel) && max(below, beside) in MIN_SHADING..MAX_SHADING
            picture[at] = isWarm(pixel) || shaded || (light >= GLARE && !whitePage)
        }
    }

    private fun erode() {
        fun wide(at: Int) = picture[at - 1] && picture[at] && picture[at + 1]
        solid.fill(false)
        for (y in 1 until rows - 1) for (x in 1 until columns - 1) {
            val at = y * columns + x
            solid[at] = wide(at - columns) && wide(at) && wide(at + columns)
        }
    }

    private fun isSolid(x: Int, y: Int) = solid[y * columns + x]

    private fun countSolid(xs: IntRange, ys: IntRange): Int {
        var count = 0
        for (y in ys) for (x in xs) if (isSolid(x, y)) count++
        return count
    }

    /** How many pixels the picture goes on for, outwards from a sample that is in it. */
    private fun runLength(frame: Frame, column: Int, row: Int, dx: Int, dy: Int): Int {
        val warm = isWarm(samples[row * columns + column])
        for (length in 0 until REACH * step) {
            val x = column * step + (length + 1) * dx
            val y = row * step + (length + 1) * dy
            if (x !in 0 until frame.width || y !in 0 until frame.height) return length
            val pixel = frame.pixel(x, y)
            if (!(if (warm) isWarm(pixel) else isLit(pixel))) return length
        }
        return REACH * step
    }
}

/** The field, or the whole frame if the field is too small or too thin to be believed. */
internal fun chooseCrop(field: Rect?, width: Int, height: Int): Rect {
    if (field != null) {
        val (short, long) = min(field.width, field.height) to max(field.width, field.height)
        if (short * 6 >= min(width, height) && short * 3 >= long) return field
    }
    return Rect(0, 0, width, height)
}

private fun isWarm(pixel: Int) = red(pixel) - blue(pixel) >= WARM && red(pixel) >= green(pixel)

private fun isLit(pixel: Int) = maxOf(red(pixel), green(pixel), blue(pixel)) > LIT

private fun light(pixel: Int) = red(pixel) + green(pixel) + blue(pixel)

/** First and last line of the heaviest run of picture, and of runs a third as heavy. */
private fun span(counts: IntArray): IntRange? {
    val least = max(2, counts.max() / 16)
    val runs = mutableListOf<IntRange>()
    var start = 0
    for (line in 0..counts.size) {
        if (line < counts.size && counts[line] >= least) continue
        if (start < line) runs.add(start until line)
        start = line + 1
    }
    fun weight(run: IntRange) = run.sumOf { counts[it] }
    val heaviest = runs.maxOfOrNull(::weight) ?: return null
    val kept = runs.filter { weight(it) * 3 >= heaviest }
    return kept.first().first..kept.last().last
}

private fun upperQuartile(values: List<Int>) =
    if (values.isEmpty()) 0 else values.sorted()[values.size * 3 / 4]
