import numpy as np

from marsight.datasets.masks import AI4MARS
from marsight.evaluation.scores import AreaScores, SceneAnswer, SceneScores, TerrainScores, mask_confusion, true_area
from marsight.runtime.area import Limits


def test_not_terrain_on_a_labelled_pixel_is_wrong_and_unlabelled_pixels_are_left_out():
    confusion = mask_confusion(np.uint8([[0, 0, 2, 2, 255]]), np.uint8([[0, 255, 2, 2, 3]]), AI4MARS)
    scores = TerrainScores.of(confusion, 1, AI4MARS)
    assert (scores.pixel_accuracy, scores.miou) == (0.75, 0.75)
    assert scores.confusion["soil"]["not_terrain"] == 1


def test_the_true_area_needs_a_tenth_of_the_frame_labelled():
    mask = np.full((10, 10), 255, np.uint8)
    mask[0, :9] = 2
    assert true_area(mask, Limits()) is None
    mask[0, 9] = 0
    assert true_area(mask, Limits()) == "dangerous"


def test_area_scores_count_the_dangerous_frames_called_safe():
    scores = AreaScores.of([("dangerous", "safe"), ("dangerous", "unknown"), ("safe", "safe"), ("report", "report")])
    assert (scores.accuracy, scores.dangerous_called_safe, scores.always_safe_accuracy) == (0.5, 0.5, 0.25)


def test_scene_scores_are_given_for_each_camera_and_a_failed_file_is_wrong():
    answers = [SceneAnswer("a", "a", 0.95, "NAV"), SceneAnswer("a", "b", 0.6, "NAV"), SceneAnswer("b", None, 0, "MAST")]
    scores = SceneScores.of(answers, ["a", "b"])
    assert scores.cameras == {"MAST": {"frames": 1, "accuracy": 0}, "NAV": {"frames": 2, "accuracy": 0.5}}
    assert (scores.accuracy, scores.sure_share, scores.sure_accuracy) == (1 / 3, 1 / 3, 1)
