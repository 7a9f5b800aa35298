import csv
import json
import os
import shutil

import pytest

from tests import fakes

FIELDS = (
    "path mission camera sol sol_source scene confidence sure scores ground sand big_rock area action reason mask error"
)


def test_the_demo_shows_every_verdict_on_scenes_marked_as_synthetic(command, tmp_path):
    run = command("demo", "--out", tmp_path)
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))
    assert run.code == 0
    assert {row["action"] for row in rows} == {"pass", "report", "send"}
    assert all("synthetic-" in row["path"] and (tmp_path / row["mask"]).is_file() for row in rows)
    assert "<h1>marsight demo: synthetic" in (tmp_path / "report.html").read_text()


def test_csv_and_json_hold_the_same_fields_and_values(command, scenes):
    (in_json,) = map(json.loads, command("analyze", scenes["dunes"], "--format", "jsonl").out.splitlines())
    (in_csv,) = csv.DictReader(command("analyze", scenes["dunes"], "--format", "csv").out.splitlines())
    assert " ".join(in_json) == " ".join(in_csv) == FIELDS
    for name, value in in_json.items():
        assert (in_csv[name] if isinstance(value, str) else json.loads(in_csv[name] or "null")) == value


@pytest.mark.parametrize("form", ["table", "csv", "jsonl"])
def test_a_bad_file_is_a_row_and_exit_code_one(command, scenes, tmp_path, form):
    (tmp_path / "a-empty.jpg").touch()
    shutil.copy(scenes["gravel"], tmp_path)
    run = command("analyze", tmp_path, "--format", form)
    assert run.code == 1
    assert "the file is empty" in run.out.splitlines()[-2]
    assert "synthetic-gravel.png" in run.out.splitlines()[-1]
    assert "1 failed" in run.err


def test_odd_names_stay_text(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["=HYPERLINK(1).png", "\x1b[2J{0}.png", os.fsdecode(b"caf\xe9.png")]
    for name in names:
        fakes.save(tmp_path / name, fakes.ground())
    run = command("analyze", *names, "--out", "out")
    assert run.code == 0
    assert "\x1b" not in run.out
    assert (tmp_path / "out" / "results.csv").read_text().splitlines()[1].startswith("'=HYPERLINK")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "no images"),
        (("--model", "nope"), "neither a bundled model"),
        (("--limit", "sand=0.1"), 'unknown key "sand"'),
    ],
)
def test_wrong_usage_is_exit_code_two(command, tmp_path, arguments, message):
    run = command("analyze", tmp_path, *arguments)
    assert (run.code, run.out) == (2, "")
    assert message in run.err
