import numpy as np
import torch

from marsight.training.onboard.augmentation import under_sky, with_graft
from marsight.training.onboard.examples import Example
from marsight.training.onboard.hardware import find_hardware
from marsight.training.onboard.teacher import Targets
from marsight.vocabulary import SCENES
from tests import fakes


def test_a_grafted_trail_keeps_its_contrast_on_darker_ground():
    outline = np.zeros((256, 256), bool)
    outline[:, 108:148] = True
    donor, ground = np.where(outline, 100, 200).astype(np.uint8), np.full((256, 256), 80, np.uint8)
    grey, placed = with_graft(ground, donor, outline, np.random.default_rng(0))
    assert 38 <= np.median(grey[placed]) <= 48
    assert np.median(grey[~placed]) == 80


def test_painted_sky_is_above_the_ground_and_leaves_the_near_ground_alone():
    ground = fakes.ground(shape=(256, 256))
    grey, sky = under_sky(ground, np.random.default_rng(0), fisheye=False)
    assert sky[0].any() and not sky[-1].any()
    assert (grey[-32:] == ground[-32:]).all() and (grey[sky] != ground[sky]).mean() > 0.9


def test_hardware_is_the_part_of_an_artifacts_frame_that_looks_like_no_ground():
    blank = np.zeros((32, 32), np.uint8)
    examples = [Example(*[blank] * 5, SCENES.index(scene)) for scene in ("artifacts", "rocks", "invalid")]
    patches = torch.zeros(3, 1, 16, 16)
    patches[0, :, :8] = patches[2] = 10
    found = find_hardware(examples, Targets(torch.zeros(3, 1), patches))
    assert found[0, :8].all() and found.sum() == 8 * 16
