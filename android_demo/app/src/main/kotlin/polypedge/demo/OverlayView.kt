package polypedge.demo

import android.content.Context
import android.graphics.Canvas
import android.graphics.Color
import android.graphics.Paint
import android.util.AttributeSet
import android.view.View
import polypedge.Box
import polypedge.Scaling
import polypedge.ViewMapping

/** Draws a scene over a preview that is fitted and centred. */
class OverlayView(context: Context, attributes: AttributeSet?) : View(context, attributes) {
    var mirrored = false
    var scene: Scene? = null
        set(value) {
            field = value
            invalidate()
        }

    private val dp = resources.displayMetrics.density
    private val smooth = Paint(Paint.FILTER_BITMAP_FLAG)
    private val pen = Paint(Paint.ANTI_ALIAS_FLAG).apply {
        setColor(Color.rgb(60, 200, 255))
        textSize = 16 * dp
    }

    override fun onDraw(canvas: Canvas) {
        val shown = scene ?: return
        val result = shown.result
        val flip = mirrored && shown.photo == null
        val mapping = ViewMapping(result.width, result.height, width, height, Scaling.FIT, flip)

        canvas.save()
        canvas.translate(mapping.offsetX, mapping.offsetY)
        canvas.scale(mapping.scaleX, mapping.scaleY)
        shown.photo?.let { canvas.drawBitmap(it, 0f, 0f, smooth) }
        shown.mask?.let {
            val bounds = result.mask!!.bounds.toBox()
            canvas.drawBitmap(it, bounds.left, bounds.top, smooth)
        }
        canvas.restore()

        for ((box, score) in result.detections) {
            val label = if (shown.findings == null) "%.2f".format(score) else null
            outline(canvas, mapping.map(box), label)
        }
        for (track in shown.findings.orEmpty()) {
            outline(canvas, mapping.map(track.box), "#%d %.2f".format(track.id, track.score))
        }
    }

    /** A box with no label is thin: it is this frame's alone. */
    private fun outline(canvas: Canvas, box: Box, label: String?) {
        pen.style = Paint.Style.STROKE
        pen.strokeWidth = if (label == null) dp else 3 * dp
        canvas.drawRect(box.left, box.top, box.right, box.bottom, pen)
        pen.style = Paint.Style.FILL
        label?.let { canvas.drawText(it, box.left, maxOf(box.top - 4 * dp, pen.textSize), pen) }
    }
}
