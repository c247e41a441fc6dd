package polypedge.demo

import android.graphics.Bitmap
import polypedge.Result
import polypedge.Track

private const val MASK_COLOUR = 0x5500FF8C

/** What the overlay shows. Build it off the main thread, since that makes the mask. */
class Scene(
    val result: Result,
    /** Null for a photo, where every box is a finding. */
    val findings: List<Track>? = null,
    val photo: Bitmap? = null,
) {
    /** A picture of the mask's bounds. */
    val mask: Bitmap? = result.mask?.takeIf { it.area > 0 }?.let {
        val colours = it.toArgb(MASK_COLOUR)
        Bitmap.createBitmap(colours, it.bounds.width, it.bounds.height, Bitmap.Config.ARGB_8888)
    }
}
