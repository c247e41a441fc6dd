import json
import os

import pytest

from polyp_edge.bench.baseline import compare, read_baseline
from polyp_edge.bench.device import describe_device, read_health
from polyp_edge.bench.page import as_page
from polyp_edge.bench.sustained import sustain
from polyp_edge.runtime.model import find_model

from ..helpers import drawn, refusal, run, run_json, write_blobs, write_video

QUICK = ["bench", "polypedge-s", "--frames", 2, "--engine", "onnx", "--threads", 1]
QUICK += ["--frame-size", "384x288"]


def test_every_engine_and_thread_count_gets_a_row():
    report = run_json("bench", "polypedge-s", "--frames", 5, "--threads", 1, "--threads", 2)
    assert report["frame_size"] == [1920, 1080]
    rows = report["results"]
    assert [(row["engine"], row["threads"]) for row in rows] == [
        (engine, threads) for engine in ("litert", "onnx") for threads in (1, 2)
    ]
    for row in rows:
        file, latency = find_model("polypedge-s", row["engine"]), row["latency_ms"]
        total = latency.pop("total")
        assert latency.pop("engine_alone")["p50"] > 0
        assert sum(stage["mean"] for stage in latency.values()) == pytest.approx(total["mean"])
        assert 0 < total["p50"] <= total["p90"] <= total["p99"]
        assert (row["flops"], row["file_bytes"]) == (file.info.flops, len(file.data))
        assert 20 < row["peak_memory_mb"] < 400


def test_a_source_is_decoded_and_repeated(tmp_path):
    video = write_video(tmp_path / "short.mp4", [drawn()[0]] * 3)
    table = run(*QUICK, "--source", video).stdout
    assert "320x180" in table and "decode" in table


def test_a_baseline_saved_on_windows_gives_ratios(tmp_path):
    earlier = run_json(*QUICK)
    earlier["device"]["cpu"] = "Carte \u00e9tude"
    (row,) = earlier["results"]
    row["flops"] *= 4
    row["latency_ms"]["total"]["p50"] = 1000
    path = tmp_path / "earlier.json"
    path.write_text(json.dumps(earlier, indent=1, ensure_ascii=False), "utf-8-sig", newline="\r\n")

    (now,) = run_json(*QUICK, "--baseline", path)["results"]
    assert now["against_baseline"]["flops"] == 0.25
    assert now["against_baseline"]["latency"] == now["latency_ms"]["total"]["p50"] / 1000
    table = run(*QUICK, "--baseline", path).stdout
    assert "Carte \u00e9tude" in table and "different" in table
    path.write_text("[]")
    assert "earlier.json: is not the output" in refusal(*QUICK, "--baseline", path)


def test_a_row_is_set_beside_the_same_network_if_the_baseline_has_it(tmp_path):
    report = run_json(*QUICK)
    (row,) = report["results"]
    quicker = {"model": "other", "parameters": 1, "latency_ms": {"total": {"p50": 1e-3}}}
    (tmp_path / "b.json").write_text(json.dumps(report | {"results": [row | quicker, row]}))
    ratios = compare(report, read_baseline(tmp_path / "b.json"))["results"][0]["against_baseline"]
    assert ratios["same_network"] and ratios["latency"] == 1


def test_the_report_has_drift_accuracy_and_published_claims_marked_as_such(tmp_path):
    data, out = write_blobs(tmp_path / "blobs", range(2)), tmp_path / "out"
    table = run(*QUICK, "--duration", 0.3, "--data", data, "--out", out).stdout
    report = json.loads((out / "bench.json").read_text())
    (row,) = report["results"]
    assert report["baseline"]["kind"] == "published" and "not measurements" in table
    assert row["against_baseline"]["flops"] == row["flops"] / 2e9
    assert row["sustained"]["windows"][-1]["seconds"] >= 0.3
    assert row["accuracy"] == run_json("evaluate", data, "--engine", "onnx")["sets"]
    page = (out / "bench.html").read_text()
    assert "<polyline" in page and "blobs" in page and "http" not in page
    assert "already exists" in refusal(*QUICK, "--out", out)

    row["model"] = report["device"]["cpu"] = "<script>alert(1)</script>"
    assert "<script" not in as_page(report)


def test_a_device_that_slows_shows_as_drift(monkeypatch):
    clock = [0.0]

    def time_frame(*_):
        took = 0.01 if clock[0] < 5 else 0.02
        clock[0] += took
        return [took]

    monkeypatch.setattr("polyp_edge.bench.sustained.time_frame", time_frame)
    monkeypatch.setattr("polyp_edge.bench.sustained.time.perf_counter", lambda: clock[0])
    result = sustain(None, None, 10)
    assert result["drift"] == pytest.approx(2)
    assert [round(result["windows"][at]["fps"]) for at in (0, -1)] == [100, 50]


def test_a_raspberry_pi_is_described_without_its_serial_number(tmp_path, monkeypatch):
    files = {
        "proc/cpuinfo": "Features\t: fp asimd crc32\nCPU part\t: 0xd08\nSerial\t\t: 10000000abcd\n",
        "proc/device-tree/model": "Raspberry Pi 4 Model B Rev 1.4\0",
        "sys/devices/system/cpu/cpu0/cpufreq/scaling_governor": "ondemand\n",
        "sys/class/thermal/thermal_zone0/temp": "81300\n",
        "bin/vcgencmd": "#!/bin/sh\necho throttled=0x50004\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "bin/vcgencmd").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")

    device = describe_device(tmp_path)
    facts = [device[key] for key in ("board", "cpu", "simd", "governor")]
    assert facts == ["Raspberry Pi 4 Model B Rev 1.4", "Cortex-A72", ["asimd"], "ondemand"]
    assert "abcd" not in json.dumps(device)
    throttling = ["throttled now", "under-voltage since boot", "throttled since boot"]
    assert read_health(tmp_path) == {"temperature_c": 81.3, "throttling": throttling}


def test_a_papers_name_says_that_it_needs_a_file():
    assert "no weights" in refusal("bench", "mobile-polypnet")
