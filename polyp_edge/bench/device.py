"""What a benchmark ran on."""

import os
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import Any

_PACKAGES = ("polyp-edge", "numpy", "pillow", "ai-edge-litert", "tflite-runtime", "onnxruntime")
_SIMD = ("avx2", "avx512f", "avx_vnni", "avx512_vnni", "neon", "asimd", "asimddp", "i8mm")


def describe_device() -> dict[str, Any]:
    source = Path("/proc/cpuinfo")
    text = source.read_text() if source.exists() else ""
    cpu = dict(re.findall(r"^(.+?)\s*: (.*)$", text, re.MULTILINE))
    flags = cpu.get("flags", cpu.get("Features", "")).split()
    return {
        "cpu": cpu.get("Model") or cpu.get("model name") or platform.processor(),
        "machine": platform.machine(),
        "cores": os.cpu_count(),
        "simd": [flag for flag in _SIMD if flag in flags],
        "system": platform.system(),
        "versions": {"python": platform.python_version()}
        | {
            name: found.version for name in _PACKAGES for found in metadata.distributions(name=name)
        },
    }
