import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import marsight
from marsight import ArchiveError
from marsight.archive import nearest, novelty
from marsight.archive.labels import Labels
from tests import fakes


def kind(hit):
    return int(Path(hit.result.path).name[6:22])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Six sols of three kinds, a fourth kind on the last, a thumbnail, a Navcam frame and a bad file."""
    folder = tmp_path_factory.mktemp("mission")
    files = fakes.mission(folder / "images", sols=6)
    fakes.save(files[-1].with_name(fakes.mastcam_name(6, 3)), fakes.pattern(3, 1))
    fakes.save(files[0].with_name(fakes.mastcam_name(1, 0, "I")), Image.open(files[0]).resize((64, 64)))
    fakes.save(folder / "images" / f"{fakes.navcam_name(2, 1)}.png", fakes.ground())
    (folder / "images" / "=1+1.png").touch()
    marsight.index(folder / "images", folder / "archive")
    return folder


@pytest.fixture
def archive(folder):
    with marsight.open_archive(folder / "archive") as opened:
        yield opened


def test_frames_like_an_example_come_first_and_an_exposure_comes_once(archive):
    hits = archive.like(fakes.pattern(0, 77), 7, camera="mast")
    assert [kind(hit) for hit in hits[:6]] == [0] * 6
    assert sorted(hit.result.sol for hit in hits[:6]) == [1, 2, 3, 4, 5, 6]
    assert hits[5].similarity > hits[6].similarity


def test_filters_combine_in_any_spelling(archive):
    everything = [hit.result for hit in archive.find()]
    assert len(everything) == 21 and not any("I01" in result.path for result in everything)
    assert [hit.result.path for hit in archive.stream()] == [result.path for result in everything]
    one = everything[7]
    filters = {"scene": one.scene.upper(), "verdict": one.area.title(), "camera": "Mast left", "first_sol": 2}
    filters |= {"last_sol": 4, "min_confidence": one.confidence}
    expected = {
        result.path
        for result in everything
        if (result.scene, result.area, result.camera) == (one.scene, one.area, "MAST_LEFT")
        and 2 <= result.sol <= 4
        and result.confidence >= one.confidence
    }
    assert one.path in expected
    assert {hit.result.path for hit in archive.find(**filters)} == expected
    assert {hit.result.path for hit in archive.like(one.path, **filters)} == expected


def test_a_wrong_filter_is_named_and_text_is_never_a_query(archive):
    assert len(archive.find(camera="Navcam")) == 1
    for text in ("' or 1=1 --", "%"):
        with pytest.raises(ArchiveError, match="there is MAST_LEFT, NAV_LEFT_B"):
            archive.find(camera=text)
    for filters, message in (({"scene": "rokcs"}, "choose from"), ({"first_sol": 5, "last_sol": 2}, "backwards")):
        with pytest.raises(ArchiveError, match=message):
            archive.find(**filters)


def test_codes_find_the_same_frames_as_an_exact_scan_with_or_without_a_filter(archive, monkeypatch):
    _, embedding = next(archive.model.embed(fakes.pattern(1, 77)))
    for filters in (marsight.archive.Filters(), marsight.archive.Filters(camera="NAV")):
        exact = nearest.nearest(archive.catalog, embedding, filters, 0)
        with monkeypatch.context() as patch:
            patch.setattr(nearest, "_CANDIDATES", 8)
            quick = nearest.nearest(archive.catalog, embedding, filters, 0)
        assert [place for place, _ in quick[:5]] == [place for place, _ in exact[:5]] != []


@pytest.mark.parametrize("remembered", [8192, 6])
def test_the_kind_that_no_earlier_sol_has_is_the_most_novel(archive, monkeypatch, remembered):
    monkeypatch.setattr(novelty, "REMEMBERED", remembered)
    first, second, *_ = archive.novel(first_sol=3)
    assert kind(first) == 3 and first.novelty > 2 * second.novelty
    with pytest.raises(ArchiveError, match="no frame came before"):
        archive.novel(last_sol=1)


def test_frames_without_a_sol_are_new_against_earlier_runs(tmp_path):
    for run in (("a0", "b1"), ("c0", "d2")):
        for seed, name in enumerate(run, len(list(tmp_path.glob("images/*")))):
            fakes.save(tmp_path / "images" / f"{name}.png", fakes.pattern(int(name[1]), seed))
        marsight.index(tmp_path / "images", tmp_path / "archive")
    with marsight.open_archive(tmp_path / "archive") as archive:
        assert [Path(hit.result.path).stem for hit in archive.novel()] == ["d2", "c0"]


def test_a_downlink_fits_its_budget_and_takes_every_kind_before_repeating_one(archive):
    budget = 4 * max(hit.bytes for hit in archive.find())
    chosen = archive.downlink(budget, camera="MAST")
    assert sum(hit.bytes for hit in chosen) <= budget
    assert sorted(map(kind, chosen[:4])) == [0, 1, 2, 3]
    assert kind(archive.downlink(budget, first_sol=6)[0]) == 3
    assert archive.downlink(10) == []


def test_memory_keeps_the_frames_of_most_worth(monkeypatch):
    monkeypatch.setattr(novelty, "REMEMBERED", 3)
    memory, directions = novelty._Memory(5), np.eye(5, dtype=np.float32)
    memory.add(directions[:2], np.array([0.1, 0.9])), memory.add(directions[2:], np.array([0.5, 0.05, 0.7]))
    assert list(memory.novelty(directions)) == [1, 0, 0, 1, 0]


def test_the_command_prints_each_format(folder, command):
    example = folder / "images" / "sol2" / fakes.mastcam_name(2, 1)
    lines = command("search", folder / "archive", "--like", example, "--sol", "2:3", "--format", "jsonl").out
    best = json.loads(lines.splitlines()[0])
    assert (best["path"], best["similarity"]) == (str(example), pytest.approx(1, abs=1e-3))
    (failed,) = csv.DictReader(
        io.StringIO(command("search", folder / "archive", "--verdict=failed", "--format=csv").out)
    )
    assert "empty" in failed["error"]
    assert len(command("search", folder / "archive", "--sol", "5").out.splitlines()) == 1 + 3
    assert len(command("search", folder / "archive", "--budget", "1MB", "--sol", "5:").out.splitlines()) == 1 + 7
    for wrong in (["--sol", "x"], ["--budget", "5Mb"], ["--confidence", "90"], ["--novel", "--like", example]):
        assert command("search", folder / "archive", *wrong).code == 2


def test_a_released_archive_opens_whole(tmp_path):
    shutil.copytree(Path(__file__).parent / "released" / "format-1", tmp_path / "archive")
    with marsight.open_archive(tmp_path / "archive") as archive:
        hits = archive.find()
        assert [hit.result.sol for hit in hits] == [1, 1, 2, 2, None]
        assert archive.like(fakes.pattern(1, 21), 1)[0].result.path.endswith(fakes.mastcam_name(2, 1))
        assert Labels(archive.store).current() == {hits[0].result.path: "rows"}
