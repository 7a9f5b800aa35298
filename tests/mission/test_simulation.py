import json
from dataclasses import replace

import pytest

from marsight import Model, ModelError, Result, mission
from marsight.mission import comparison, simulation
from marsight.vocabulary import ACTIONS
from tests import fakes

MARKUP = '<img src=x onerror="document.title=1"><script>'


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return fakes.sand_fields(tmp_path_factory.mktemp("fields") / MARKUP, sites=[8])


@pytest.fixture
def says(monkeypatch):
    """Replace the model's verdicts by one for each of a site's six frames: three safe, one report, two dangerous."""

    def replace_sight(*areas):
        def see(path):
            area = areas[sorted(path.parent.iterdir()).index(path)]
            return Result(str(path), area=area, action=ACTIONS[area], reason=MARKUP)

        for module in (simulation, comparison):
            monkeypatch.setattr(module, "sight", lambda *_, **__: see)

    return replace_sight


RIGHT = ("safe", "safe", "safe", "report", "dangerous", "dangerous")


def test_a_model_that_sees_no_hazard_is_scored_by_the_masks_as_if_blind(data, says):
    says(*["safe"] * 6)
    ways = mission.compare(data, seeds=range(30), course=mission.Course(size=10))
    assert ways["model"]["hazards_entered"] == ways["blind"]["hazards_entered"] > 1
    assert (ways["blind"]["steps_to_goal"], ways["perfect sight"]["hazards_entered"]) == (9, 0)


def test_a_model_that_is_always_right_enters_no_hazard(data, says):
    says(*RIGHT)
    ways = mission.compare(data, seeds=range(30), course=mission.Course(size=10))
    assert (
        ways["model"]["hazards_entered"] == ways["model"]["flights"] == 0 < ways["model and aerial vehicle"]["flights"]
    )
    assert ways["model and aerial vehicle"]["goals_reached"] == ways["perfect sight"]["goals_reached"]


def test_the_log_the_reports_and_the_page_tell_the_same_drive(data, says, command, tmp_path, visit):
    says(*RIGHT)
    runs = [command("traverse", "--data", data, "--seed", 3, "--out", tmp_path, "--format", "json") for _ in range(2)]
    score = json.loads(runs[0].out)
    log = [json.loads(line) for line in (tmp_path / "decisions.jsonl").read_text().splitlines()]
    assert runs[0].out == runs[1].out and score["reached_goal"] and score["flights"] > 0
    assert score["steps"] == sum(entry["drive"] != "avoid" for entry in log)
    saved = [tmp_path / entry["saved"] for entry in log if entry["action"] != "pass"]
    assert saved == sorted((tmp_path / "reports").glob("0*"))

    page = visit(tmp_path / "replay.html")
    launch = next(index for index, entry in enumerate(log) if entry["launch"])
    page.fill("#step", str(launch))
    assert page.inner_text("#decision").endswith("send: stop, and launch the aerial vehicle")
    assert page.inner_text("#reason") == MARKUP and MARKUP in page.inner_text("#file")
    assert page.locator("rect[class]:not([class=''])").count() == sum(len(e["seen"]) for e in log[: launch + 1])
    page.fill("#step", str(len(log) - 1))
    assert (page.get_attribute("#rover", "cx"), page.title()) == ("19", "marsight traverse")


def test_a_second_traverse_leaves_the_users_notes(data, says, tmp_path):
    says(*RIGHT)
    mission.traverse(data, seed=3, out=tmp_path)
    (tmp_path / "reports" / "00001" / "notes.txt").write_text("mine")
    mission.traverse(data, course=mission.Course(hazards=0), out=tmp_path)
    assert [path.name for path in (tmp_path / "reports").glob("0*/*")] == ["notes.txt"]


def test_a_map_with_no_route_says_so(data, says, command):
    says(*RIGHT)
    done = command("traverse", "--data", data, "--hazards", 0.9, "--format", "json")
    assert "There is no route" in done.err
    assert (done.code, json.loads(done.out)["reached_goal"]) == (0, False)


def test_what_cannot_be_driven_is_refused(data, model, command, tmp_path):
    assert "has no masks" in command("traverse", "--data", fakes.scene_set(tmp_path / "scenes")).err
    assert "size" in command("traverse", "--data", data, "--size", 9999).err
    (tmp_path / "replay.html").write_text("mine")
    assert "may not be marsight's" in command("traverse", "--data", data, "--out", tmp_path).err
    with pytest.raises(ModelError, match="no area verdict"):
        mission.traverse(data, Model(replace(model.parts, area=None)))


def test_the_bundled_model_avoids_most_hazards_on_real_frames(data_root):
    ways = mission.compare(data_root / "ai4mars", seeds=range(200))
    model = ways["model and aerial vehicle"]
    assert model["hazards_entered"] <= ways["blind"]["hazards_entered"] / 15
    assert model["goals_reached"] >= 0.9 * ways["perfect sight"]["goals_reached"]
