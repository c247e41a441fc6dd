package polypedge.support

import java.io.File
import org.junit.Assume.assumeTrue

/** The tests run in the module's folder. */
val REPOSITORY = File("../..")
val SHIPPED_MODEL = File(REPOSITORY, "polyp_edge/zoo/polypedge-s.int8.tflite")

/** A path that `test.sh` provides. Without it, the test that asks is skipped. */
fun provided(variable: String): File {
    val path = System.getenv(variable)
    assumeTrue("needs $variable; run `make test-android`", path != null)
    return File(path)
}
