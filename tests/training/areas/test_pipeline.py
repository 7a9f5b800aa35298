"""Whole training runs of tiny segmenters and area classifiers."""

import json

import numpy as np
import pytest

import marsight
from marsight import DataError, ModelError, mission
from marsight.runtime.area import JUDGED, Limits
from marsight.training.areas.frames import JudgedFrames, MaskedFrames
from tests import fakes

pytestmark = pytest.mark.usefixtures("tiny_networks")
SCHEDULE = {"schedule": {"epochs": 8, "repeats": 1, "batch": 6, "body_rate": 1, "learning_rate": 0.003}}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return fakes.sand_fields(tmp_path_factory.mktemp("fields"))


def train(folder, data, **parts):
    values = {"extends": "hybrid", "side": 64, "augmentations": ["flip"], "segmenter": SCHEDULE, "classifier": SCHEDULE}
    (folder / "recipe.yaml").write_text(json.dumps(values | parts))
    marsight.train(folder / "recipe.yaml", data, folder / "model")
    return marsight.load(folder / "model")


def test_the_hybrid_is_an_ordinary_folder(tmp_path, data):
    model = train(tmp_path, data)
    scores = marsight.evaluate(data, model)["ai4mars"]
    assert scores.terrain.miou > 0.85 and scores.area.accuracy > 0.8 and scores.area.dangerous_called_safe == 0
    assert mission.traverse(data, model, course=mission.Course(size=6)).hazards_entered == 0

    colour = fakes.colour(shape=(150, 211))
    (analysis,) = model.map(lambda analysis: analysis, [colour])
    assert (analysis.result.mask.shape, analysis.outputs.area.shape, analysis.result.scene) == ((150, 211), (3,), None)
    assert model.parts.preprocessing.method == "grey-imagenet"
    with pytest.raises(ModelError, match="learned its limits"):
        marsight.load(tmp_path / "model", limits={"sand_report": 0.1})
    with pytest.raises(ModelError, match="no embedding"):
        model.adapt({"a": [colour]})


def test_a_classifier_on_the_image_alone_gives_a_verdict_and_no_mask(tmp_path, data):
    model = train(tmp_path, data, segmenter=None)
    scores = marsight.evaluate(data, model)["ai4mars"]
    assert scores.terrain is None and scores.area.accuracy > scores.area.always_safe_accuracy
    blank, tiny = model.analyze([np.full((128, 128), 90, np.uint8), fakes.ground(shape=(16, 16))])
    assert (blank.area, blank.action, blank.mask, tiny.area) == ("unknown", "report", None, "unknown")


def test_the_classifier_sees_the_predicted_mask_and_is_taught_the_true_area():
    sand, soil = np.full((64, 64), 2, np.uint8), np.zeros((64, 64), np.uint8)
    frames = MaskedFrames([fakes.colour(shape=(64, 64))] * 3, [sand, soil + 255, soil], ["flip"])
    judged = JudgedFrames(frames, [soil, soil, sand], Limits())
    (first, first_area), (second, second_area) = (judged.draw(item, np.random.default_rng(0)) for item in range(2))
    assert (len(judged), JUDGED[first_area], JUDGED[second_area]) == (2, "dangerous", "safe")
    assert (first[1] < 0).all() and (second[1] > 0).all()


def test_data_without_masks_is_refused(tmp_path):
    with pytest.raises(DataError, match="has no masks"):
        marsight.train("hybrid", fakes.scene_set(tmp_path / "scenes"), tmp_path / "model")
