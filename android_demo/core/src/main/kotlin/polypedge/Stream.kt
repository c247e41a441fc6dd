package polypedge

class Update internal constructor(
    val timestamp: Double,
    /** This frame alone. */
    val result: Result,
    /** One for each of the result's detections. */
    val trackIds: List<Int>,
    /** The confirmed tracks, including those in a short gap. */
    val findings: List<Track>,
)

/** One video's state, for one thread at a time. Several streams may share a model. */
class Stream @JvmOverloads constructor(val model: Model, val tracker: Tracker = Tracker()) {
    /** [timestamp] is in seconds. */
    @JvmOverloads
    fun push(frame: Frame, timestamp: Double, crop: Rect? = null): Update {
        val result = model.predict(frame, crop)
        val ids = tracker.update(result.detections, timestamp)
        return Update(timestamp, result, ids, tracker.tracks.filter { it.confirmed }.frozen())
    }
}
