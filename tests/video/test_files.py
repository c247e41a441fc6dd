import resource
import signal
import subprocess

import av
import numpy as np
import pytest

from polyp_edge import VideoError
from polyp_edge.video.reader import VideoFile

from ..helpers import COMMAND, drawn, json_lines, refusal, run, texture, write_video

KINDS = [
    ("mp4", "libx264"),
    ("mov", "libx264"),
    ("mkv", "libx264"),
    ("avi", "mpeg4"),
    ("avi", "libx264"),
]
FRAMES = [texture(seed, (128, 96)) for seed in range(40)]


@pytest.mark.parametrize(("suffix", "codec"), KINDS)
def test_every_frame_and_its_time(tmp_path, suffix, codec):
    frames = list(VideoFile(write_video(tmp_path / f"é 1:2.{suffix}", FRAMES, codec=codec)))
    assert [frame.timestamp for frame in frames] == pytest.approx(np.arange(40) / 25)
    assert np.abs(frames[17].pixels().astype(int) - FRAMES[17]).mean() < 4


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_metadata_is_honoured(tmp_path, turns, mirror):
    stored = np.rot90(np.fliplr(FRAMES[0]) if mirror else FRAMES[0], -turns)

    def prepare(_, stream):
        stream.set_display_rotation(90 * turns, hflip=mirror)

    (frame,) = VideoFile(write_video(tmp_path / "a.mp4", [stored], prepare=prepare))
    assert np.abs(frame.pixels().astype(int) - FRAMES[0]).mean() < 4


def test_a_longer_sound_track_is_not_damage(tmp_path):
    def add_sound(container, _):
        sound = container.add_stream("pcm_s16le", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 24000), np.int16), "s16", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        container.mux(sound.encode(silence))

    assert len(list(VideoFile(write_video(tmp_path / "a.mkv", FRAMES, prepare=add_sound)))) == 40


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_predict_keeps_variable_times_and_drops_metadata_and_the_panel(tmp_path, suffix):
    times = [0, 0.04, 0.1, 0.3, 0.32, 0.9, 1.5]

    def label(container, _):
        container.metadata["title"] = "PATIENT NAME"

    video = write_video(tmp_path / f"a.{suffix}", [drawn()[0]] * 7, times, prepare=label)
    lines = json_lines(run("predict", video, "--out", tmp_path, "--json").stdout)
    assert lines == json_lines((tmp_path / "a.jsonl").read_text())
    assert [line["timestamp"] for line in lines] == pytest.approx(times)
    assert [line["track_ids"] for line in lines] == [[1]] * 7
    assert [len(line["findings"]) for line in lines] == [0, 0, 0, 1, 1, 1, 1]
    written = list(VideoFile(tmp_path / "a.overlay.mp4"))
    assert [frame.timestamp for frame in written] == pytest.approx(times)
    assert written[0].pixels()[:, :100].max() < 8
    assert b"PATIENT" not in (tmp_path / "a.overlay.mp4").read_bytes()


@pytest.mark.parametrize(("suffix", "codec"), KINDS)
def test_a_truncated_video_keeps_what_came_before(tmp_path, suffix, codec):
    options = {"movflags": "faststart"} if suffix in ("mp4", "mov") else {}
    video = write_video(tmp_path / f"a.{suffix}", FRAMES, codec=codec, options=options)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 6 // 10])
    line = refusal("predict", video, "--out", tmp_path)
    kept = json_lines((tmp_path / "a.jsonl").read_text())
    assert 10 < len(kept) < 35
    assert f"after frame {len(kept) - 1}, at {kept[-1]['timestamp']:.2f} s" in line
    assert len(list(VideoFile(tmp_path / "a.overlay.mp4"))) == len(kept)


@pytest.mark.parametrize("content", ["", "text", "ffconcat version 1.0\nfile real.mp4\n"])
def test_only_real_containers_open(tmp_path, content):
    write_video(tmp_path / "real.mp4", FRAMES[:2])
    (tmp_path / "a.mp4").write_text(content)
    with pytest.raises(VideoError, match=r"a\.mp4: cannot read"):
        VideoFile(tmp_path / "a.mp4")


def test_ctrl_c_or_a_full_disk_leaves_no_output(tmp_path):
    args = [
        "predict",
        write_video(tmp_path / "a.mp4", FRAMES * 30),
        "--out",
        tmp_path / "out",
        "--json",
    ]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with subprocess.Popen([*COMMAND, *map(str, args)], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 1 and not list((tmp_path / "out").iterdir())

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    assert "cannot write" in run(*args, status=1, preexec_fn=limit).stderr
    assert not list((tmp_path / "out").iterdir())
