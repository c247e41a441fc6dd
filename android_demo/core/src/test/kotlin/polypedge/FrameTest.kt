package polypedge

import java.nio.ByteBuffer
import kotlin.random.Random
import org.junit.Assert.assertArrayEquals
import org.junit.Assert.assertEquals
import org.junit.Test
import polypedge.support.*

class FrameTest {
    /** Two rows of three pixels, whose reds count from 1 to 6. */
    private val counting = ByteBuffer.wrap(ByteArray(24) { (it / 4 + 1).toByte() })

    private fun reds(frame: Frame) = (0 until frame.height).joinToString(" ") { y ->
        (0 until frame.width).joinToString("") { x -> "${red(frame.pixel(x, y))}" }
    }

    @Test
    fun turnsClockwise() {
        val turned = ROTATIONS.map { reds(Frame(counting, 3, 2, rotationDegrees = it)) }
        assertEquals(listOf("123 456", "41 52 63", "654 321", "36 25 14"), turned)
    }

    @Test
    fun takesTheVisiblePartBeforeTurning() {
        val turned = ROTATIONS.map { reds(Frame(counting, 3, 2, 12, it, Rect(1, 0, 3, 2))) }
        assertEquals(listOf("23 56", "52 63", "65 32", "36 25"), turned)
    }

    @Test
    fun startsAtThePositionAndLeavesItThere() {
        counting.position(12)
        assertEquals("456", reds(Frame(counting, 3, 1)))
        assertEquals(12, counting.position())
    }

    @Test
    fun anyLayoutResizesToTheSamePicture() {
        val random = Random(3)
        repeat(200) {
            val (width, height) = random.nextInt(1, 40) to random.nextInt(1, 40)
            val image = Image(random.nextBytes(width * height * 3), width, height)
            val crop = Rect(random.nextInt(width), random.nextInt(height), width, height)
            fun picture(frame: Frame) = Picture(8).also { resize(frame, crop, it) }.rgb
            val laidOut = image.asFrame(ROTATIONS.random(random), random.nextInt(70))
            assertArrayEquals(picture(image.asFrame()), picture(laidOut))
        }
    }

    @Test
    fun resizingToTheSameSizeChangesNothing() {
        val image = Image(Random(4).nextBytes(9 * 9 * 3), 9, 9)
        val picture = Picture(9).also { resize(image.asFrame(), Rect(0, 0, 9, 9), it) }
        assertArrayEquals(image.rgb, picture.rgb)
    }

    @Test
    fun refusesImpossibleLayouts() {
        assertRefused<ImageException>("is empty") { Frame(counting, 0, 2) }
        assertRefused<ImageException>("stride of 12, not 9") { Frame(counting, 3, 2, 9) }
        assertRefused<ImageException>("needs 28 bytes") { Frame(counting, 3, 2, 16) }
        assertRefused<ImageException>("bytes") { Frame(counting, 1 shl 15, 1 shl 15) }
        assertRefused<ImageException>("not 45") { Frame(counting, 3, 2, rotationDegrees = 45) }
        assertRefused<ImageException>("within") { Frame(counting, 3, 2, 12, 0, Rect(0, 0, 4, 2)) }
    }
}
