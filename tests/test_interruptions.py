"""Ctrl-C, a kill, a full disk, a read-only folder and a closed pipe, each against a real process."""

import csv
import os
import shutil
import signal
import subprocess
import sys

import pytest
from PIL import Image

import marsight
from marsight.runtime.result import FIELDS
from tests import fakes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")
MARSIGHT = [sys.executable, "-m", "marsight"]
WRITERS = [
    "demo --out {out}",
    "analyze {data}/images --out {out}",
    "adapt {data}/examples --out {out}",
    "index {data}/images --out {out}",
    "traverse --data {data}/fields --out {out}",
    "dataset split {data}/images --out {out}",
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    fakes.mission(folder / "images", sols=10), fakes.sand_fields(folder / "fields", sites=[8])
    for kind, name in enumerate("ab"):
        fakes.save(folder / "examples" / name / "1.png", fakes.pattern(kind, 0))
    return folder


def run(before, line, **places):
    done = subprocess.run([*before, *MARSIGHT, *line.format(**places).split()], capture_output=True, text=True)
    assert "Traceback" not in done.stderr and ".partial" not in done.stderr
    return done


def whole_rows(out):
    assert not (out / "results.csv").exists() and not (out / "report.html").exists()
    with (out / "results.unfinished.csv").open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    assert all(len(row) == len(FIELDS) and (out / row[FIELDS.index("mask")]).exists() for row in rows)
    for mask in (out / "masks").glob("[!.]*"):
        with Image.open(mask) as image:
            image.load()
    return rows


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, "closed pipe"])
def test_a_stopped_analysis_keeps_every_row_that_it_printed(data, tmp_path, command, stop):
    line = [*MARSIGHT, "analyze", *[data / "images"] * 300, "--out", tmp_path, "--format", "jsonl"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        printed = [process.stdout.readline() for _ in range(20)]
        process.stdout.close() if stop == "closed pipe" else process.send_signal(stop)
        assert process.stderr.read() == ""
    assert process.returncode not in (0, 1)
    assert len(whole_rows(tmp_path)) >= len(printed)
    assert stop == signal.SIGKILL or not list(tmp_path.rglob(".partial*"))
    assert command("analyze", data / "images", "--out", tmp_path).code == 0
    assert len(list((tmp_path / "masks").glob("*.png"))) == 30 and not list(tmp_path.rglob(".partial*"))


def test_a_full_disk_leaves_whole_rows(data, tmp_path, monkeypatch):
    import resource

    monkeypatch.setattr("marsight.report.folder.picture_side", lambda _: 0)
    monkeypatch.setattr("marsight.report.page.htmlsafe_json_dumps", lambda _: "")  # so that the table fills it first
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, before[1]))
    try:
        with pytest.raises(OSError, match="No space"):
            marsight.write_results(marsight.load(), [data / "images"] * 9, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert len(whole_rows(tmp_path)) > 30


@pytest.mark.parametrize("line", WRITERS, ids=lambda line: line.split()[0])
def test_a_full_disk_is_named_and_the_next_run_succeeds(data, tmp_path, command, line):
    done = run(["prlimit", "--fsize=500"], line, data=data, out=tmp_path / "out")
    assert done.returncode == 2 and str(tmp_path / "out") in done.stderr
    assert not list(tmp_path.rglob(".partial*"))
    assert command(*line.format(data=data, out=tmp_path / "out").split()).code == 0


@pytest.fixture
def unprivileged():
    """What to run a command under, so that permissions hold for it."""
    if os.geteuid() != 0:
        return []
    line = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"]
    if not shutil.which("setpriv") or subprocess.run([*line, "true"]).returncode:
        pytest.skip("needs a user other than root, or setpriv")
    return line


@pytest.mark.parametrize("line", WRITERS, ids=lambda line: line.split()[0])
def test_a_read_only_folder_is_named(data, tmp_path, unprivileged, line):
    tmp_path.chmod(0o555)
    done = run(unprivileged, line, data=data, out=tmp_path / "out")
    assert done.returncode == 2 and str(tmp_path) in done.stderr


@pytest.mark.parametrize("catalog", ["kept", "removed"])
def test_a_read_only_archive_can_be_searched(data, tmp_path, unprivileged, catalog):
    marsight.index(data / "images", tmp_path)
    if catalog == "removed":
        (tmp_path / "_marsight" / "catalog-1.sqlite").unlink()
    for path in [*tmp_path.rglob("*"), tmp_path]:
        path.chmod(0o555)
    done = run(unprivileged, "search {out} --sol 3 --format jsonl", out=tmp_path)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 3)


def test_a_second_traverse_keeps_the_first_until_it_has_ended_and_replaces_no_edited_file(data, tmp_path, command):
    line = f"traverse --data {data}/fields --out {tmp_path}"
    command(*line.split())
    log = (tmp_path / "decisions.jsonl").read_text()
    assert run(["prlimit", "--fsize=500"], line).returncode == 2
    assert [file.read_text() for file in tmp_path.rglob("decisions.jsonl")] == [log]
    assert command(*line.split()).code == 0 and not (tmp_path / "earlier-results").exists()
    (tmp_path / "decisions.jsonl").write_text("edited")
    assert "has been changed" in command(*line.split()).err


@pytest.mark.parametrize("library", ["typer", "duckdb"])
def test_a_signal_while_a_library_loads_ends_the_command_quietly(tmp_path, library):
    (tmp_path / f"{library}.py").write_text(
        "import signal\ntry: signal.raise_signal(signal.SIGINT)\nexcept BaseException: raise ImportError('failed')"
    )
    done = run(["env", f"PYTHONPATH={tmp_path}"], "index {out} --out {out}", out=tmp_path)
    assert (done.returncode, done.stderr) == (130, "")


def test_a_model_goes_into_an_empty_folder_without_replacing_it(data, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert command("adapt", data / "examples", "--out", ".").code == 0
    assert marsight.load(".").classes == ("a", "b")


def test_the_demo_replaces_no_image_of_the_users(tmp_path, command):
    before = fakes.save(mine := tmp_path / "synthetic" / "synthetic-gravel.png", fakes.ground()).read_bytes()
    assert command("demo", "--out", tmp_path).code == 2 and mine.read_bytes() == before


@pytest.mark.parametrize("line", [*WRITERS, "export onboard --int8 --out {out}", "train ground --data . --out {out}"])
def test_an_output_that_links_to_itself_is_named(data, tmp_path, command, line):
    (tmp_path / "loop").symlink_to("loop")
    done = command(*line.format(data=data, out=tmp_path / "loop").split())
    assert done.code == 2 and "loop" in done.err
