import base64
import csv
import io
import json
import os
import re
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

from polyp_edge.review.thumbnails import make_thumbnail, shrink

from ..helpers import COMMAND, drawn, refusal, run, save, write_video

HOSTILE = '=frame<img src=x onerror="alert(1)">$cards'


def make_study(folder, pattern, prefix="frame"):
    """# is a polyp, . a blank frame and x an unreadable one."""
    kinds = {
        "#": save(folder.parent / "polyp.png", drawn()[0]),
        ".": save(folder.parent / "blank.png", drawn()[0] * 0),
        "x": folder.parent / "broken.png",
    }
    kinds["x"].write_bytes(b"junk")
    folder.mkdir()
    for index, mark in enumerate(pattern):
        os.link(kinds[mark], folder / f"{prefix}{index}.png")
    return folder


def test_a_single_frame_is_kept_and_ranked_below_a_lasting_finding(tmp_path):
    study, out = make_study(tmp_path / "study", "..#...x.###.#..", HOSTILE), tmp_path / "out"
    assert f"{HOSTILE}6.png" in run("review", study, "--out", out, status=1).stderr
    summary = json.loads((out / "findings.json").read_text())
    assert (summary["frames"], summary["unusable"], len(summary["unreadable"])) == (15, 9, 1)
    spans = [(row["start"], row["end"], row["frames"]) for row in summary["findings"]]
    assert spans == [(4, 6, 4), (1, 1, 1)]

    rows = list(csv.DictReader((out / "findings.csv").open(encoding="utf-8-sig")))
    assert [row["file"] for row in rows] == [f"'{HOSTILE}8.png", f"'{HOSTILE}2.png"]
    page = (out / "review.html").read_text()
    assert "<img src=x" not in page and "capsule images is unmeasured" in page
    assert len(re.findall('src="data:image/jpeg', page)) == page.count(' src="') == 2
    assert str(tmp_path) not in page
    assert len(list(out.iterdir())) == 3
    assert "already exists" in refusal("review", study, "--out", out)


def test_a_killed_review_resumes_to_the_same_files(tmp_path):
    study = make_study(tmp_path / "study", "##...#...." * 60)
    run("review", study, "--out", tmp_path / "whole")
    out = tmp_path / "killed"
    journal = out / ".review-progress.jsonl"
    with subprocess.Popen([*COMMAND, "review", study, "--out", out]) as process:
        while process.poll() is None and not (journal.exists() and journal.stat().st_size > 99_999):
            time.sleep(0.005)
        process.kill()
    journal.write_bytes(journal.read_bytes()[:-7])
    assert "other frames or settings" in refusal("review", study, "--out", out, "--fps", 4)
    assert "resuming" in run("review", study, "--out", out).stderr
    for path in (tmp_path / "whole").iterdir():
        assert (out / path.name).read_bytes() == path.read_bytes()


def test_a_truncated_video_is_reviewed_up_to_the_damage(tmp_path):
    noise = np.random.default_rng(0).integers(0, 12, (50, 180, 320, 3), np.uint8)
    video = write_video(tmp_path / "a.mkv", list(np.minimum(drawn()[0], 240) + noise))
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    assert "truncated after frame" in refusal("review", video, "--out", tmp_path)
    summary = json.loads((tmp_path / "findings.json").read_text())
    assert summary["findings"][0]["frames"] == summary["frames"] > 5
    assert "Incomplete" in (tmp_path / "review.html").read_text()


@pytest.mark.parametrize("full_frame", [False, True])
def test_thumbnails_show_the_panel_only_if_asked_and_shrink_to_fit(model, full_frame):
    frame = drawn(0, 960, 540)[0]
    thumbnail, shown = make_thumbnail(frame, model.predict(frame), full_frame)
    assert (shown.left == 0) == full_frame
    with Image.open(io.BytesIO(base64.b64decode(thumbnail))) as picture:
        assert (np.asarray(picture)[8:25, 5:25].max() > 100) == full_frame
    assert len(shrink(thumbnail, 3000)) <= 3000 < len(thumbnail)
