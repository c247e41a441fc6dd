from pathlib import Path

import numpy as np
import pytest

from polyp_edge import DataError
from polyp_edge.datasets import splits

from ..helpers import texture


@pytest.mark.parametrize(
    "text",
    [
        "frame,sequence\n1,a\né 2,b\n",
        "\ufeffFrame;Sequence\r\n1.png;A\r\n;\r\nimages\\é 2.JPG;b\r\n",
        'My frames\n\nsequence\tnote\tframe\na\t\t1\n"b"\tx\té 2',
    ],
)
def test_group_tables_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "groups.csv").write_text(text, "utf-8", newline="")
    assert splits.read_groups(tmp_path / "groups.csv") == {"1": "a", "é 2": "b"}


@pytest.mark.parametrize(
    ("text", "message"),
    [("1,a", "header"), ("frame,sequence\n1", "line 2"), ("frame,sequence\n1,a\n1,b", "line 3")],
)
def test_bad_group_tables(tmp_path, text, message):
    (tmp_path / "groups.csv").write_text(text)
    with pytest.raises(DataError, match=message):
        splits.read_groups(tmp_path / "groups.csv")


def test_sequences_and_near_duplicates_share_a_group():
    names = ["seq1_a", "seq1_b", "seq2_a", "x", "y", "copy", "alone"]
    pictures = [texture(seed) for seed in range(7)]
    pictures[5] = (np.roll(pictures[4], 1, axis=0) * 0.8).astype(np.uint8)
    sequences = [splits.sequence_of(Path(f"{name}.jpg"), {"x": "v", "y": "v"}) for name in names]
    groups = splits.group_frames(sequences, np.stack(list(map(splits.fingerprint, pictures))))
    assert [groups.tolist().index(group) for group in groups] == [0, 0, 2, 3, 3, 3, 6]


@pytest.mark.parametrize("seed", range(20))
def test_no_group_is_on_both_sides(seed):
    groups = np.random.default_rng(seed).integers(40, size=300)
    strata = (groups % 2).tolist()
    fractions = {0: 0.15, 1: 0.15}
    held = splits.hold_out(groups, strata, fractions, seed)
    assert not set(groups[held]) & set(groups[~held])
    assert all(0.15 <= held[groups % 2 == stratum].mean() <= 0.5 for stratum in (0, 1))
    assert np.array_equal(held, splits.hold_out(groups, strata, fractions, seed))
