"""What a benchmark ran on, and how hot it was."""

import os
import platform
import re
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

_PACKAGES = ("polyp-edge", "numpy", "pillow", "ai-edge-litert", "tflite-runtime", "onnxruntime")
_SIMD = ("avx2", "avx512f", "avx_vnni", "avx512_vnni", "neon", "asimd", "asimddp", "i8mm")
_ARM_CORES = {
    "0xc07": "Cortex-A7",
    "0xd03": "Cortex-A53",
    "0xd08": "Cortex-A72",
    "0xd0b": "Cortex-A76",
}
# The low bits of a Pi's throttling flags. The same, 16 bits up, mean "since it started".
_THROTTLING = ("under-voltage", "frequency capped", "throttled", "soft temperature limit")


def describe_device(root: Path = Path("/"), more: tuple[str, ...] = ()) -> dict[str, Any]:
    """`more` names further packages. Nothing here identifies the owner: no host name or serial."""
    cpu = dict(re.findall(r"^(.+?)[ \t]*: (.*)$", _read(root / "proc/cpuinfo"), re.MULTILINE))
    flags = cpu.get("flags", cpu.get("Features", "")).split()
    core = _ARM_CORES.get(cpu.get("CPU part", ""))
    versions = {
        name: found.version
        for name in _PACKAGES + more
        for found in metadata.distributions(name=name)
    }
    return {
        "board": _read(root / "proc/device-tree/model") or cpu.get("Model"),
        "cpu": core or cpu.get("model name") or platform.processor() or platform.machine(),
        "machine": platform.machine(),
        "cores": os.cpu_count(),
        "simd": [flag for flag in _SIMD if flag in flags],
        "governor": _read(root / "sys/devices/system/cpu/cpu0/cpufreq/scaling_governor") or None,
        "system": platform.system(),
        "versions": {"python": platform.python_version()} | versions,
    }


def read_temperature(root: Path = Path("/")) -> float | None:
    """In degrees Celsius, where the system has a sensor."""
    text = _read(root / "sys/class/thermal/thermal_zone0/temp")
    return int(text) / 1000 if text else None


def read_health(root: Path = Path("/")) -> dict[str, Any]:
    """The temperature, and what a Pi's firmware says of throttling; None where there is none."""
    throttling = None
    if program := shutil.which("vcgencmd"):
        done = subprocess.run([program, "get_throttled"], capture_output=True, check=False)
        if match := re.search(rb"throttled=(0x[0-9a-fA-F]+)", done.stdout):
            flags = int(match[1], 16)
            throttling = [
                cause + when
                for shift, when in ((0, " now"), (16, " since boot"))
                for bit, cause in enumerate(_THROTTLING, shift)
                if flags >> bit & 1
            ]
    return {"temperature_c": read_temperature(root), "throttling": throttling}


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip("\0\n ")
    except OSError:
        return ""
