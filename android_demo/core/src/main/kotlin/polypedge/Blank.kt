package polypedge

import kotlin.math.abs

private const val BLOCKS = 16
private const val MIN_DETAIL = 1 // grey levels: a 32nd of the picture's brightness,
private const val MAX_DETAIL = 3 // within these limits
private const val MIN_DETAILED = 8 // of the 137 places in the disc
private const val STATIC = 22 // mean step in grey levels between nearby pixels
private const val DISC = 42 // a squared radius in blocks, clear of the field's own outline

/** Whether the network's input has detail, and is not static. See `blank.py`. */
internal fun isUsable(picture: Picture): Boolean {
    val side = picture.size / 2 / BLOCKS
    val samples = side * BLOCKS
    fun light(x: Int, y: Int) = picture[2 * x, 2 * y, 0] + picture[2 * x, 2 * y, 1]

    val blocks = Array(BLOCKS) { IntArray(BLOCKS) }
    for (y in 0 until samples) for (x in 0 until samples) blocks[y / side][x / side] += light(x, y)
    val level = 2 * side * side // one grey level, as a block's sum
    val brightness = blocks.sumOf { it.sum() } / (32 * BLOCKS * BLOCKS)
    val detail = brightness.coerceIn(MIN_DETAIL * level, MAX_DETAIL * level)
    var detailed = 0
    for (y in 1 until BLOCKS) for (x in 1 until BLOCKS) {
        val twist = abs(blocks[y][x] - blocks[y][x - 1] - blocks[y - 1][x] + blocks[y - 1][x - 1])
        val dx = x - BLOCKS / 2
        val dy = y - BLOCKS / 2
        if (dx * dx + dy * dy <= DISC && twist > detail) detailed++
    }

    var steps = 0L
    for (y in 0 until samples - 1 step 4) for (x in 0 until samples) {
        steps += abs(light(x, y + 1) - light(x, y))
    }
    val roughness = steps.toDouble() / (samples / 4 * samples) / 2
    return detailed >= MIN_DETAILED && roughness < STATIC
}
