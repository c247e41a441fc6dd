package polypedge.android

import android.graphics.Bitmap
import android.graphics.ImageFormat
import android.graphics.PixelFormat
import androidx.camera.core.ImageProxy
import java.nio.ByteBuffer
import polypedge.Frame
import polypedge.ImageException
import polypedge.Rect

/** A copy of the pixels. Hardware bitmaps and other formats are converted. */
@JvmOverloads
fun Bitmap.toFrame(rotationDegrees: Int = 0): Frame =
    copyToFrame(this, rotationDegrees, Rect(0, 0, width, height))

/**
 * The upright part of the image that is within its crop rectangle. RGBA is read in place, so the
 * frame is valid until the image is closed. YUV is converted.
 */
fun ImageProxy.toFrame(): Frame {
    val visible = cropRect.let { Rect(it.left, it.top, it.right, it.bottom) }
    val rotation = imageInfo.rotationDegrees
    return when (format) {
        PixelFormat.RGBA_8888 -> {
            val rgba = planes[0].buffer.duplicate().also { it.rewind() }
            Frame(rgba, width, height, planes[0].rowStride, rotation, visible)
        }
        ImageFormat.YUV_420_888 -> copyToFrame(toBitmap(), rotation, visible)
        else -> throw ImageException(
            "cannot read image format $format; ask CameraX for OUTPUT_IMAGE_FORMAT_RGBA_8888"
        )
    }
}

private fun copyToFrame(bitmap: Bitmap, rotationDegrees: Int, visible: Rect): Frame {
    if (bitmap.isRecycled) throw ImageException("the bitmap has been recycled")
    val plain = Bitmap.Config.ARGB_8888 // which is R, G, B, A in memory
    val source: Bitmap = (if (bitmap.config == plain) bitmap else bitmap.copy(plain, false))
        ?: throw ImageException("cannot convert a ${bitmap.config} bitmap to $plain")
    val rgba = ByteBuffer.allocate(source.byteCount)
    source.copyPixelsToBuffer(rgba)
    rgba.rewind()
    return Frame(rgba, source.width, source.height, source.rowBytes, rotationDegrees, visible)
}
