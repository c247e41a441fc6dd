"""Run `predict` and `bench` on emulated ARM, and compare the answers with this machine's."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
from ai_edge_litert import interpreter
from PIL import Image

import polyp_edge
from polyp_edge.evaluation.pixels import dice
from polyp_edge.runtime.boxes import iou
from polyp_edge.runtime.bundled import bundled_names
from polyp_edge.runtime.images import read_image
from polyp_edge.synthetic import draw_frame

TARGETS = (("aarch64", "litert"), ("aarch64", "onnx"), ("armv7l", "litert"))
REAL_FOLDERS = ("train/Kvasir/images", "train/CVC-ClinicDB/images", "frames/polyp-free-train")
MIN_DICE = 0.99  # per frame, then averaged, as everywhere; frames with no mask are left out
MIN_FRAME_DICE, MIN_IOU = 0.95, 0.9


@click.command(help=__doc__)
@click.argument("sysroots", type=Path)
@click.argument("scratch", type=Path)
@click.argument("data", type=Path)
def main(sysroots: Path, scratch: Path, data: Path) -> None:
    frames = scratch / "frames"
    write_frames(frames, data)
    plain = {name: without_xnnpack(name) for name in bundled_names()}

    def check(target: tuple[str, str]) -> bool:
        machine, engine = target

        def emulated(*args: object) -> str:
            command = [sysroots / machine / "python", "-m", "polyp_edge", *args, "--json"]
            command += ["--engine", engine, "--threads", 1]
            environment = os.environ | {"PYTHONPATH": str(scratch / machine)}
            return subprocess.check_output(list(map(str, command)), env=environment, text=True)

        passed = True
        for name in bundled_names():
            out = scratch / f"{machine}-{engine}-{name}"
            lines = emulated("predict", frames, "--model", name, "--out", out).splitlines()
            model = polyp_edge.load(name, engine=engine, threads=1)
            agreed, summary = compare(model, lines, out)
            click.echo(f"{machine} {engine} {name}: {summary}")
            if machine == "armv7l":
                agreed, summary = compare(plain[name], lines, out)
                click.echo(f"{machine} {engine} {name}, against x86 without XNNPACK: {summary}")
            passed &= agreed
        report = json.loads(emulated("bench", "polypedge-n", "--frames", 1))
        (row,) = report["results"]
        click.echo(f"{machine} {engine}: bench ran on {report['device']['machine']}")
        return passed and (report["device"]["machine"], row["engine"]) == target

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.exit(0 if all(list(pool.map(check, TARGETS))) else "ARM and x86 disagree")


def without_xnnpack(name: str) -> polyp_edge.Model:
    """On the kernels that the 32-bit wheel has, which round differently on any processor."""
    kernels = interpreter.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    plain = partial(interpreter.Interpreter, experimental_op_resolver_type=kernels)
    with patch.object(interpreter, "Interpreter", plain):
        return polyp_edge.load(name, engine="litert", threads=1)


def write_frames(folder: Path, data: Path) -> None:
    """As PNG, so that both sides see the same pixels whatever their JPEG decoders."""
    pictures = [draw_frame(1280, 720)[0]]
    if data.is_dir():
        for name in REAL_FOLDERS:
            paths = sorted((data / name).iterdir())
            pictures += [read_image(paths[index * len(paths) // 3]) for index in range(3)]
    elif os.environ.get("CI"):
        sys.exit("CI must compare real frames, but ../shared/data is absent")
    folder.mkdir()
    for index, picture in enumerate(pictures):
        Image.fromarray(picture).save(folder / f"{index}.png")


def compare(model: polyp_edge.Model, lines: list[str], out: Path) -> tuple[bool, str]:
    dices, overlaps, differing = [], [], 0
    for record in map(json.loads, lines):
        source = Path(record["source"])
        here, boxes = model.predict(source), np.array(record["boxes"]).reshape(-1, 4)
        if len(boxes) != len(here.boxes):
            differing += 1
        elif len(boxes):
            overlaps += iou(boxes, here.boxes).max(axis=1).tolist()
        mask = np.asarray(Image.open(out / f"{source.stem}.mask.png")) > 0
        if mask.any() or len(here.boxes):
            dices.append(dice(mask, np.asarray(here.mask)))
    summary = (
        f"{len(dices)} masks, Dice {np.mean(dices):.4f} (least {min(dices):.4f}); "
        f"{len(overlaps)} boxes, least IoU {min(overlaps):.4f}; "
        f"{differing} of {len(lines)} frames differ in their number of boxes"
    )
    masks_agree = bool(np.mean(dices) >= MIN_DICE) and min(dices) >= MIN_FRAME_DICE
    return masks_agree and min(overlaps) >= MIN_IOU and not differing, summary


if __name__ == "__main__":
    main()
