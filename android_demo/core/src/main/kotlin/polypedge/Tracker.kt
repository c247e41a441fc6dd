package polypedge

import kotlin.math.exp

private const val MATCH_IOU = 0.1f
private const val GAP_FRAMES = 2 // always survived, however slow the frames come
private const val SMOOTHING_SECONDS = 0.05
private const val ROUNDING = 1e-6 // so that five steps of 0.04 s make 0.2 s

data class Track(
    val id: Int,
    /** Smoothed. */
    val box: Box,
    /** At the last sighting. */
    val score: Float,
    val firstSeen: Double,
    val lastSeen: Double,
    /** Seconds in view, not counting gaps. */
    val seenFor: Double,
    /** Frames since the last sighting. */
    val missed: Int,
    val confirmed: Boolean,
)

/**
 * Links boxes from frame to frame. A track is confirmed after [confirmAfter] seconds in view, and
 * outlives [maxGap] seconds unseen. See `tracker.py`.
 */
class Tracker @JvmOverloads constructor(val confirmAfter: Double = 0.15, val maxGap: Double = 0.4) {
    /** Oldest first. */
    var tracks: List<Track> = emptyList()
        private set
    private var nextId = 1
    private var now = Double.NEGATIVE_INFINITY

    init {
        for ((name, seconds) in listOf("confirmAfter" to confirmAfter, "maxGap" to maxGap)) {
            if (!(seconds >= 0)) throw SettingException("$name must be 0 or more, not $seconds")
        }
    }

    /** Takes one frame's detections, best first, and returns each one's track id. */
    fun update(detections: List<Detection>, timestamp: Double): List<Int> {
        if (!(timestamp.isFinite() && timestamp >= now)) {
            throw SettingException(
                "timestamps are seconds that never go back, but $timestamp follows $now"
            )
        }
        now = timestamp
        val unmatched = tracks.filter(::survives).toMutableList()
        val next = LinkedHashMap<Int, Track>()
        for (track in unmatched) next[track.id] = track.copy(missed = track.missed + 1)
        val ids = detections.map { detection ->
            val match = unmatched.maxByOrNull { it.box.iou(detection.box) }
            val track = if (match != null && match.box.iou(detection.box) >= MATCH_IOU) {
                unmatched.remove(match)
                follow(match, detection)
            } else {
                start(detection)
            }
            next[track.id] = track
            track.id
        }
        tracks = next.values.filter(::survives).frozen()
        return ids.frozen()
    }

    private fun survives(track: Track) =
        track.missed <= GAP_FRAMES || now - track.lastSeen <= maxGap + ROUNDING

    private fun start(detection: Detection) = Track(
        id = nextId++,
        box = detection.box,
        score = detection.score,
        firstSeen = now,
        lastSeen = now,
        seenFor = 0.0,
        missed = 0,
        confirmed = confirmAfter == 0.0,
    )

    private fun follow(track: Track, detection: Detection): Track {
        val elapsed = now - track.lastSeen
        val kept = exp(-elapsed / SMOOTHING_SECONDS)
        fun smooth(edge: (Box) -> Float) =
            (kept * edge(track.box) + (1 - kept) * edge(detection.box)).toFloat()
        val seenFor = track.seenFor + if (track.missed > 0) 0.0 else elapsed
        return track.copy(
            box = Box(smooth(Box::left), smooth(Box::top), smooth(Box::right), smooth(Box::bottom)),
            score = detection.score,
            lastSeen = now,
            seenFor = seenFor,
            missed = 0,
            confirmed = seenFor + ROUNDING >= confirmAfter,
        )
    }
}
