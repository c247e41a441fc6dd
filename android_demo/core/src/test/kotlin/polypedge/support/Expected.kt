package polypedge.support

import com.google.gson.JsonElement
import com.google.gson.JsonParser
import java.io.File
import org.junit.Assume.assumeTrue
import polypedge.Box
import polypedge.Detection
import polypedge.Rect

private val folder: File get() = provided("POLYP_EDGE_EXPECTED")
private val everything by lazy { JsonParser.parseString(File(folder, "expected.json").readText()) }

/** One section of what `expected.py` wrote. */
fun expected(section: String): JsonElement {
    assumeTrue("the real frames are not here", everything.asJsonObject.has(section))
    return everything[section]
}

operator fun JsonElement.get(key: String): JsonElement = asJsonObject.get(key)

val JsonElement.items: List<JsonElement> get() = asJsonArray.toList()

fun JsonElement.readBytes() = File(folder, asString).readBytes()

fun JsonElement.toImage() =
    Image(this["rgb"].readBytes(), this["width"].asInt, this["height"].asInt)

fun JsonElement.toBox() = items.map { it.asFloat }.let { Box(it[0], it[1], it[2], it[3]) }

fun JsonElement.toRect() =
    if (isJsonNull) null else items.map { it.asInt }.let { Rect(it[0], it[1], it[2], it[3]) }

fun JsonElement.toDetections() = this["boxes"].items.zip(this["scores"].items) { box, score ->
    Detection(box.toBox(), score.asFloat)
}
