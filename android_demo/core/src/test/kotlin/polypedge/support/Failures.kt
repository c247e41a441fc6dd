package polypedge.support

import org.junit.Assert.assertThrows
import org.junit.Assert.assertTrue

/** Asserts that [action] throws a [T] whose message is one line with [words] in it. */
inline fun <reified T : Throwable> assertRefused(words: String, crossinline action: () -> Unit) {
    val message = assertThrows(T::class.java) { action() }.message.orEmpty()
    assertTrue(message, words in message && '\n' !in message)
}
