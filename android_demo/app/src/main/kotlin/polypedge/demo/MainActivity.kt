package polypedge.demo

import android.Manifest
import android.content.Intent
import android.content.pm.PackageManager
import android.os.Bundle
import android.view.View
import android.view.WindowManager
import android.widget.TextView
import androidx.activity.ComponentActivity
import androidx.activity.result.PickVisualMediaRequest
import androidx.activity.result.contract.ActivityResultContracts.PickVisualMedia
import androidx.activity.result.contract.ActivityResultContracts.RequestPermission
import androidx.activity.viewModels

class MainActivity : ComponentActivity() {
    private val state: MainViewModel by viewModels()
    private lateinit var camera: CameraFeed

    private val askForCamera = registerForActivityResult(RequestPermission()) { updateCamera() }
    private val pickPhoto = registerForActivityResult(PickVisualMedia()) { uri ->
        if (uri != null) state.usePhoto(uri)
    }

    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        // A frame can show a patient's name, so it stays out of screenshots and Recents.
        window.addFlags(WindowManager.LayoutParams.FLAG_SECURE)
        setContentView(R.layout.main)
        val overlay = requireViewById<OverlayView>(R.id.overlay)
        val status = requireViewById<TextView>(R.id.status)
        camera = CameraFeed(
            activity = this,
            view = requireViewById(R.id.preview),
            worker = state.worker,
            analyzer = { image -> state.analyse(image) },
            onOpened = { mirrored -> overlay.mirrored = mirrored },
            onFailed = { state.say(getString(R.string.camera_failed)) },
        )
        val buttons = listOf(
            button(R.id.camera) { useCamera() },
            button(R.id.photo) {
                pickPhoto.launch(PickVisualMediaRequest(PickVisualMedia.ImageOnly))
            },
            button(R.id.benchmark) { state.benchmark() },
        )

        state.screen.observe(this) { screen ->
            overlay.scene = screen.scene
            status.text = screen.status
        }
        state.mode.observe(this) { mode ->
            buttons.forEach { it.isEnabled = mode != Mode.BENCHMARK }
            updateCamera()
        }
        state.report.observe(this) { json -> if (json != null) share(json) }
        if (savedInstanceState == null) useCamera()
    }

    override fun onStart() {
        super.onStart()
        updateCamera() // the permission may have been given in Settings
    }

    override fun onDestroy() {
        camera.stop()
        super.onDestroy()
    }

    private fun button(id: Int, action: () -> Unit) =
        requireViewById<View>(id).also { it.setOnClickListener { action() } }

    private fun cameraAllowed() =
        checkSelfPermission(Manifest.permission.CAMERA) == PackageManager.PERMISSION_GRANTED

    private fun useCamera() {
        state.useCamera()
        if (!cameraAllowed()) askForCamera.launch(Manifest.permission.CAMERA)
    }

    private fun updateCamera() {
        val wanted = state.mode.value == Mode.CAMERA
        if (wanted && cameraAllowed()) camera.start() else camera.stop()
        if (wanted && !cameraAllowed()) state.say(getString(R.string.camera_refused))
    }

    private fun share(json: String) {
        state.report.value = null
        val text = Intent(Intent.ACTION_SEND)
            .setType("text/plain")
            .putExtra(Intent.EXTRA_TEXT, json)
        startActivity(Intent.createChooser(text, getString(R.string.benchmark)))
    }
}
