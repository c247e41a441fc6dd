package polypedge

import com.google.gson.JsonElement
import java.security.MessageDigest
import org.junit.Assert.assertEquals
import org.junit.Assert.assertTrue
import org.junit.Test
import polypedge.support.*

/** Kotlin against the Python runtime, on the shipped model file. */
class AgreementTest {
    private val file = ModelFile.open(SHIPPED_MODEL)
    private val agreement = Agreement()

    @Test
    fun realFrames() {
        val cases = expected("real").items
        val withMask = checkStills(cases) { ROTATIONS }
        val withPanel = cases.count {
            it["answers"].items[0]["crop"].toRect()!!.width < 0.85 * it["frame"]["width"].asInt
        }
        assertTrue("only $withMask frames had a mask to compare", withMask >= 20)
        assertTrue("only $withPanel frames had a side panel", withPanel >= 5)
        agreement.report(
            "${cases.size} real frames ($withPanel with side panels, $withMask with a mask), " +
                "4 rotations, padded rows, identical input tensors"
        )
    }

    @Test
    fun drawnFrames() {
        val cases = expected("drawn").items
        checkStills(cases) { index -> listOf(ROTATIONS[index % 4]) }
        val unusable = cases.count { !it["answers"].items[0]["usable"].asBoolean }
        assertTrue(unusable in 1 until cases.size)
        agreement.report("${cases.size} drawn frames ($unusable unusable), identical input tensors")
    }

    @Test
    fun realSequence() {
        val sequence = expected("sequence")
        val steps = sequence["steps"].items
        val (ids, confirmed) = List(2) { mutableSetOf<Int>() }
        Model(file.info, DesktopEngine(file), sequence["threshold"].asFloat).use { model ->
            val stream = Stream(model)
            for ((index, step) in steps.withIndex()) {
                val frame = step["frame"].toImage().asFrame(ROTATIONS[index % 4], padding = 64)
                val update = stream.push(frame, step["timestamp"].asDouble)
                agreement.check("frame $index", step, update.trackIds, stream.tracker.tracks)
                assertEquals(step["findings"].items.map { it.asInt }, update.findings.map { it.id })
                ids += update.trackIds
                confirmed += update.findings.map { it.id }
            }
        }
        agreement.report(
            "A real sequence of ${steps.size} frames with dropouts, " +
                "the same ${ids.size} tracks (${confirmed.size} confirmed)"
        )
    }

    @Test
    fun randomOutputs() {
        val cases = expected("decodings").items
        val shapes = DesktopEngine(file).use { real -> real.outputs.mapValues { it.value.shape } }
        val engine = FakeEngine(file.info.inputSize, shapes)
        for ((index, case) in cases.withIndex()) {
            for ((name, tensor) in engine.outputs) {
                tensor.buffer().put(case["outputs"][name].readBytes())
            }
            val model = Model(file.info, engine, case["answer"]["threshold"].asFloat)
            val (width, height) = case["frame_size"].items.map { it.asInt }
            val prepared = Prepared(width, height, case["answer"]["crop"].toRect()!!, usable = true)
            agreement.check("outputs $index", case["answer"], model.postprocess(prepared))
            val maskOnly = file.info.copy(outputs = listOf("mask"), anchors = emptyList())
            val regions = Model(maskOnly, engine, model.scoreThreshold).postprocess(prepared)
            agreement.check("mask $index", case["mask_only"], regions)
        }
        agreement.report("${cases.size} sets of random outputs")
    }

    @Test
    fun randomScenes() {
        val scenes = expected("scenes").items
        for ((index, scene) in scenes.withIndex()) {
            val tracker = Tracker()
            for (step in scene.items) {
                val ids = tracker.update(step.toDetections(), step["timestamp"].asDouble)
                agreement.check("scene $index at ${step["timestamp"]}", step, ids, tracker.tracks)
            }
        }
        agreement.report("${scenes.size} scenes of random boxes, the same tracks")
    }

    @Test
    fun description() {
        val python = expected("info")
        assertEquals(python["name"].asString, file.info.name)
        assertEquals(python["score_threshold"].asFloat, file.info.scoreThreshold, 0f)
        assertEquals(python["nms_iou"].asFloat, file.info.nmsIou, 0f)
        assertEquals(python["flops"].asLong, file.info.flops)
        assertEquals(python["training_data"]["terms"].asString, file.info.trainingData["terms"])
    }

    /** Returns how many of the frames had a mask that is not empty. */
    private fun checkStills(cases: List<JsonElement>, rotations: (Int) -> List<Int>): Int {
        val withMask = mutableSetOf<Int>()
        DesktopEngine(file).use { engine ->
            for ((index, case) in cases.withIndex()) for (rotation in rotations(index)) {
                val label = "${case["name"].asString} at $rotation degrees"
                val frame = case["frame"].toImage().asFrame(rotation, padding = 4 + index)
                for (answer in case["answers"].items) {
                    val model = Model(file.info, engine, answer["threshold"].asFloat)
                    val result = model.predict(frame, case["given_crop"].toRect())
                    agreement.check(label, answer, result)
                    assertEquals(label, case["input_sha256"].asString, sha256(engine.input))
                    if (result.mask!!.area > 0) withMask += index
                }
            }
        }
        return withMask.size
    }

    private fun sha256(tensor: Tensor) = MessageDigest.getInstance("SHA-256")
        .apply { update(tensor.buffer()) }.digest().toHexString()
}
