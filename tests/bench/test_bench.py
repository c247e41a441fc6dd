import json

import pytest

from polyp_edge.runtime.model import find_model

from ..helpers import drawn, refusal, run, run_json, write_video


def test_every_engine_and_thread_count_gets_a_row():
    report = run_json("bench", "--frames", 5, "--threads", 1, "--threads", 2)
    assert report["frame_size"] == [1920, 1080]
    rows = report["results"]
    assert [(row["engine"], row["threads"]) for row in rows] == [
        (engine, threads) for engine in ("litert", "onnx") for threads in (1, 2)
    ]
    for row in rows:
        file, latency = find_model("polypedge-s", row["engine"]), row["latency_ms"]
        total = latency.pop("total")
        assert sum(stage["mean"] for stage in latency.values()) == pytest.approx(total["mean"])
        assert 0 < total["p50"] <= total["p90"] <= total["p99"]
        assert (row["flops"], row["file_bytes"]) == (file.info.flops, len(file.data))
        assert 20 < row["peak_memory_mb"] < 400


def test_a_source_is_decoded_and_repeated(tmp_path):
    video = write_video(tmp_path / "short.mp4", [drawn()[0]] * 3)
    table = run("bench", "--source", video, "--frames", 8, "--engine", "onnx").stdout
    assert "320x180" in table and "decode" in table


def test_a_baseline_saved_on_windows_gives_ratios(tmp_path):
    quick = ["bench", "--frames", 2, "--engine", "onnx", "--threads", 1, "--frame-size", "384x288"]
    earlier = run_json(*quick)
    earlier["device"]["cpu"] = "Carte \u00e9tude"
    (row,) = earlier["results"]
    row["flops"] *= 4
    row["latency_ms"]["total"]["p50"] = 1000
    path = tmp_path / "earlier.json"
    path.write_text(json.dumps(earlier, indent=1, ensure_ascii=False), "utf-8-sig", newline="\r\n")

    (now,) = run_json(*quick, "--baseline", path)["results"]
    assert now["against_baseline"]["flops"] == 0.25
    assert now["against_baseline"]["latency"] == now["latency_ms"]["total"]["p50"] / 1000
    table = run(*quick, "--baseline", path).stdout
    assert "Carte \u00e9tude" in table and "different" in table
    path.write_text("[]")
    assert "earlier.json: is not the output" in refusal(*quick, "--baseline", path)
