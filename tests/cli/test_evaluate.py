import csv
import json

from tests import fakes


def test_every_format_gives_the_same_figure(command, tmp_path):
    arguments = "evaluate", fakes.ai4mars(tmp_path), "--split", "train", "--format"
    figure = json.loads(command(*arguments, "json").out)["ai4mars"]["terrain"]["miou"]
    assert float(dict(csv.reader(command(*arguments, "csv").out.splitlines()))["ai4mars/terrain/miou"]) == figure
    assert ["miou", f"{figure:.3f}"] in [line.split() for line in command(*arguments, "table").out.splitlines()]


def test_an_unreadable_frame_is_named_and_exit_code_one(command, tmp_path):
    broken = fakes.scene_set(tmp_path) / fakes.mastcam_name(3)
    broken.write_bytes(b"")
    run = command("evaluate", tmp_path, "--format", "json")
    assert (run.code, list(json.loads(run.out)[tmp_path.name]["failed"])) == (1, [str(broken)])


def test_a_split_that_the_set_lacks_is_exit_code_two(command, tmp_path):
    run = command("evaluate", fakes.scene_set(tmp_path), "--split", "test")
    assert run.code == 2
    assert "choose from train, val, all" in run.err
