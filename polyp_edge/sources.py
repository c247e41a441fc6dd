"""What kind of input a path is."""

import re
from pathlib import Path

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi")


def is_camera(path: Path) -> bool:
    return bool(re.fullmatch(r"/dev/(video\d+|v4l/.+)", str(path)))


def is_video(path: Path) -> bool:
    return path.name.lower().endswith(VIDEO_SUFFIXES) and not path.is_dir()
