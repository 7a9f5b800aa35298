from pathlib import Path

from marsight.products import find_products
from tests import fakes


def test_each_product_is_found_once_and_clutter_is_passed_over(tmp_path):
    fakes.save(tmp_path / "a" / "x.JPG", fakes.ground())
    fakes.pds3(tmp_path / "y.IMG", fakes.ground())
    fakes.pds3(tmp_path / "orphan.IMG", fakes.ground())
    (tmp_path / "orphan.IMG").unlink()
    for clutter in (".DS_Store", "a/._x.jpg", "Thumbs.db", "a/x-metadata.json", "notes.xml", "table.lbl"):
        (tmp_path / clutter).write_text("<notes/>")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    found = [Path(path).relative_to(tmp_path).as_posix() for path in find_products(tmp_path)]
    assert found == ["a/x.JPG", "orphan.LBL", "y.IMG"]
