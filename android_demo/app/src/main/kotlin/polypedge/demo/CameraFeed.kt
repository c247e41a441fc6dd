package polypedge.demo

import android.hardware.display.DisplayManager
import android.view.View
import androidx.activity.ComponentActivity
import androidx.camera.core.CameraSelector
import androidx.camera.core.ImageAnalysis
import androidx.camera.core.Preview
import androidx.camera.core.UseCaseGroup
import androidx.camera.lifecycle.ProcessCameraProvider
import androidx.camera.view.PreviewView
import java.util.concurrent.Executor

/** Shows the camera in [view], and hands the newest frame to [analyzer] whenever it is free. */
class CameraFeed(
    private val activity: ComponentActivity,
    private val view: PreviewView,
    private val worker: Executor,
    private val analyzer: ImageAnalysis.Analyzer,
    private val onOpened: (mirrored: Boolean) -> Unit,
    private val onFailed: () -> Unit,
) {
    private val displays = activity.getSystemService(DisplayManager::class.java)!!
    private val preview = Preview.Builder().build()
    private val analysis = ImageAnalysis.Builder()
        .setBackpressureStrategy(ImageAnalysis.STRATEGY_KEEP_ONLY_LATEST)
        .setOutputImageFormat(ImageAnalysis.OUTPUT_IMAGE_FORMAT_RGBA_8888)
        .build()
    private var provider: ProcessCameraProvider? = null
    private var wanted = false

    // A half turn does not recreate the activity.
    private val turns = object : DisplayManager.DisplayListener {
        override fun onDisplayAdded(id: Int) = Unit

        override fun onDisplayRemoved(id: Int) = Unit

        override fun onDisplayChanged(id: Int) = followDisplay()
    }

    fun start() {
        if (wanted) return
        wanted = true
        view.scaleType = PreviewView.ScaleType.FIT_CENTER
        view.visibility = View.VISIBLE
        displays.registerDisplayListener(turns, null)
        val future = ProcessCameraProvider.getInstance(activity)
        val open = Runnable {
            try {
                if (wanted) bind(future.get())
            } catch (_: Exception) { // CameraX has several types for a missing or broken camera
                stop()
                onFailed()
            }
        }
        // Posted, since the view port is known only after layout.
        future.addListener({ view.post(open) }, activity.mainExecutor)
    }

    fun stop() {
        wanted = false
        view.visibility = View.INVISIBLE
        displays.unregisterDisplayListener(turns)
        analysis.clearAnalyzer()
        provider?.unbind(preview, analysis)
    }

    private fun bind(cameras: ProcessCameraProvider) {
        provider = cameras
        val front = !cameras.hasCamera(CameraSelector.DEFAULT_BACK_CAMERA)
        val selector =
            if (front) CameraSelector.DEFAULT_FRONT_CAMERA else CameraSelector.DEFAULT_BACK_CAMERA
        followDisplay()
        preview.setSurfaceProvider(view.surfaceProvider)
        analysis.setAnalyzer(worker, analyzer)
        val group = UseCaseGroup.Builder().addUseCase(preview).addUseCase(analysis)
        view.viewPort?.let { group.setViewPort(it) } // so that both see the same part of the sensor
        cameras.bindToLifecycle(activity, selector, group.build())
        onOpened(front)
    }

    private fun followDisplay() {
        val rotation = view.display?.rotation ?: return
        preview.setTargetRotation(rotation)
        analysis.setTargetRotation(rotation)
    }
}
