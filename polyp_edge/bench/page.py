"""A report as one HTML file with its charts, and no script or outside resource."""

from collections.abc import Sequence
from html import escape
from typing import Any

from .baseline import label
from .summary import Table, device_lines, tables

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#777", "#b5a800")
_STYLE = """
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.1rem; margin-top: 2.5rem }
p { margin: .2rem 0 }
.table { overflow-x: auto; margin-top: 1rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: right; padding: .25rem .6rem; border-bottom: 1px solid #8884 }
th:first-child, td:first-child { text-align: left; white-space: nowrap }
.bars { display: grid; grid-template-columns: auto 1fr auto; gap: .3rem .8rem; align-items: center }
.bar { display: flex; height: 1.1rem }
.key span { white-space: nowrap }
.key i { display: inline-block; width: .8em; height: .8em; margin: 0 .3em 0 1em }
svg text { fill: currentColor; font-size: 12px }
"""


def as_page(report: dict[str, Any]) -> str:
    rows = report["results"]
    stages = ["decode"] * report["includes_decoding"] + ["preprocess", "inference", "postprocess"]
    medians = [[row["latency_ms"][stage]["p50"] for stage in stages] for row in rows]
    charts = {
        "latency": _bars(rows, medians, "ms") + _key(stages),
        "cost": _bars(rows, [[row["peak_memory_mb"] or 0] for row in rows], "MB"),
        "sustained": _lines(rows) if "sustained" in rows[0] else "",
    }
    about = "".join(f"<p>{escape(line)}</p>" for line in device_lines(report))
    sections = "".join(
        f"<h2>{escape(table.title)}</h2>{charts.get(name, '')}{_table(table)}\n"
        for name, table in tables(report).items()
    )
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>polyp-edge benchmark</title><style>{_STYLE}</style>\n"
        f"<h1>polyp-edge benchmark</h1>{about}"
        f"<p>{report['frames']} timed frames a row, with no outlier dropped.</p>\n"
        f"{sections}</html>\n"
    )


def _table(table: Table) -> str:
    lines = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for index, row in enumerate(table.rows)
        for tag in ["td" if index else "th"]
    )
    return (
        f'<div class="table"><table>{"".join(f"<tr>{line}</tr>" for line in lines)}</table></div>'
    )


def _bars(rows: Sequence[dict[str, Any]], stacks: list[list[float]], unit: str) -> str:
    if not (longest := max(map(sum, stacks))):
        return ""
    cells = []
    for row, stack in zip(rows, stacks, strict=True):
        parts = "".join(
            f'<i style="width:{value / longest:.2%};background:{colour}"></i>'
            for value, colour in zip(stack, COLOURS, strict=False)
        )
        cells.append(
            f'<span>{escape(label(row))}</span><span class="bar">{parts}</span>'
            f"<span>{sum(stack):.1f} {unit}</span>"
        )
    return f'<div class="bars">{"".join(cells)}</div>'


def _lines(rows: Sequence[dict[str, Any]]) -> str:
    runs = [row["sustained"]["windows"] for row in rows]
    end = max(windows[-1]["seconds"] for windows in runs)
    top = max(window["fps"] for windows in runs for window in windows)
    shapes = [
        '<path d="M70 10V210H890" fill="none" stroke="#888"/>',
        f'<text x="64" y="18" text-anchor="end">{top:.0f} fps</text>',
        '<text x="64" y="224" text-anchor="end">0</text>',
        f'<text x="890" y="226" text-anchor="end">{end:.1f} s</text>',
    ]
    for index, windows in enumerate(runs):
        points = " ".join(
            f"{70 + 820 * window['seconds'] / end:.1f},{210 - 198 * window['fps'] / top:.1f}"
            for window in windows
        )
        colour = COLOURS[index % len(COLOURS)]
        shapes.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
    chart = f'<svg viewBox="0 0 900 230" role="img" aria-label="Frame rate">{"".join(shapes)}</svg>'
    return chart + _key([label(row) for row in rows])


def _key(names: Sequence[str]) -> str:
    entries = (
        f'<span><i style="background:{COLOURS[index % len(COLOURS)]}"></i>{escape(name)}</span> '
        for index, name in enumerate(names)
    )
    return f'<p class="key">{"".join(entries)}</p>'
