import json

import numpy as np
import pytest

from marsight.datasets.episodes import Episodes
from marsight.evaluation.few_shot import FewShotScores
from tests import fakes


def test_scores_name_the_classes_that_each_episode_drew():
    episodes = Episodes(np.array([[0, 2], [1, 2]]), np.zeros((2, 2, 1), int), np.zeros((2, 2, 2), int))
    scores = FewShotScores.of("known classes", episodes, np.array([[[0, 0], [1, 1]], [[0, 1], [0, 1]]]), "abc")
    assert scores.accuracy == 0.75
    assert scores.accuracy_interval == pytest.approx((0.75 - 1.96 * np.std([1, 0.5], ddof=1) / 2**0.5, 1), abs=1e-4)
    assert scores.confusion == {
        "a": {"a": 2, "b": 0, "c": 0},
        "b": {"a": 0, "b": 1, "c": 1},
        "c": {"a": 0, "b": 1, "c": 3},
    }


def test_classes_that_the_model_lacks_are_the_unseen_protocol(command, tmp_path):
    done = command("evaluate", fakes.msl_v1(tmp_path), "--shots", 5, "--format", "json")
    scores = json.loads(done.out)["msl-v1"]
    assert (scores["few_shot"]["protocol"], scores["few_shot"]["episodes"]) == ("unseen classes", 600)
    assert scores["few_shot"]["accuracy"] > 0.9
    assert (scores["classes_left_out"], scores["no_adaptation_accuracy"]) == (["rear deck"], None)


def test_known_classes_have_the_accuracy_with_no_adaptation_beside_them(command, tmp_path):
    data = fakes.pattern_set(tmp_path / "set", frames=3, splits=["test"])
    scores = json.loads(command("evaluate", data, "--shots", 2, "--format", "json").out)["set"]
    plain = json.loads(command("evaluate", data, "--format", "json").out)["set"]["scene"]["accuracy"]
    assert scores["few_shot"]["protocol"] == "known classes"
    assert scores["no_adaptation_accuracy"] == pytest.approx(plain, abs=0.03)
    assert "known classes" in command("evaluate", data, "--shots", 2).out
    assert '"invalid" has 3 images' in command("evaluate", data, "--shots", 3).err
