package polypedge

import java.nio.ByteBuffer
import java.nio.ByteOrder

/**
 * An upright view of RGBA bytes, which start at the buffer's position. Nothing is copied, and
 * alpha is ignored.
 *
 * @param rowStride bytes from one row to the next. The last row needs no padding.
 * @param rotationDegrees the clockwise turn that makes the stored image upright, as in CameraX.
 * @param visible the part of the stored image to use, before it is turned.
 */
class Frame @JvmOverloads constructor(
    rgba: ByteBuffer,
    storedWidth: Int,
    storedHeight: Int,
    rowStride: Int = storedWidth * PIXEL_BYTES,
    rotationDegrees: Int = 0,
    visible: Rect = Rect(0, 0, storedWidth, storedHeight),
) {
    private val sideways = rotationDegrees % 180 != 0

    /** The upright size, in which results are given. */
    val width: Int = if (sideways) visible.height else visible.width
    val height: Int = if (sideways) visible.width else visible.height

    private val bytes = rgba.slice().order(ByteOrder.LITTLE_ENDIAN)
    private val origin: Int
    private val across: Int
    private val down: Int

    init {
        val size = "${storedWidth}x$storedHeight"
        if (storedWidth < 1 || storedHeight < 1) throw ImageException("a $size frame is empty")
        if (!visible.fits(storedWidth, storedHeight)) {
            throw ImageException("$visible is not within the $size frame")
        }
        val rowBytes = storedWidth.toLong() * PIXEL_BYTES
        if (rowStride < rowBytes) {
            throw ImageException("a $size RGBA frame needs a stride of $rowBytes, not $rowStride")
        }
        val needed = (storedHeight - 1L) * rowStride + rowBytes
        if (bytes.limit() < needed) {
            throw ImageException(
                "a $size RGBA frame needs $needed bytes, but the buffer has ${bytes.limit()} left"
            )
        }
        val (left, right) = visible.left * PIXEL_BYTES to (visible.right - 1) * PIXEL_BYTES
        val (top, bottom) = visible.top * rowStride to (visible.bottom - 1) * rowStride
        val (corner, stepAcross, stepDown) = when (rotationDegrees) {
            0 -> Triple(top + left, PIXEL_BYTES, rowStride)
            90 -> Triple(bottom + left, -rowStride, PIXEL_BYTES)
            180 -> Triple(bottom + right, -PIXEL_BYTES, -rowStride)
            270 -> Triple(top + right, rowStride, -PIXEL_BYTES)
            else -> throw ImageException(
                "rotationDegrees must be 0, 90, 180 or 270, not $rotationDegrees"
            )
        }
        origin = corner
        across = stepAcross
        down = stepDown
    }

    /** The upright pixel, to be taken apart with [red], [green] and [blue]. */
    internal fun pixel(x: Int, y: Int): Int = bytes.getInt(origin + x * across + y * down)
}

internal const val PIXEL_BYTES = 4

internal fun red(pixel: Int) = pixel and 255

internal fun green(pixel: Int) = (pixel shr 8) and 255

internal fun blue(pixel: Int) = (pixel shr 16) and 255
