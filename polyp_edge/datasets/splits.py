"""A validation split that keeps each sequence, and near-duplicate frames, on one side."""

import csv
import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet

from ..files import read_text
from ..runtime.arrays import Array, Floats, Mask, Pixels
from ..runtime.errors import DataError
from .names import listed_key, stem_key

NEAR_DUPLICATE = 0.8  # correlation between fingerprints
_SEQUENCE = re.compile(r"seq\d+(?=[_-])", re.IGNORECASE)


def read_groups(path: Path) -> dict[str, str]:
    """A table with the columns `frame` and `sequence`, as frame stem -> sequence."""
    lines = read_text(path).splitlines()
    for delimiter in ",;\t":
        table = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = ([cell.strip() for cell in row] for row in table)
        headers = ([cell.casefold() for cell in row] for row in rows)
        if header := next((row for row in headers if {"frame", "sequence"} <= set(row)), None):
            break
    else:
        raise DataError(f"{path}: needs a header row with the columns frame and sequence")
    groups: dict[str, str] = {}
    for row in filter(any, rows):
        cells = dict(zip(header, row, strict=False))
        frame, sequence = cells.get("frame", ""), cells.get("sequence", "").casefold()
        if not frame or not sequence:
            raise DataError(f"{path}: line {table.line_num} lacks its frame or its sequence")
        if groups.setdefault(listed_key(frame), sequence) != sequence:
            raise DataError(f"{path}: line {table.line_num} puts {frame} in a second sequence")
    return groups


def sequence_of(image: Path, groups: dict[str, str]) -> Hashable | None:
    """From the table if it lists the image, else from a name such as seq3_0001.jpg."""
    if listed := groups.get(stem_key(image.stem)):
        return listed
    named = _SEQUENCE.match(image.name)
    return ("named", named[0].casefold()) if named else None


def fingerprint(picture: Pixels) -> Floats:
    """Unit vector of the picture's coarse edges; the middle only, as scopes share corners."""
    margin = len(picture) // 6
    middle = Image.fromarray(picture[margin:-margin, margin:-margin]).convert("L")
    small = np.asarray(middle.resize((12, 12), Image.Resampling.BOX), np.float32)
    edges = np.concatenate([np.diff(small, axis=0).ravel(), np.diff(small, axis=1).ravel()])
    return np.asarray(edges / max(float(np.linalg.norm(edges)), 1e-6), np.float32)


def group_frames(sequences: Sequence[Hashable | None], fingerprints: Floats) -> Array:
    """A group number for each frame, shared along a sequence and between near duplicates."""
    groups = DisjointSet(range(len(sequences)))
    first: dict[Hashable, int] = {}
    for index, sequence in enumerate(sequences):
        if sequence is not None:
            groups.merge(index, first.setdefault(sequence, index))
    numbers = np.array([groups[index] for index in range(len(sequences))])
    for start in range(0, len(numbers), 512):
        alike = fingerprints[start : start + 512] @ fingerprints.T > NEAR_DUPLICATE
        for index, row in enumerate(alike, start):
            if len(joined := np.unique(numbers[row])) > 1:
                numbers[np.isin(numbers, joined)] = numbers[index]
    return numbers


def assign_folds(groups: Array, strata: Sequence[Hashable], folds: int, seed: int) -> Array:
    """Each frame's fold. Whole groups go, largest first, to the fold that has least like them."""
    members = _members(groups, strata)
    shuffled = np.random.default_rng(seed).permutation(list(members)).tolist()
    filled: list[Counter[Hashable]] = [Counter() for _ in range(folds)]
    places = {}
    for group in sorted(shuffled, key=lambda group: -members[group].total()):
        crowding = [(sum(fold[s] for s in members[group]), fold.total()) for fold in filled]
        places[group] = crowding.index(min(crowding))
        filled[places[group]] += members[group]
    return np.array([places[group] for group in groups.tolist()])


def hold_out(
    groups: Array, strata: Sequence[Hashable], fractions: Mapping[Any, float], seed: int
) -> Mask:
    """Which frames validate: whole groups, to each stratum's fraction but never half of one."""
    totals = Counter(strata)
    members = _members(groups, strata)
    taken: Counter[Hashable] = Counter()
    chosen = []
    for group in np.random.default_rng(seed).permutation(list(members)).tolist():
        counts = members[group]
        wanted = any(taken[s] < fractions[s] * totals[s] for s in counts)
        if wanted and all(taken[s] + count <= totals[s] / 2 for s, count in counts.items()):
            taken += counts
            chosen.append(group)
    return np.isin(groups, chosen)


def _members(groups: Array, strata: Sequence[Hashable]) -> dict[int, Counter[Hashable]]:
    members: dict[int, Counter[Hashable]] = {}
    for group, stratum in zip(groups.tolist(), strata, strict=True):
        members.setdefault(group, Counter())[stratum] += 1
    return members
