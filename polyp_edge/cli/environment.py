"""Readying the process for a command."""

import ctypes
import os
import platform
import sys
import warnings

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def tune_for_training() -> None:
    """oneDNN, a glibc that keeps its pages between steps, and no threads to rival the network's."""
    import cv2

    cv2.setNumThreads(0)
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def quieten_libraries() -> None:
    """Keep standard error for our own messages, unless POLYP_EDGE_DEBUG is set.

    TensorFlow and LiteRT write notices straight to the file descriptor, whatever their settings.
    """
    if os.environ.get("POLYP_EDGE_DEBUG"):
        return
    warnings.simplefilter("ignore")
    sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
