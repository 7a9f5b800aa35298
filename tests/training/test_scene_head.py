import numpy as np
import pytest

from marsight.runtime.scene import SceneHead
from marsight.training.scene_head import calibrated


def test_calibration_finds_the_true_odds_even_for_a_rare_class():
    # Unit normals at -1 and 1: with even classes, the log odds are 2x.
    labels = [0] * 4000 + [1] * 400
    embeddings = np.random.default_rng(0).normal(np.array(labels) * 2 - 1)[:, None]
    overconfident_and_biased = SceneHead(("common", "rare"), np.float32([[0], [4]]), np.float32([0, -2]))
    head = calibrated(overconfident_and_biased, embeddings, labels)
    assert head.probabilities(np.array([[0], [1]]))[:, 1] == pytest.approx([0.5, 0.881], abs=0.05)
