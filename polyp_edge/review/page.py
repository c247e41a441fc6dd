"""The review as one self-contained HTML page, written piece by piece."""

from collections.abc import Callable, Iterator
from html import escape
from importlib import resources
from string import Template
from typing import Any

from .findings import Finding, Tally
from .thumbnails import shrink

PAGE_BYTES = 32_000_000
CARD_BYTES = 600
SLOTS = 500  # places on the timeline
LISTED_ERRORS = 100


def render(
    summary: dict[str, Any], tally: Tally, entry_at: Callable[[int], dict[str, Any]]
) -> Iterator[str]:
    findings = tally.ranked()
    template = resources.files(__package__).joinpath("page.html").read_text("utf-8")
    head, tail = template.split("$cards")
    errors = "".join(f"<li>{escape(e['error'])}</li>" for e in tally.unreadable[:LISTED_ERRORS])
    yield Template(head).substitute(
        {key: escape(str(summary[key])) for key in ("study", "model", "score_threshold")},
        findings=f"{len(findings):,}",
        frames=f"{tally.frames:,}",
        unusable=f"{tally.unusable:,}",
        unreadable=f"{len(tally.unreadable):,}",
        duration=clock(tally.duration),
        damage=f"<p class=damage>Incomplete: {escape(summary['damage'])}</p>"
        if summary["damage"]
        else "",
        errors=errors
        and f"<details><summary>Unreadable frames</summary><ul>{errors}</ul></details>",
        timeline="".join(_timeline(findings, tally)),
    )
    limit = max(1, PAGE_BYTES // max(1, len(findings)) - CARD_BYTES)
    for rank, found in enumerate(findings, 1):
        yield _card(rank, found, entry_at(found.place), limit)
    yield tail


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


def _timeline(findings: list[Finding], tally: Tally) -> Iterator[str]:
    """A grey band where frames could not be judged, and a bar for the top finding in each slot."""
    length = tally.duration + (tally.duration / (tally.frames - 1) if tally.duration else 1)
    frame = length / tally.frames

    def slots(start: float, end: float) -> range:
        first = min(SLOTS - 1, int(start / length * SLOTS))
        return range(first, max(first + 1, round((end + frame) / length * SLOTS)))

    for slot in sorted({slot for start, end in tally.blind for slot in slots(start, end)}):
        yield f'<rect class="blind" x="{slot}" width="1" height="100"/>'
    taken: set[int] = set()
    for rank, found in enumerate(findings, 1):
        if free := set(slots(found.start, found.end)) - taken:
            taken |= free
            bars = "".join(f"M{slot} 100v-{found.score * 100:.0f}h1V100z" for slot in sorted(free))
            title = f"Rank {rank} at {clock(found.start)}"
            yield f'<a href="#f{found.id}"><title>{title}</title><path d="{bars}"/></a>'


def _card(rank: int, found: Finding, entry: dict[str, Any], limit: int) -> str:
    left, top, right, bottom = entry["shown"]
    width, height = right - left, bottom - top
    x0, y0, x1, y1 = found.box
    box = (
        f"left:{(x0 - left) / width:.1%};top:{(y0 - top) / height:.1%};"
        f"width:{(x1 - x0) / width:.1%};height:{(y1 - y0) / height:.1%}"
    )
    span = clock(found.start) + (f" to {clock(found.end)}" if found.frames > 1 else "")
    return (
        f'<article id="f{found.id}" data-rank="{rank}" data-time="{found.start}">'
        f'<div style="aspect-ratio:{width}/{height}"><img loading="lazy" alt="Finding {rank}" '
        f'src="data:image/jpeg;base64,{shrink(entry["thumbnail"], limit)}">'
        f'<i style="{box}"></i></div>'
        f"<h2>{rank}. Score {found.score:.2f}</h2>"
        f"<p>{span}, {found.frames} frame{'s' * (found.frames > 1)}<br>"
        f"{escape(found.file) or f'frame {found.best_frame}'}</p></article>\n"
    )
