import csv

import numpy as np
import pytest
from PIL import Image

import marsight
from marsight.report.folder import stream_results
from tests import fakes


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_mask_opens_in_colour_and_keeps_its_codes(model, scenes, tmp_path):
    marsight.write_results(model, scenes["boulders"], tmp_path)
    (row,), (result,) = table(tmp_path / "results.csv"), model.analyze(scenes["boulders"])
    with Image.open(tmp_path / row["mask"]) as mask:
        assert (np.asarray(mask) == result.mask).all()
        assert np.asarray(mask.convert("RGB"))[result.mask != 255].max(axis=1).min() > 100


def test_names_that_collide_get_a_mask_each(model, tmp_path):
    for index, name in enumerate(("a/x.jpg", "a/x.png", "b/x-2.jpg", "b/x.jpg")):
        fakes.save(tmp_path / "in" / name, fakes.ground(shape=(100 + index, 100)))
    marsight.write_results(model, tmp_path / "in", tmp_path / "out")
    masks = [tmp_path / "out" / row["mask"] for row in table(tmp_path / "out" / "results.csv")]
    assert [marsight.read_frame(mask).shape[0] for mask in masks] == [100, 101, 102, 103]


def test_a_second_run_replaces_the_first_and_does_not_read_its_masks(model, tmp_path):
    first = fakes.save(tmp_path / "first.png", fakes.ground())
    marsight.write_results(model, tmp_path, tmp_path / "out")
    (tmp_path / "out" / "masks" / "notes.txt").write_text("mine")
    first.rename(tmp_path / "second.png")
    marsight.write_results(model, tmp_path, tmp_path / "out")
    assert [row["mask"] for row in table(tmp_path / "out" / "results.csv")] == ["masks/second.png"]
    assert sorted(path.name for path in (tmp_path / "out" / "masks").glob("[!.]*")) == ["notes.txt", "second.png"]


@pytest.mark.parametrize("name", ["masks/x.png", "results.csv", "report.html"])
def test_a_users_own_files_are_never_replaced(model, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(marsight.MarsightError, match="choose another --out"):
        marsight.write_results(model, fakes.ground(), tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_an_interrupted_run_keeps_its_rows_and_does_not_look_whole(model, tmp_path):
    rows = stream_results(model, [fakes.ground(seed) for seed in range(9)], tmp_path)
    next(rows), next(rows), rows.close()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["masks", "results.unfinished.csv"]
    assert len(table(tmp_path / "results.unfinished.csv")) == 2


def test_earlier_results_outlive_runs_that_do_not_end(model, tmp_path):
    marsight.write_results(model, fakes.ground(), tmp_path)
    before = {name: (tmp_path / name).read_bytes() for name in ("results.csv", "report.html", "masks/frame.png")}
    for _ in range(2):
        rows = stream_results(model, [fakes.ground(seed) for seed in range(1, 9)], tmp_path)
        next(rows), rows.close()
    assert {name: (tmp_path / "earlier-results" / "1" / name).read_bytes() for name in before} == before
    assert len(table(tmp_path / "earlier-results" / "2" / "results.unfinished.csv")) == 1
    marsight.write_results(model, fakes.ground(), tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["masks", "report.html", "results.csv"]


def test_a_mistyped_path_costs_no_earlier_result_and_what_is_added_to_those_stays(model, tmp_path):
    marsight.write_results(model, fakes.ground(), tmp_path)
    marsight.write_results(model, [fakes.ground(1), tmp_path / "imagse"], tmp_path)
    earlier = tmp_path / "earlier-results" / "1"
    with pytest.raises(marsight.MarsightError, match="the inputs include"):
        marsight.write_results(model, earlier / "masks", tmp_path)
    (earlier / "results.csv").write_text("corrected"), (earlier / "notes.txt").write_text("mine")
    assert (earlier / "masks" / "frame.png").exists()
    marsight.write_results(model, fakes.ground(), tmp_path)
    assert sorted(path.name for path in earlier.parent.rglob("[!.]*.*")) == ["notes.txt", "results.csv"]


@pytest.mark.parametrize("name", ["masks/frame.png", "results.csv", "report.html"])
def test_a_result_that_the_user_has_corrected_is_not_replaced(model, tmp_path, name):
    marsight.write_results(model, fakes.ground(), tmp_path)
    (tmp_path / name).write_text("corrected")
    with pytest.raises(marsight.MarsightError, match="has been changed"):
        marsight.write_results(model, fakes.ground(), tmp_path)
    assert (tmp_path / name).read_text() == "corrected"


def test_a_folder_whose_record_has_no_checksums_is_replaced(model, tmp_path):
    fakes.save(tmp_path / "masks" / "old.png", fakes.ground())
    (tmp_path / "masks" / ".marsight-results").write_text("old.png\n"), (tmp_path / "results.csv").write_text("old")
    marsight.write_results(model, fakes.ground(), tmp_path)
    assert [path.name for path in (tmp_path / "masks").glob("*.png")] == ["frame.png"]


def test_what_the_user_makes_of_an_interrupted_run_is_not_lost(model, tmp_path):
    rows = stream_results(model, [fakes.ground()] * 9, tmp_path)
    next(rows), rows.close()
    (tmp_path / "results.unfinished.csv").write_text("edited")
    with pytest.raises(marsight.MarsightError, match="has been changed"):
        marsight.write_results(model, fakes.ground(), tmp_path)
    (tmp_path / "results.unfinished.csv").rename(tmp_path / "results.csv")
    for _ in range(2):
        marsight.write_results(model, fakes.ground(), tmp_path)
    assert [file.read_text() for file in tmp_path.glob("earlier-results/*/*.csv")] == ["edited"]


def test_a_second_run_into_one_folder_is_refused_and_the_first_ends_whole(model, tmp_path):
    rows = stream_results(model, [fakes.ground()] * 9, tmp_path)
    next(rows)
    with pytest.raises(marsight.MarsightError, match="another run is writing"):
        marsight.write_results(model, fakes.ground(), tmp_path)
    assert len(list(rows)) == 8 and len(table(tmp_path / "results.csv")) == 9
