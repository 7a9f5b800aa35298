import numpy as np
import pytest

import marsight
from marsight import DataError
from tests import fakes


def test_a_models_own_masks_score_perfectly(model, scenes, tmp_path):
    for (name, path), result in zip(scenes.items(), model.analyze(list(scenes.values())), strict=True):
        fakes.save(tmp_path / "images" / f"{name}.png", marsight.read_frame(path).pixels)
        fakes.save(tmp_path / "masks" / f"{name}.png", result.mask)
    (scores,) = marsight.evaluate(tmp_path, model).values()
    assert (scores.split, scores.frames, scores.terrain.miou, scores.area.dangerous_called_safe) == ("all", 5, 1, 0)


def test_a_mask_that_is_all_unlabelled_gives_no_figures(model, tmp_path):
    fakes.save(tmp_path / "images" / "x.png", fakes.ground())
    fakes.save(tmp_path / "masks" / "x.png", np.full((128, 128), 255, np.uint8))
    (scores,) = marsight.evaluate(tmp_path, model).values()
    assert (scores.terrain.miou, scores.area) == (None, None)


def test_a_mask_of_another_size_is_named(model, tmp_path):
    fakes.save(tmp_path / "images" / "x.png", fakes.ground())
    fakes.save(tmp_path / "masks" / "x.png", np.zeros((64, 64), np.uint8))
    with pytest.raises(DataError, match=r"x\.png is 64x64, but its image is 128x128"):
        marsight.evaluate(tmp_path, model)


def test_a_root_is_scored_set_by_set_on_its_held_out_parts(model, tmp_path):
    fakes.ai4mars(tmp_path / "ai4mars"), fakes.msl_v2(tmp_path / "msl"), fakes.scene_set(tmp_path / "mine")
    scores = marsight.evaluate(tmp_path, model)
    # "Nearby surface" stands for no single scene, so MSL has three of its four frames scored.
    found = {name: (entry.split, entry.frames) for name, entry in scores.items()}
    assert found == {"ai4mars": ("test", 1), "mine": ("val", 5), "msl-v2.1": ("test", 3)}


def test_a_class_that_the_model_lacks_is_named_with_its_row(model, tmp_path):
    fakes.save(tmp_path / "x.png", fakes.ground())
    labels = fakes.write_csv(tmp_path / "mine.csv", [("file", "class"), ("x.png", "rock")])
    with pytest.raises(DataError, match='row 2: unknown class "rock"; did you mean "rocks"'):
        marsight.evaluate(labels, model)
