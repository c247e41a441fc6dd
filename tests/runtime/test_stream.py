import threading

import numpy as np
import pytest

from polyp_edge import Latest, SettingError, Stream, Tracker

from ..helpers import drawn

BOX = [10, 10, 50, 50]


def play(pattern, fps=25):
    """For each frame of a pattern such as "##..#", its track ids and the confirmed ones."""
    tracker, frames = Tracker(), []
    for index, mark in enumerate(pattern):
        count = int(mark == "#")
        ids = tracker.update(np.float32([BOX])[:count], np.float32([0.8])[:count], index / fps)
        frames.append((ids, [track.id for track in tracker.tracks if track.confirmed]))
    return frames


@pytest.mark.parametrize("fps", [2, 25, 60])
@pytest.mark.parametrize("pattern", ["", "..#....", "#.#.#.#.#.#.#.#.#.#.#"])
def test_flicker_is_never_confirmed(pattern, fps):
    assert not any(confirmed for _, confirmed in play(pattern, fps))


@pytest.mark.parametrize(("fps", "frame"), [(2, 1), (20, 3), (25, 4), (60, 9)])
def test_confirmation_takes_a_time_not_a_count(fps, frame):
    assert [bool(confirmed) for _, confirmed in play("#" * 12, fps)].index(True) == frame


@pytest.mark.parametrize("fps", [2, 25])
def test_a_two_frame_gap_keeps_the_id(fps):
    assert play("######..#", fps)[-3:] == [([], [1]), ([], [1]), ([1], [1])]


def test_a_long_gap_ends_the_track():
    assert play("######" + "." * 12 + "#")[-2:] == [([], []), ([2], [])]


@pytest.mark.parametrize("seed", range(10))
def test_two_jittering_polyps_keep_their_ids_and_are_smoothed(seed):
    rng, tracker = np.random.default_rng(seed), Tracker()
    centres = np.float32([BOX, np.add(BOX, 100)])
    tracker.update(centres, np.float32([0.9, 0.8]), 0)
    raw, smooth = [], []
    for index in range(1, 80):
        order, jitter = rng.permutation(2), rng.normal(0, 2, (2, 4))
        ids = tracker.update((centres + jitter)[order], np.float32([0.9, 0.8]), index / 25)
        assert ids == (order + 1).tolist()
        raw.append(jitter[0])
        smooth.append(tracker.tracks[0].box)
    assert np.std(smooth, axis=0).mean() < 0.8 * np.std(raw, axis=0).mean()


@pytest.mark.parametrize("timestamp", [0.5, float("nan")])
def test_time_cannot_go_back(model, timestamp):
    stream = Stream(model)
    stream.push(drawn()[0], 1)
    with pytest.raises(SettingError, match="timestamps"):
        stream.push(drawn()[0], timestamp)


def test_raw_boxes_come_before_the_finding_does(model):
    stream = Stream(model)
    updates = [stream.push(drawn()[0], index / 25) for index in range(5)]
    assert [len(update.findings) for update in updates] == [0, 0, 0, 0, 1]
    assert all(update.track_ids == [1] and len(update.result.boxes) for update in updates)


def test_a_slow_reader_gets_the_newest_frame_and_then_the_error():
    busy, sent = threading.Event(), threading.Event()

    def source():
        yield 0
        busy.wait(30)
        yield from range(1, 50)
        sent.set()
        raise OSError("unplugged")

    latest, seen = Latest(source()), []
    with pytest.raises(OSError, match="unplugged"):
        for item in latest:
            seen.append(item)
            busy.set()
            sent.wait(30)
    assert seen == [0, 49] and latest.dropped == 48
