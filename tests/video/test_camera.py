"""The camera path, with a video file standing in for the device."""

import os
import signal
import time

import av
import pytest
from click.testing import CliRunner

from polyp_edge.cli.main import cli
from polyp_edge.video.reader import VideoFile

from ..helpers import drawn, json_lines, write_video


@pytest.fixture
def camera(tmp_path, monkeypatch, caplog):
    """Runs `predict` on a device that sends 30 frames and then calls `ending`."""
    clip = write_video(tmp_path / "clip.avi", [drawn()[0]] * 30, codec="mpeg4")
    real_open, asked = av.open, {}
    caplog.set_level("INFO", "polyp_edge")

    def predict(ending, *args):
        class Device:
            def __init__(self):
                self.file = real_open(str(clip))
                self.streams = self.file.streams

            def __enter__(self):
                return self

            def __exit__(self, *_):
                self.file.close()

            def demux(self, stream):
                for packet in self.file.demux(stream):
                    time.sleep(0.01)
                    yield packet
                ending()

        def fake_open(target, *rest, **options):
            if options.get("format") != "v4l2":
                return real_open(target, *rest, **options)
            asked.update(options["container_options"])
            return Device()

        monkeypatch.setattr(av, "open", fake_open)
        command = ["predict", "/dev/video0", "--out", str(tmp_path / "out"), *args]
        return CliRunner().invoke(cli, command, catch_exceptions=False), asked

    return predict


def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(3)  # and the camera stalls


def unplug():
    raise av.error.OSError(19, "No such device")


def test_ctrl_c_finishes_and_nothing_is_recorded_unasked(camera, tmp_path, caplog):
    done, asked = camera(ctrl_c, "--size", "1280x720", "--rate", "50", "--input-format", "mjpeg")
    assert done.exit_code == 0
    assert asked == {"video_size": "1280x720", "framerate": "50.0", "input_format": "mjpeg"}
    assert "320x180 at 25 fps, mpeg4" in caplog.text
    (lines,) = (tmp_path / "out").iterdir()
    kept = json_lines(lines.read_text())
    assert lines.name == "video0.jsonl" and kept[-1]["frame"] == 29
    assert f"dropped {30 - len(kept)} stale frames" in caplog.text


@pytest.mark.parametrize(("ending", "status"), [(ctrl_c, 0), (unplug, 1)])
def test_the_recording_is_playable_however_it_ends(camera, tmp_path, caplog, ending, status):
    done, _ = camera(ending, "--record")
    assert done.exit_code == status
    assert ("lost the camera" in caplog.text) == bool(status)
    kept = json_lines((tmp_path / "out" / "video0.jsonl").read_text())
    assert len(list(VideoFile(tmp_path / "out" / "video0.overlay.mp4"))) == len(kept) > 0
