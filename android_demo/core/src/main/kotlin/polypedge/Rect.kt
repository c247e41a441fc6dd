package polypedge

/** Whole pixels, with the right and bottom edges excluded. */
data class Rect(val left: Int, val top: Int, val right: Int, val bottom: Int) {
    val width: Int get() = right - left
    val height: Int get() = bottom - top

    fun toBox() = Box(left.toFloat(), top.toFloat(), right.toFloat(), bottom.toFloat())

    /** Whether it has any pixels, and all of them are in an image of this size. */
    internal fun fits(imageWidth: Int, imageHeight: Int) =
        left in 0 until right && top in 0 until bottom &&
            right <= imageWidth && bottom <= imageHeight
}
