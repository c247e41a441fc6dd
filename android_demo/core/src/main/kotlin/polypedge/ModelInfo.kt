package polypedge

import com.google.gson.JsonObject

/** What a model file says about itself. */
data class ModelInfo(
    val name: String,
    val precision: String,
    val inputSize: Int,
    val preprocessing: Map<String, Int>,
    /** Mask, or boxes and scores, or all three. */
    val outputs: List<String>,
    val anchors: List<AnchorLevel>,
    val scoreThreshold: Float,
    val nmsIou: Float,
    val parameters: Long,
    val flops: Long,
    /** The training data's name and terms of use. */
    val trainingData: Map<String, String>,
    val sha256: String,
)

internal fun parseModelInfo(fields: JsonObject) = ModelInfo(
    name = fields["name"].asString,
    precision = fields["precision"].asString,
    inputSize = fields["input_size"].asInt,
    preprocessing = fields["preprocessing"].asJsonObject.asMap().mapValues { it.value.asInt },
    outputs = fields["outputs"].asJsonArray.map { it.asString },
    anchors = fields["anchors"].asJsonArray.map { parseLevel(it.asJsonObject) },
    scoreThreshold = fields["score_threshold"].asFloat,
    nmsIou = fields["nms_iou"].asFloat,
    parameters = fields["parameters"].asLong,
    flops = fields["flops"].asLong,
    trainingData = fields["training_data"].asJsonObject.asMap().mapValues { it.value.asString },
    sha256 = fields["sha256"].asString,
)

private fun parseLevel(level: JsonObject) = AnchorLevel(
    level["cells"].asInt,
    level["shapes"].asJsonArray.map { it.asJsonArray[0].asFloat to it.asJsonArray[1].asFloat },
)
