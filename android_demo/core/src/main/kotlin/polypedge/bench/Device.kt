package polypedge.bench

import java.io.File
import java.io.IOException

private val SIMD =
    listOf("avx2", "avx512f", "avx_vnni", "avx512_vnni", "neon", "asimd", "asimddp", "i8mm")

/** What a benchmark ran on, as far as only the platform can say. */
class Device(val cpu: String, val system: String, val versions: Map<String, String>) {
    internal fun describe(): Map<String, Any?> {
        val flags = systemValue("/proc/cpuinfo", "flags", "Features").orEmpty().split(" ")
        return mapOf(
            "cpu" to cpu,
            "machine" to System.getProperty("os.arch"),
            "cores" to Runtime.getRuntime().availableProcessors(),
            "simd" to SIMD.filter { it in flags },
            "system" to system,
            "versions" to versions,
        )
    }
}

/** This process's peak resident memory; null where the system does not say. */
internal fun peakMemoryMb(): Double? =
    systemValue("/proc/self/status", "VmHWM")?.substringBefore(" ")?.toLongOrNull()
        ?.let { it * 1024 / 1e6 }

private fun systemValue(path: String, vararg keys: String): String? = try {
    File(path).readLines().find { it.substringBefore(":").trim() in keys }
        ?.substringAfter(":")?.trim()
} catch (_: IOException) {
    null
}
