"""The bundled models against Mobile-PolypNet's EXPORTS, and their scaling, into speed.json.

Everything in a ratio is timed in turn, in rounds, on one thread unless it says otherwise.
"""

import json
import multiprocessing
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, product, repeat
from pathlib import Path
from typing import Any

import click
import numpy as np
from PIL import Image

import polyp_edge
from polyp_edge.bench.device import describe_device
from polyp_edge.bench.fresh import peak_memory_mb
from polyp_edge.bench.latency import ROUND, WARM_UP, time_models
from polyp_edge.evaluation.pixels import dice
from polyp_edge.files import write_json
from polyp_edge.runtime.arrays import Pixels
from polyp_edge.runtime.bundled import bundled_names
from polyp_edge.runtime.engines import SUFFIXES
from polyp_edge.runtime.images import read_image
from polyp_edge.runtime.model import find_model

ROUNDS = 15
NOISE = 10  # grey levels, as a standard deviation
LONG_RUN = 10_000
Call = Callable[[], object]


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.argument("exports", type=Path)
def main(data: Path, exports: Path) -> None:
    paths = sorted((data / "train" / "CVC-ClinicDB" / "images").iterdir())
    small = [read_image(path) for path in paths[:: len(paths) // ROUND][:ROUND]]
    large = [np.array(Image.fromarray(frame).resize((1920, 1080))) for frame in small]
    ours = {
        f"{name} {engine}": (name, engine) for name, engine in product(bundled_names(), SUFFIXES)
    }
    models = {key: polyp_edge.load(n, engine=e, threads=1) for key, (n, e) in ours.items()}
    papers = {path.name: polyp_edge.load(path, threads=1) for path in sorted(exports.iterdir())}

    times = medians({k: predicting(m, small, "mask") for k, m in (models | papers).items()})
    fastest = min(times[key] for key in papers)
    results = {}
    for key, (name, engine) in ours.items():
        model, paired = models[key], polyp_edge.load(name, engine=engine, threads=2)
        picture = model.preprocess(large[0]).picture
        pair = medians(
            {
                "small": predicting(model, small, "boxes"),
                "large": predicting(model, large, "boxes"),
                "one": partial(model.infer, picture),
                "two": partial(paired.infer, picture),
            }
        )
        results[key] = {
            "times_faster": fastest / times[key],
            "1080p_over_384x288": pair["large"] / pair["small"],
            "two_threads_times_faster": pair["one"] / pair["two"],
            "bench_over_bare_loop": bench_over_bare(model, name, engine, large[0]),
            "mask_dice_under_noise": dice_under_noise(model, large),
        }
    with multiprocessing.get_context("spawn").Pool(1) as fresh:
        memory = fresh.apply(long_run, (large[0],))
    report = {"device": describe_device(), "mask_ms": times, "models": results, "memory": memory}
    write_json(Path(__file__).parent / "results" / "speed.json", report)
    click.echo(json.dumps(report, indent=1))


def medians(calls: dict[str, Call], rounds: int = ROUNDS) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _, (name, call) in product(range(rounds), calls.items()):
        for index in range(WARM_UP + ROUND):
            start = time.perf_counter()
            call()
            if index >= WARM_UP:
                times[name].append((time.perf_counter() - start) * 1000)
    return {name: float(np.median(values)) for name, values in times.items()}


def predicting(model: polyp_edge.Model, frames: list[Pixels], answer: str) -> Call:
    feed = cycle(frames)
    return lambda: getattr(model.predict(next(feed)), answer)


def bench_over_bare(
    model: polyp_edge.Model, name: str, engine: str, frame: Pixels
) -> dict[str, float]:
    bare = bare_loop(find_model(name, engine).data, engine, model.preprocess(frame).picture[None])
    rounds = [
        (time_models([model], repeat(frame), ROUND)[0], medians({"bare": bare}, rounds=1)["bare"])
        for _ in range(ROUNDS)
    ]
    return {
        stage: float(np.median([bench[stage]["p50"] / own for bench, own in rounds]))
        for stage in ("inference", "engine_alone")
    }


def bare_loop(data: bytes, engine: str, batch: Pixels) -> Call:
    """The engine's own calls: set the input, run, and fetch the outputs."""
    import onnxruntime
    from ai_edge_litert.interpreter import Interpreter

    if engine == "onnx":
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return partial(onnxruntime.InferenceSession(data, options).run, None, {"image": batch})
    interpreter = Interpreter(model_content=data, num_threads=1)
    interpreter.allocate_tensors()
    image, outputs = interpreter.get_input_details()[0], interpreter.get_output_details()

    def run() -> object:
        interpreter.set_tensor(image["index"], batch)
        interpreter.invoke()
        return [interpreter.get_tensor(output["index"]) for output in outputs]

    return run


def dice_under_noise(model: polyp_edge.Model, frames: list[Pixels]) -> float:
    rng, overlaps = np.random.default_rng(0), []
    for frame in frames:
        noisy = np.clip(frame + NOISE * rng.standard_normal(frame.shape, np.float32), 0, 255)
        masks = (model.predict(view).mask for view in (frame, noisy.round().astype(np.uint8)))
        overlaps.append(dice(*map(np.asarray, masks)))
    return float(np.mean(overlaps))


def long_run(frame: Pixels) -> dict[str, Any]:
    model, peaks = polyp_edge.load(), []
    for count in (1, LONG_RUN):
        for _ in range(count):
            _mask = model.predict(frame).mask
        peaks.append(peak_memory_mb())
    return {"peak_mb_after_one_frame": peaks[0], f"peak_mb_after_{LONG_RUN}_more": peaks[1]}


if __name__ == "__main__":
    main()
