package polypedge.support

import com.google.gson.JsonElement
import java.util.BitSet
import org.junit.Assert.assertEquals
import org.junit.Assert.assertTrue
import polypedge.Box
import polypedge.Result
import polypedge.Track

private const val MIN_DICE = 0.98
private const val MIN_IOU = 0.95

/** Holds Kotlin's answers to Python's, and keeps the figures. */
class Agreement {
    private val dices = mutableListOf<Double>()
    private val ious = mutableListOf<Float>()

    fun check(label: String, expected: JsonElement, result: Result) {
        assertEquals(label, expected["crop"].toRect(), result.crop)
        assertEquals(label, expected["usable"].asBoolean, result.usable)
        val detections = expected.toDetections()
        assertEquals("$label: boxes", detections.size, result.detections.size)
        for ((python, kotlin) in detections.zip(result.detections)) {
            assertEquals("$label: score", python.score, kotlin.score, 1e-5f)
            checkBox(label, python.box, kotlin.box)
        }
        checkMask(label, BitSet.valueOf(expected["mask"].readBytes()), result)
    }

    fun check(label: String, step: JsonElement, ids: List<Int>, tracks: List<Track>) {
        assertEquals(label, step["ids"].items.map { it.asInt }, ids)
        assertEquals(label, step["tracks"].items.map { it["id"].asInt }, tracks.map { it.id })
        for ((python, kotlin) in step["tracks"].items.zip(tracks)) {
            assertEquals(label, python["confirmed"].asBoolean, kotlin.confirmed)
            assertEquals(label, python["missed"].asInt, kotlin.missed)
            assertEquals(label, python["first_seen"].asDouble, kotlin.firstSeen, 1e-9)
            assertEquals(label, python["last_seen"].asDouble, kotlin.lastSeen, 1e-9)
            assertEquals(label, python["seen_for"].asDouble, kotlin.seenFor, 1e-9)
            assertEquals(label, python["score"].asFloat, kotlin.score, 1e-5f)
            checkBox(label, python["box"].toBox(), kotlin.box)
        }
    }

    fun report(title: String) {
        assertTrue("$title: no box was compared", ious.isNotEmpty())
        val boxes = "%d boxes, lowest IoU %.5f".format(ious.size, ious.min())
        val masks = dices.minOrNull()?.let { "; %d masks, lowest Dice %.5f".format(dices.size, it) }
        println("\n$title: $boxes${masks.orEmpty()}")
    }

    private fun checkBox(label: String, python: Box, kotlin: Box) {
        ious += python.iou(kotlin)
        assertTrue("$label: $kotlin is not $python", ious.last() >= MIN_IOU)
    }

    /** Two empty masks agree, and are not counted. */
    private fun checkMask(label: String, python: BitSet, result: Result) {
        val mask = result.mask!!
        val total = python.cardinality() + mask.area
        if (total == 0) return
        val shared = python.stream().filter { mask[it % mask.width, it / mask.width] }.count()
        dices += 2.0 * shared / total
        assertTrue("$label: Dice ${dices.last()}", dices.last() >= MIN_DICE)
    }
}
