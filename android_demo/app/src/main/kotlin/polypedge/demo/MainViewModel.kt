package polypedge.demo

import android.app.Application
import android.net.Uri
import android.os.SystemClock
import androidx.camera.core.ImageProxy
import androidx.lifecycle.AndroidViewModel
import androidx.lifecycle.MutableLiveData
import java.util.concurrent.LinkedBlockingQueue
import java.util.concurrent.ThreadPoolExecutor
import java.util.concurrent.TimeUnit
import polypedge.PolypEdgeException
import polypedge.Stream
import polypedge.android.loadModel
import polypedge.android.readPhoto
import polypedge.android.toFrame

enum class Mode { CAMERA, PHOTO, BENCHMARK }

class Screen(val status: String, val scene: Scene? = null)

/** Owns the model and the one thread that runs it, both of which outlive a rotation. */
class MainViewModel(private val app: Application) : AndroidViewModel(app) {
    val mode = MutableLiveData(Mode.CAMERA)
    val screen = MutableLiveData(Screen(""))

    /** Benchmark JSON that has yet to be shared. */
    val report = MutableLiveData<String?>(null)

    // The camera can offer one more frame after shutdown, so late work is dropped.
    val worker = ThreadPoolExecutor(
        1, 1, 0L, TimeUnit.SECONDS, LinkedBlockingQueue(), ThreadPoolExecutor.DiscardPolicy()
    )

    private val loaded = lazy { runCatching { Stream(loadModel(app)) } }
    private val stream: Stream get() = loaded.value.getOrThrow()

    @Volatile
    private var live = true

    /** Runs on [worker]. */
    fun analyse(image: ImageProxy) {
        try {
            if (live) show {
                val update = stream.push(image.toFrame(), SystemClock.elapsedRealtime() / 1000.0)
                Scene(update.result, update.findings)
            }
        } finally {
            image.close()
        }
    }

    fun useCamera() = switchTo(Mode.CAMERA, "")

    /** Shows [status] in place of whatever frame is still being worked on. */
    fun say(status: String) = worker.execute { screen.postValue(Screen(status)) }

    fun usePhoto(uri: Uri) {
        switchTo(Mode.PHOTO, "")
        worker.execute {
            reportingErrors {
                val photo = readPhoto(app, uri)
                show { Scene(stream.model.predict(photo.toFrame()), photo = photo) }
            }
        }
    }

    fun benchmark() {
        switchTo(Mode.BENCHMARK, app.getString(R.string.benchmarking))
        worker.execute {
            reportingErrors { report.postValue(benchmarkPhone(app)) }
            app.mainExecutor.execute { useCamera() }
        }
    }

    override fun onCleared() {
        live = false
        worker.execute { if (loaded.isInitialized()) loaded.value.getOrNull()?.model?.close() }
        worker.shutdown()
    }

    private fun switchTo(next: Mode, status: String) {
        live = next == Mode.CAMERA
        say(status)
        mode.value = next
    }

    private fun show(examine: () -> Scene) = reportingErrors {
        loaded.value // so that loading is not counted as latency
        val start = SystemClock.elapsedRealtime()
        val scene = examine()
        val milliseconds = SystemClock.elapsedRealtime() - start
        val status = if (scene.result.usable) {
            val count = scene.findings?.size ?: scene.result.detections.size
            app.getString(R.string.readout, count, milliseconds)
        } else {
            app.getString(R.string.unusable)
        }
        screen.postValue(Screen(status, scene))
    }

    private fun reportingErrors(work: () -> Unit) = try {
        work()
    } catch (error: PolypEdgeException) {
        screen.postValue(Screen(error.message.orEmpty()))
    }
}
