import pytest

from polyp_edge import PolypEdgeError
from polyp_edge.files import image_names, writing
from polyp_edge.tables import to_csv


def test_natural_order_without_strays_or_loops(tmp_path):
    names = ["frame1.png", "Frame2.JPG", "frame010.png", "frame11.png", "b2/a.png", "b10/a.png"]
    for name in [*names, "._frame1.png", "Thumbs.db", "__MACOSX/a.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b2" / "up").symlink_to(tmp_path)
    assert image_names(tmp_path) == names


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), PolypEdgeError)],
)
def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, fault, raised):
    (tmp_path / "a").write_text("old")
    with pytest.raises(raised), writing(tmp_path / "a") as file:
        file.write(b"half")
        raise fault
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_formulas_stay_text():
    table = to_csv(["a", "b"], [{"a": "=1+1", "b": -2}, {"a": '\t@x,"y"'}]).decode("utf-8-sig")
    assert table == 'a,b\r\n\'=1+1,-2\r\n"\'\t@x,""y""",\r\n'
