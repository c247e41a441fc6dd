package polypedge.support

import com.sun.jna.Memory
import com.sun.jna.Native
import com.sun.jna.NativeLibrary
import com.sun.jna.Pointer
import com.sun.jna.ptr.LongByReference
import com.sun.jna.ptr.PointerByReference
import java.nio.ByteBuffer
import polypedge.Engine
import polypedge.ModelFile
import polypedge.Tensor

private const val CPU = 1
private const val READ = 0
private const val WRITE = 1
private val TYPES = mapOf(1 to Tensor.Type.FLOAT32, 3 to Tensor.Type.UINT8)

/** LiteRT's C library through JNA. The calls are those of the release that `tools.sh` pins. */
class DesktopEngine(private val file: ModelFile) : Engine {
    private val library = NativeLibrary.getInstance(provided("POLYP_EDGE_LITERT").path)
    private val owned = ArrayDeque<Pair<String, Pointer>>()
    private val environment = own("Environment", get("CreateEnvironment", 0, null))
    private val model = own("Model", get("CreateModelFromBuffer", environment, *address()))
    private val options = own("Options", get("CreateOptions"))
        .also { call("SetOptionsHardwareAccelerators", it, CPU) }
    private val compiled =
        own("CompiledModel", get("CreateCompiledModel", environment, model, options))
    private val signature = get("GetModelSignature", model, 0L)
    private val source = bind("Input", 0)
    private val sinks = LongByReference()
        .also { call("GetNumSignatureOutputs", signature, it) }
        .let { count -> (0 until count.value).map { bind("Output", it) } }

    override val input = source.tensor
    override val outputs = sinks.associate { it.name to it.tensor }

    override fun run() {
        source.locked(WRITE) { it.put(input.buffer()) }
        val (from, to) = arrayOf(source.handle) to sinks.map { it.handle }.toTypedArray()
        call("RunCompiledModel", compiled, 0L, from.size.toLong(), from, to.size.toLong(), to)
        for (sink in sinks) sink.locked(READ) { sink.tensor.buffer().put(it) }
    }

    override fun close() {
        while (owned.isNotEmpty()) {
            val (kind, handle) = owned.removeLast()
            library.getFunction("LiteRtDestroy$kind").invokeVoid(arrayOf(handle))
        }
    }

    private inner class Port(val name: String, val tensor: Tensor, val handle: Pointer) {
        fun locked(mode: Int, copy: (ByteBuffer) -> Unit) {
            val memory = PointerByReference().also { call("LockTensorBuffer", handle, it, mode) }
            copy(memory.value.getByteBuffer(0, tensor.buffer().capacity().toLong()))
            call("UnlockTensorBuffer", handle)
        }
    }

    private fun bind(side: String, index: Long): Port {
        val native = get("GetSignature${side}TensorByIndex", signature, index)
        // The element type, the rank in 7 bits, then 8 dimensions and 8 strides.
        val type = Memory(72).also { call("GetRankedTensorType", native, it) }
        // A float scale, then a 64-bit zero point.
        val quantization = Memory(16).also { call("GetPerTensorQuantization", native, it) }
        val tensor = Tensor(
            TYPES.getValue(type.getInt(0)),
            type.getIntArray(8, type.getInt(4) and 127).toList(),
            quantization.getFloat(0),
            quantization.getLong(8).toInt(),
        )
        val needs = get("GetCompiledModel${side}BufferRequirements", compiled, 0L, index)
        val handle = get("CreateManagedTensorBufferFromRequirements", environment, type, needs)
        val name = get("GetSignature${side}Name", signature, index).getString(0)
        return Port(name, tensor, own("TensorBuffer", handle))
    }

    private fun address() =
        arrayOf<Any>(Native.getDirectBufferPointer(file.data), file.data.limit().toLong())

    private fun own(kind: String, handle: Pointer) = handle.also { owned.addLast(kind to it) }

    /** Calls a function whose last argument receives its answer. */
    private fun get(name: String, vararg arguments: Any?): Pointer =
        PointerByReference().also { call(name, *arguments, it) }.value

    private fun call(name: String, vararg arguments: Any?) {
        val status = library.getFunction("LiteRt$name").invokeInt(arguments)
        check(status == 0) { "LiteRt$name returned $status" }
    }
}
