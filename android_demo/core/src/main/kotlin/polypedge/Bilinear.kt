package polypedge

import kotlin.math.abs
import kotlin.math.max
import kotlin.math.min

/**
 * Bilinear weights for [pixels], when a line of [cells] values is stretched to [length] pixels.
 *
 * The arithmetic is Pillow's, down to the single-precision ends. Neighbouring INT8 logits often
 * cancel exactly, and rounding then decides which side of the mask's edge a pixel is on.
 */
internal class Bilinear(pixels: IntRange, private val cells: Int, length: Int) {
    val size = pixels.last + 1 - pixels.first

    private val from = (pixels.first.toDouble() * cells / length).toFloat()
    private val to = ((pixels.last + 1.0) * cells / length).toFloat()
    private val scale = (to - from).toDouble() / size
    private val radius = max(scale, 1.0) // wider when the line shrinks
    private val firsts = IntArray(size) { max(0, (centre(it) - radius + 0.5).toInt()) }
    private val weights = Array(size, ::weigh)

    /** One pixel's value, where the line begins at [start] and has a cell every [stride]. */
    fun blend(pixel: Int, values: FloatArray, start: Int, stride: Int): Float {
        val shares = weights[pixel]
        var sum = 0.0
        for (tap in shares.indices) {
            sum += shares[tap] * values[start + (firsts[pixel] + tap) * stride]
        }
        return sum.toFloat()
    }

    private fun centre(pixel: Int) = from + (pixel + 0.5) * scale

    private fun weigh(pixel: Int): DoubleArray {
        val end = min(cells, (centre(pixel) + radius + 0.5).toInt())
        val shares = DoubleArray(end - firsts[pixel]) {
            max(0.0, 1 - abs((firsts[pixel] + it - centre(pixel) + 0.5) * (1 / radius)))
        }
        val total = shares.sum()
        for (tap in shares.indices) shares[tap] /= total
        return shares
    }
}
