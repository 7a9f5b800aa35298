import json

from PIL import Image

from tests import fakes


def test_from_class_folders_to_a_checked_split(command, tmp_path):
    def figures(*arguments):
        run = command("dataset", *arguments, "--format", "json")
        assert run.code == 0, run.err
        return json.loads(run.out)

    for seed in range(30):
        sol, frame = divmod(seed, 3)
        fakes.save(tmp_path / "raw" / ("rocks", "$and$")[sol % 2] / fakes.mastcam_name(sol, frame), fakes.ground(seed))
    kept, split = tmp_path / "lists" / "kept.csv", tmp_path / "split.csv"
    assert figures("curate", tmp_path / "raw", "--out", kept)["causes"] == {"cap": 10}
    assert figures("split", kept, "--out", split)["splits"]["val"] == {"rocks": 2, "$and$": 2}
    assert figures("split", split, "--check")["leaks"] == []
    assert figures("agreement", kept, split)["kappa"] == 1
    counts = figures("stats", split, "--plot", tmp_path / "plot.png")
    assert (counts["cameras"], counts["sols"]["4"]) == ({"MAST_LEFT": {"rocks": 10, "$and$": 10}}, {"rocks": 2})
    with Image.open(tmp_path / "plot.png") as plot:
        assert plot.convert("L").getextrema() == (0, 255)


def test_a_folder_without_classes_is_curated_and_split_too(command, tmp_path):
    for sol in range(5):
        fakes.save(tmp_path / "raw" / fakes.mastcam_name(sol), fakes.ground(sol))
    assert command("dataset", "curate", tmp_path / "raw", "--out", tmp_path / "kept.csv").code == 0
    assert command("dataset", "split", tmp_path / "kept.csv", "--out", tmp_path / "split.csv").code == 0
    assert command("dataset", "split", tmp_path / "split.csv", "--check").code == 0
    run = command("evaluate", tmp_path / "split.csv", "--split", "all")
    assert run.code == 2
    assert "row 2: the class is empty" in run.err


def test_a_leak_fails_the_check(command, tmp_path):
    files = [fakes.save(tmp_path / fakes.mastcam_name(5, frame), fakes.ground()).name for frame in (0, 1)]
    labels = fakes.write_csv(
        tmp_path / "l.csv", [("file", "class", "split"), (files[0], "a", "train"), (files[1], "a", "test")]
    )
    run = command("dataset", "split", labels, "--check")
    assert run.code == 1
    assert "sol 5 of MSL is in train" in run.out


def test_curate_gives_a_spreadsheet_one_row_a_dropped_frame(command, tmp_path):
    for name in ("a.png", "b.png"):
        fakes.save(tmp_path / name, fakes.ground())
    header, row = command("dataset", "curate", tmp_path, "--format", "csv").out.splitlines()
    assert (header, row.split(",")[1]) == ("file,cause,detail", "duplicate")
