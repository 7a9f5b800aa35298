import errno
import json
import os
import shutil
import subprocess
import sys
from dataclasses import astuple, replace

import duckdb
import numpy as np
import onnx
import pandas as pd
import pyarrow.parquet as pq
import pytest

import marsight
from marsight import ArchiveError
from marsight.archive import catalog, indexing, store
from marsight.archive.labels import Labels
from marsight.archive.rows import RESULT_COLUMNS
from tests import fakes

# Parts of five rows, and a kill just before the nth file would take its name.
KILLED = """
import itertools, os, signal, sys
from marsight.archive import catalog, index, indexing
catalog.PART_ROWS = indexing.PART_ROWS = 5
turns, replace = itertools.count(1), os.replace
os.replace = lambda *names: os.kill(os.getpid(), signal.SIGKILL) if next(turns) == int(sys.argv[3]) else replace(*names)
index(*sys.argv[1:3])
"""


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    for module in (catalog, indexing):
        monkeypatch.setattr(module, "PART_ROWS", 5)


@pytest.fixture
def files(tmp_path):
    return fakes.mission(tmp_path / "images")


def index(folder, **options):
    return astuple(marsight.index(folder / "images", folder / "archive", **options))


def rows(folder):
    return pd.read_parquet(folder / "archive").sort_values("path").reset_index(drop=True)


def assert_up_to_date(folder, model):
    table, results = rows(folder), sorted(model.analyze(folder / "images"), key=lambda result: result.path)
    assert list(table.path) == [result.path for result in results]
    assert list(table.confidence.fillna(-1)) == pytest.approx([result.confidence or -1 for result in results], abs=1e-4)
    with marsight.open_archive(folder / "archive") as archive:
        assert {hit.result.path for hit in archive.find()} == set(table.path)


def test_duckdb_and_pandas_read_every_result_and_embedding(tmp_path, files, model):
    (tmp_path / "images" / "empty.jpg").touch()
    assert index(tmp_path) == (13, 0, 0, 0, 1)
    found = duckdb.sql(f"from '{tmp_path}/archive/*.parquet' order by path").to_arrow_table().to_pylist()
    for row, result, (_, embedding) in zip(
        found, model.analyze(tmp_path / "images"), model.embed(tmp_path / "images"), strict=True
    ):
        row["scores"] = row["scores"] and json.loads(row["scores"])
        assert [row[name] for name in RESULT_COLUMNS] == [getattr(result, name) for name in RESULT_COLUMNS]
        assert row["embedding"] == (None if result.error else list(embedding))
    assert "empty" in rows(tmp_path).error[0]


def test_a_second_run_does_only_what_changed(tmp_path, files, model):
    index(tmp_path)
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "archive").glob("*.parquet")}
    assert index(tmp_path) == (0, 0, 12, 0, 0)
    assert before == {path: path.stat().st_mtime_ns for path in before}

    files[0].unlink(), shutil.rmtree(files[-1].parent)
    fakes.save(files[6], fakes.ground(5)), fakes.save(tmp_path / "images" / "new.png", fakes.ground(6))
    assert index(tmp_path) == (1, 1, 7, 4, 0)
    assert_up_to_date(tmp_path, model)


def test_one_file_by_two_routes_is_one_row_and_other_folders_are_left_alone(tmp_path, files, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to(tmp_path / "images")
    assert marsight.index(["images", "link/sol1", files[0]], "archive").new == 12
    files[-1].unlink(), files[0].unlink()
    assert astuple(marsight.index(files[1:3], "archive")) == (0, 0, 2, 1, 0)
    assert len(rows(tmp_path)) == 11


def test_a_missing_or_emptied_folder_removes_nothing(tmp_path, files):
    index(tmp_path)
    shutil.rmtree(tmp_path / "images")
    with pytest.raises(ArchiveError, match="does not exist"):
        index(tmp_path)
    (tmp_path / "images").mkdir()
    with pytest.raises(ArchiveError, match="no images"):
        index(tmp_path)
    assert len(rows(tmp_path)) == 12


def test_a_pds_product_is_read_again_when_its_label_changes_or_its_image_arrives(tmp_path):
    (tmp_path / "images").mkdir()
    label = fakes.pds3(tmp_path / "images" / "a.IMG", fakes.ground())
    os.rename(tmp_path / "images" / "a.IMG", tmp_path / "a.IMG")
    assert index(tmp_path) == (1, 0, 0, 0, 1)
    os.rename(tmp_path / "a.IMG", tmp_path / "images" / "a.IMG")
    assert index(tmp_path) == (1, 0, 0, 1, 0)
    fakes.pds3(label.with_suffix(".IMG"), fakes.ground(), lines="PLANET_DAY_NUMBER = 77")
    assert index(tmp_path) == (0, 1, 0, 0, 0)
    assert list(rows(tmp_path).sol) == [77]


def test_a_name_that_is_not_utf8_is_found_again(tmp_path):
    file = fakes.save(tmp_path / "images" / os.fsdecode(b"caf\xe9 [1]*.png"), fakes.ground())
    assert (index(tmp_path), index(tmp_path)) == ((1, 0, 0, 0, 0), (0, 0, 1, 0, 0))
    with marsight.open_archive(tmp_path / "archive") as archive:
        assert archive.find()[0].result.path == str(file)


@pytest.mark.parametrize("turn", [1, 3, 4, 5, 6])
def test_a_kill_leaves_an_archive_that_the_next_run_finishes(tmp_path, files, model, turn):
    done = subprocess.run([sys.executable, "-c", KILLED, tmp_path / "images", tmp_path / "archive", str(turn)])
    assert done.returncode == -9
    kept = duckdb.sql(f"select count(*) from '{tmp_path}/archive/*.parquet'").fetchall()[0][0] if turn > 1 else 0
    assert kept == {5: 5, 6: 10}.get(turn, 0)
    assert index(tmp_path) == (12 - kept, 0, kept, 0, 0)
    assert_up_to_date(tmp_path, model)
    assert not list((tmp_path / "archive").glob(".partial*"))


def test_a_full_disk_loses_no_row(tmp_path, files, model, monkeypatch):
    index(tmp_path)
    before = rows(tmp_path)
    fakes.save(files[0], fakes.ground(7))

    def write_half(table, file, **_):
        file.write(b"PAR1")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(pq, "write_table", write_half)
        index(tmp_path)
    pd.testing.assert_frame_equal(rows(tmp_path), before)
    assert index(tmp_path) == (0, 1, 11, 0, 0)
    assert_up_to_date(tmp_path, model)


def test_two_runs_at_once_share_the_work(tmp_path, files):
    line = [sys.executable, "-m", "marsight", "index", tmp_path / "images", "--out", tmp_path / "archive"]
    runs = [subprocess.Popen(line, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(run.communicate()[0].split()[0] for run in runs) == ["0", "12"]
    assert list(rows(tmp_path).path) == sorted(map(str, files))


def test_another_model_is_refused_with_the_way_out(tmp_path, files, model):
    index(tmp_path)
    with pytest.raises(ArchiveError, match=r"Leave out --model.*new archive"):
        index(tmp_path, model=marsight.load(limits={"sand_report": 0.2}))
    mine = model.adapt({"rows": files[0], "columns": files[1]})
    with pytest.raises(ArchiveError, match="--rescore"):
        index(tmp_path, model=mine)
    assert index(tmp_path, model=mine, rescore=True) == (0, 0, 12, 0, 0)
    fakes.save(tmp_path / "images" / "new.png", fakes.pattern(1, 99))
    index(tmp_path)
    assert_up_to_date(tmp_path, mine)


def test_a_rescoring_that_was_cut_short_is_finished_on_opening(tmp_path, files, model, monkeypatch):
    index(tmp_path)
    mine, turns, rescored = model.adapt({"rows": files[0], "columns": files[1]}), iter([1]), store.rescored
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(store, "rescored", lambda *arguments: next(turns) and rescored(*arguments))
        index(tmp_path, model=mine, rescore=True)
    with marsight.open_archive(tmp_path / "archive") as archive:
        assert {hit.result.scene for hit in archive.find()} == {"rows", "columns"}


def test_what_is_not_a_readable_archive_is_refused_by_name(tmp_path, files):
    with pytest.raises(ArchiveError, match="is not an archive"):
        marsight.index(files, tmp_path / "images")
    index(tmp_path)
    part, manifest = tmp_path / "archive" / "part-00001.parquet", tmp_path / "archive" / "_marsight" / "archive.json"
    part.write_bytes(part.read_bytes()[:100])
    with pytest.raises(ArchiveError, match=r"part-00001\.parquet is damaged"):
        index(tmp_path)
    part.unlink()
    assert index(tmp_path) == (5, 0, 7, 0, 0)
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(ArchiveError, match="upgrade marsight"):
        marsight.open_archive(tmp_path / "archive")


def test_an_archive_of_only_failures_can_be_searched(tmp_path):
    (tmp_path / "images").mkdir(), (tmp_path / "images" / "a.png").touch()
    index(tmp_path)
    with marsight.open_archive(tmp_path / "archive") as archive:
        assert archive.like(np.zeros((99, 99))) == archive.downlink(10**6) == []
        assert len(archive.find(verdict="failed")) == 1


def test_a_damaged_catalog_is_named_and_rebuilt_once_removed(tmp_path, files, model, command):
    index(tmp_path)
    cache = tmp_path / "archive" / "_marsight" / "catalog-1.sqlite"
    cache.write_bytes(b"x" * 5000)
    assert f"{cache}: file is not a database; remove it" in command("search", tmp_path / "archive").err
    cache.unlink()
    assert_up_to_date(tmp_path, model)


def test_images_that_move_leave_no_dead_rows_and_keep_their_labels(tmp_path, model):
    twins = [fakes.save(tmp_path / "before" / name / "x.png", fakes.ground(), compress_level=0) for name in "ab"]
    marsight.index(tmp_path / "before", tmp_path / "archive")
    labels = Labels(store.Store(tmp_path / "archive"))
    labels.set(str(twins[1]), "vein")
    (tmp_path / "before").rename(tmp_path / "images")
    assert index(tmp_path) == (2, 0, 0, 2, 0)
    assert labels.current() == {str(tmp_path / "images" / "b" / "x.png"): "vein"}
    shutil.copytree(tmp_path / "images", tmp_path / "copy")
    assert marsight.index(tmp_path / "copy", tmp_path / "archive").removed == 0


def test_a_graph_that_gives_the_same_numbers_is_the_same_model(model, tmp_path):
    fakes.mission(tmp_path / "images", sols=1)
    marsight.index(tmp_path / "images", tmp_path / "archive")
    graph = onnx.load_from_string(model.parts.graph)
    graph.doc_string = "rewritten"
    rewritten = marsight.Model(replace(model.parts, graph=graph.SerializeToString()))
    assert marsight.index(tmp_path / "images", tmp_path / "archive", rewritten).unchanged == 3
    bias = next(tensor for tensor in graph.graph.initializer if "to_broad.bias_quantized" in tensor.name)
    bias.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(bias) + 9999, bias.name))
    with pytest.raises(marsight.ArchiveError, match="another model"):
        other = marsight.Model(replace(model.parts, graph=graph.SerializeToString()))
        marsight.index(tmp_path / "images", tmp_path / "archive", other, rescore=True)
