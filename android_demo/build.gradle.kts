plugins {
    alias(libs.plugins.android.application) apply false
    alias(libs.plugins.android.library) apply false
    alias(libs.plugins.kotlin.android) apply false
    alias(libs.plugins.kotlin.jvm) apply false
}

val pythonVersion = file("../polyp_edge/__init__.py").readText()
    .substringAfter("__version__ = \"").substringBefore("\"")

subprojects {
    group = "polypedge"
    version = pythonVersion
}
