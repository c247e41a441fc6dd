"""How `review` scales to a whole capsule study, into benchmarks/results/review.json."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from PIL import Image

import polyp_edge
from polyp_edge.bench.device import describe_device
from polyp_edge.files import image_names, write_json

PERIOD = 20  # one frame in twenty shows a polyp, and is a finding of its own
SIZE = (336, 336)  # a capsule's
VARIETY = 25
# The command, then its own peak memory: the figure that a parent is given includes the parent.
MEASURED = """
import atexit
from polyp_edge.bench.fresh import peak_memory_mb
from polyp_edge.cli.main import main
atexit.register(lambda: print(peak_memory_mb()))
main()
"""


@click.command(help=__doc__)
@click.argument("polyps", type=Path)
@click.argument("healthy", type=Path)
@click.option("--frames", default=55_000)
@click.option("--keep", type=Path, help="Copy the long study's page here.")
def main(polyps: Path, healthy: Path, frames: int, keep: Path | None) -> None:
    model = polyp_edge.load()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        kinds = [pick(model, polyps, True, work), pick(model, healthy, False, work)]
        short, long = (make_study(work / str(n), n, kinds) for n in (frames // 10, frames))

        start = time.perf_counter()
        for name in image_names(short):
            model.predict(short / name)
        bare = frames // 10 / (time.perf_counter() - start)
        runs = [measure(study, work / f"out-{study.name}") for study in (short, long)]

        with subprocess.Popen(command(long, work / "killed")) as process:
            time.sleep(runs[1]["seconds"] / 2)
            process.kill()
        measure(long, work / "killed")
        whole, resumed = (work / name / "findings.json" for name in (f"out-{frames}", "killed"))
        results = {
            "device": describe_device(),
            "decode_and_predict_fps": bare,
            "runs": runs,
            "resumed_findings_are_the_same": whole.read_bytes() == resumed.read_bytes(),
        }
        if keep:
            keep.write_bytes(whole.with_name("review.html").read_bytes())
    write_json(Path(__file__).parent / "results" / "review.json", results)


def pick(model: polyp_edge.Model, folder: Path, flagged: bool, work: Path) -> list[Path]:
    """Capsule-sized copies of frames that the model does, or does not, flag."""
    chosen: list[Path] = []
    for name in image_names(folder)[::5]:
        path = work / f"{flagged}-{len(chosen)}.jpg"
        with Image.open(folder / name) as image:
            image.crop(model.predict(image).crop).resize(SIZE).save(path, quality=90)
        if bool(len(model.predict(path).boxes)) == flagged:
            chosen.append(path)
    return chosen[:VARIETY]


def make_study(folder: Path, frames: int, kinds: list[list[Path]]) -> Path:
    folder.mkdir()
    for index in range(frames):
        pool = kinds[index % PERIOD > 0]
        os.link(pool[index // PERIOD % len(pool)], folder / f"frame{index}.jpg")
    return folder


def command(study: Path, out: Path) -> list[str]:
    return [sys.executable, "-c", MEASURED, "review", str(study), "--out", str(out)]


def measure(study: Path, out: Path) -> dict[str, float]:
    start = time.perf_counter()
    peak = float(subprocess.check_output(command(study, out)).split()[-1])
    seconds = time.perf_counter() - start
    summary = json.loads((out / "findings.json").read_text())
    return {
        "frames": summary["frames"],
        "findings": len(summary["findings"]),
        "seconds": seconds,
        "fps": summary["frames"] / seconds,
        "peak_memory_mb": peak,
        "page_mb": (out / "review.html").stat().st_size / 1e6,
    }


if __name__ == "__main__":
    main()
