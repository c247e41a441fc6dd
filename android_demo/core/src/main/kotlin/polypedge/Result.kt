package polypedge

import java.util.Collections

/** What the model found in one frame. It never changes, and keeps none of the frame's pixels. */
class Result internal constructor(
    detections: List<Detection>,
    /** What the network looked at. */
    val crop: Rect,
    /** False for a blank or no-signal frame, which is not the same as a healthy one. */
    val usable: Boolean,
    val width: Int,
    val height: Int,
    logits: Logits?,
) {
    /** Boxes in the upright frame's pixels with their scores, best first. */
    val detections: List<Detection> = detections.frozen()

    /** Made on first use. Empty when there is no box; null for a box-only model. */
    val mask: Mask? by lazy { logits?.let { scaleMask(it, crop, width, height) } }
}

/** A copy that neither Java nor a cast can change. */
internal fun <T> Collection<T>.frozen(): List<T> = Collections.unmodifiableList(ArrayList(this))
