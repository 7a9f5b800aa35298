import shutil
from dataclasses import replace

import pytest
from PIL import Image

import marsight
from marsight.archive import following
from marsight.archive.labels import Labels
from marsight.archive.store import Store
from tests import fakes


@pytest.fixture(autouse=True)
def labelled(tmp_path, monkeypatch):
    """Two pictures of one name and size, and one without a label."""
    monkeypatch.chdir(tmp_path)
    for kind, name in enumerate(("a/1.tif", "b/1.tif", "b/2.tif")):
        fakes.save(tmp_path / "in" / name, fakes.pattern(kind, kind) if kind < 2 else fakes.colour(shape=(96, 96)))
    index("in")
    for name, label in (("a/1.tif", "rows"), ("b/1.tif", "columns")):
        Labels(Store("archive")).set(str(tmp_path / "in" / name), label)


def index(*paths, out="archive", **options):
    """Where each class is then, among the files that exist."""
    marsight.index(paths, out, **options)
    here = Store(out).folder.resolve().parent
    labels = Labels(Store(out)).current().items()
    return {label: file.removeprefix(f"{here}/") for file, label in labels if (here / file).exists()}


def test_a_label_goes_to_the_copy_that_is_left():
    shutil.copytree("in/a", "sorted")
    assert index("in", "sorted")["rows"] == "in/a/1.tif"
    shutil.rmtree("in/a")
    assert index("in", "sorted") == {"rows": "sorted/1.tif", "columns": "in/b/1.tif"}


def test_a_label_waits_for_its_picture_and_takes_no_namesake(tmp_path):
    shutil.move("in/a", "sorted")
    fakes.save(tmp_path / "in" / "c" / "1.tif", fakes.colour(5, (96, 96)))
    assert index("in") == {"columns": "in/b/1.tif"}
    assert index("sorted") == {"rows": "sorted/1.tif", "columns": "in/b/1.tif"}


def test_labels_change_places_with_their_pictures():
    for old, new in (("in/a", "in/c"), ("in/b", "in/a"), ("in/c", "in/b")):
        shutil.move(old, new)
    assert index("in") == {"rows": "in/b/1.tif", "columns": "in/a/1.tif"}
    assert Labels(Store("archive")).undo().endswith("in/a/1.tif")


def test_a_picture_that_takes_a_labelled_name_does_not_take_the_label(command):
    shutil.move("in/b/1.tif", "away.tif"), shutil.move("in/b/2.tif", "in/b/1.tif")
    assert index("in") == {"rows": "in/a/1.tif"}
    assert "1 more are left out" in command("review", "archive", "--export", "set").err
    assert index("in", "away.tif") == {"rows": "in/a/1.tif", "columns": "away.tif"}


def test_a_label_that_was_cleared_does_not_undo_one_that_arrives(tmp_path):
    Labels(Store("archive")).set(str(tmp_path / "in/b/1.tif"), None)
    shutil.move("in/a/1.tif", "in/b/1.tif")
    assert index("in") == {"rows": "in/b/1.tif"}


def test_a_label_outlives_damage_and_saving_again(tmp_path):
    with Image.open("in/a/1.tif") as image:
        picture = image.copy()
    (tmp_path / "in/a/1.tif").write_bytes(b"")
    assert index("in")["rows"] == "in/a/1.tif"
    picture.save("in/a/1.tif", compression="jpeg", quality=95)
    assert index("in")["rows"] == "in/a/1.tif"


def test_a_thumbnails_label_goes_to_its_full_frame(tmp_path):
    small, full = (tmp_path / "in" / fakes.mastcam_name(7, kind=kind) for kind in "IE")
    fakes.save(small, fakes.ground(shape=(96, 96))), index("in")
    Labels(Store("archive")).set(str(small), "plain")
    fakes.save(full, fakes.ground(shape=(200, 200))), small.unlink()
    assert index("in")["plain"] == f"in/{full.name}"


def test_the_next_run_finishes_what_a_stopped_one_left(monkeypatch):
    shutil.move("in/a/1.tif", "in/a/9.tif")
    with monkeypatch.context() as patch:
        patch.setattr(following, "_follow", lambda *_: None)
        assert "rows" not in index("in")
    assert index("in")["rows"] == "in/a/9.tif"


def test_labels_copied_into_another_models_archive_stay_on_their_files(model):
    before = index("in")
    preprocessing = model.parts.preprocessing.model_copy(update={"side": 224})
    index("in", out="other", model=marsight.Model(replace(model.parts, preprocessing=preprocessing)))
    shutil.copy("archive/_marsight/labels.sqlite", "other/_marsight")
    assert index("in", out="other") == before and len(before) == 2
