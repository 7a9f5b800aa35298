import numpy as np
import pytest

from marsight.runtime.scene import References, SceneHead
from marsight.training.scene_head import calibrated, remembering


def test_calibration_finds_the_true_odds_even_for_a_rare_class():
    # Unit normals at -1 and 1: with even classes, the log odds are 2x.
    labels = [0] * 4000 + [1] * 400
    embeddings = np.random.default_rng(0).normal(np.array(labels) * 2 - 1)[:, None]
    overconfident_and_biased = SceneHead(("common", "rare"), np.float32([[0], [4]]), np.float32([0, -2]))
    head = calibrated(overconfident_and_biased, References(embeddings, np.array(labels)))
    assert head.probabilities(np.array([[0], [1]]))[:, 1] == pytest.approx([0.5, 0.881], abs=0.05)


def test_a_head_is_not_sure_far_from_every_class_though_its_logits_are_largest_there():
    labels = np.arange(400) % 2
    frames = np.random.default_rng(0).normal(np.c_[10 * labels - 5, 0 * labels]).astype(np.float32)
    linear = SceneHead(("left", "right"), np.float32([[-1, 0], [1, 0]]), np.float32([0, 0]))
    head = remembering(linear, References(frames[:200], labels[:200]), frames[200:])
    near, far = head.answers(np.float32([[5, 0], [50, 0]]))
    assert (near["scene"], near["sure"], far["scene"], far["sure"]) == ("right", True, "right", False)
    assert sum(far["scores"].values()) == pytest.approx(1)
