import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import marsight
from marsight import Model, ModelError
from tests import fakes


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def edit(folder, **values):
    manifest = folder / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | values))


def answer(model):
    return next(model.analyze(fakes.colour(shape=(200, 330))))


def test_a_saved_model_gives_the_same_answers(model, saved):
    assert sorted(path.name for path in saved.iterdir()) == ["card.md", "model.json", "network.onnx", "scene.npz"]
    assert answer(marsight.load(saved)).to_dict() == answer(model).to_dict()


def test_a_model_is_never_overwritten(model, saved):
    with pytest.raises(ModelError, match="already exists"):
        model.save(saved)


@pytest.mark.parametrize("name", ["network.onnx", "scene.npz", "model.json"])
def test_a_damaged_or_absent_file_is_named(saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:-20])
    with pytest.raises(ModelError, match=f"{name} is damaged"):
        marsight.load(saved)
    (saved / name).unlink()
    with pytest.raises(ModelError, match=name):
        marsight.load(saved)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"format_version": 99}, "upgrade marsight"),
        ({"terain": None}, 'did you mean "terrain"'),
        ({"scene": {"classes": ["a", "b"], "temperature": 1}}, "must list 5 different classes"),
    ],
)
def test_a_manifest_that_cannot_be_used_says_why(saved, values, message):
    edit(saved, **values)
    with pytest.raises(ModelError, match=message):
        marsight.load(saved)


@pytest.mark.parametrize(
    ("lacks", "empty", "filled"),
    [(["scene"], "scores", "area"), (["area"], "action", "sand"), (["terrain", "area"], "ground", "scene")],
)
def test_the_fields_of_a_part_that_a_model_lacks_are_null(model, tmp_path, lacks, empty, filled):
    Model(replace(model.parts, **dict.fromkeys(lacks))).save(tmp_path / "partial")
    fields = answer(marsight.load(tmp_path / "partial")).to_dict()
    assert fields[empty] is None
    assert fields[filled] is not None


def test_a_folder_in_a_released_format_gives_the_answers_it_gave():
    picture = np.full((128, 128), 50, np.uint8)
    picture[:, 32:64] = picture[:, 96:] = 150
    (result,) = marsight.load(Path(__file__).parent / "released" / "format-1").analyze(picture)
    assert (result.mask == np.where(picture > 100, 2, 0)).all()
    assert (result.scene, result.area) == ("veins", "report")  # its own limit for sand is 60%
    assert result.confidence == pytest.approx(1 / (1 + np.exp(-1.5)))


@pytest.mark.parametrize(
    ("colour", "scene", "area", "reason"),
    [
        ((60, 30, 30), "red", "safe", "Sand is 0.0%"),
        ((60, 200, 30), "green", "report", "The area network says report"),
        ((60, 30, 200), "red", "dangerous", "The area network says dangerous"),
        ((200, 30, 30), "red", "dangerous", "Sand is 100.0%"),  # its area network says safe, which the rule overrides
        ((20, 90, 30), "green", "unknown", "The scene is invalid"),  # by its guard
    ],
)
def test_a_folder_of_format_2_gives_the_answers_it_gave(colour, scene, area, reason):
    model = marsight.load(Path(__file__).parent / "released" / "format-2")
    (result,) = model.analyze((fakes.ground()[..., None] // 4 - 30.0 + np.array(colour)).clip(0, 255).astype(np.uint8))
    assert (result.scene, result.area) == (scene, area)
    assert result.reason.startswith(reason)
    assert model.parts.scene.references.labels.tolist() == [0, 1, -1]


def test_a_folder_of_format_3_gives_the_answers_it_gave():
    model = marsight.load(Path(__file__).parent / "released" / "format-3")
    strange = (127 + 80 * np.sin(np.indices((96, 96))[0] * 0.7) + fakes.ground(shape=(96, 96)) / 20).astype(np.uint8)
    rows, wide, far = model.analyze([fakes.pattern(0, 1), fakes.pattern(1, 1, (128, 400)), strange])
    assert (rows.scene, rows.sure, rows.area) == ("rows", True, "safe")
    assert (wide.scene, wide.ground) == ("columns", 0)  # by its plane for ground at any distance
    assert (far.scene, far.sure, far.area) == ("rows", False, "report")
    assert far.reason.startswith("The frame is unlike any")  # by its guard's landmarks
