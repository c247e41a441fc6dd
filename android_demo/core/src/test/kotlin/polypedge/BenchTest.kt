package polypedge

import com.google.gson.JsonElement
import com.google.gson.JsonParser
import org.junit.Assert.assertEquals
import org.junit.Test
import polypedge.bench.Device
import polypedge.bench.runBench
import polypedge.bench.summarise
import polypedge.support.*

class BenchTest {
    @Test
    fun writesThePythonCommandsJson() {
        val python = expected("bench")
        val device = Device("a CPU", "Linux", mapOf("polyp-edge" to "1"))
        val open = { ModelFile.open(SHIPPED_MODEL) }
        val text = runBench(device, open, { file, _ -> DesktopEngine(file) }, listOf(1), frames = 1)
        val kotlin = JsonParser.parseString(text)
        assertEquals(outline(python), outline(kotlin))
        for (key in listOf("format_version", "frame_size", "frames")) {
            assertEquals(python[key], kotlin[key])
        }
        assertEquals(python["device"]["simd"], kotlin["device"]["simd"])
        val facts = "model engine precision threads parameters flops file_bytes sha256"
        for (key in facts.split(" ")) {
            assertEquals(python["results"].items[0][key], kotlin["results"].items[0][key])
        }
    }

    @Test
    fun percentilesAreInterpolated() {
        assertEquals(listOf(3.0, 3.0, 3.0, 3.0), summarise(listOf(3.0)).values.toList())
        val summary = summarise(listOf(100.0, 0.0, 20.0))
        val wanted = mapOf("mean" to 40.0, "p50" to 20.0, "p90" to 84.0, "p99" to 98.4)
        for ((key, value) in wanted) assertEquals(key, value, summary.getValue(key), 1e-9)
    }

    /** Keys and kinds of value. Which packages have versions is each platform's own matter. */
    private fun outline(json: JsonElement): Any = when {
        json.isJsonObject -> json.asJsonObject.asMap()
            .mapValues { (key, value) -> if (key == "versions") "any" else outline(value) }
        json.isJsonArray -> json.items.map(::outline)
        json.asJsonPrimitive.isNumber -> "number"
        json.asJsonPrimitive.isString -> "text"
        else -> json.asBoolean
    }
}
