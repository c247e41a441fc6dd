package polypedge.demo

import android.content.Context
import android.os.Build
import polypedge.android.LiteRtEngine
import polypedge.android.openModelAsset
import polypedge.bench.Device
import polypedge.bench.runBench

/** This phone's figures, as the JSON of `polyp-edge bench --json`. */
fun benchmarkPhone(context: Context): String {
    val chip = if (Build.VERSION.SDK_INT >= 31) Build.SOC_MODEL else Build.HARDWARE
    val app = context.packageManager.getPackageInfo(context.packageName, 0)
    val versions = mapOf(
        "android" to Build.VERSION.RELEASE,
        "polyp-edge" to app.versionName.orEmpty(),
        "litert" to LiteRtEngine.version,
    )
    val device = Device("$chip (${Build.MANUFACTURER} ${Build.MODEL})", "Android", versions)
    return runBench(device, { openModelAsset(context) }, { file, n -> LiteRtEngine(file, n) })
}
