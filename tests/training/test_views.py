from typing import get_args

import numpy as np
import pytest

from marsight.training.areas.recipe import AreaRecipe
from marsight.training.views import Augmentation, augmented

MASK = np.zeros((96, 96), np.uint8)
MASK[10:50, 14:40], MASK[60:80, 50:90] = 2, 3
PICTURE = (np.choose(MASK, [60, 0, 130, 200])[..., None] * (1, 0.9, 0.8)).astype(np.uint8)
EIGHT = AreaRecipe.load("hybrid").augmentations


@pytest.mark.parametrize("names", [*([name] for name in get_args(Augmentation)), EIGHT], ids="+".join)
def test_image_and_mask_stay_aligned(names):
    changed = 0
    for seed in range(12):
        picture, (mask,) = augmented(PICTURE, [MASK], names, np.random.default_rng(seed))
        changed += not np.array_equal(picture, PICTURE)
        codes = [code for code in (255, 0, 2, 3) if (mask == code).any()]
        assert set(np.unique(mask)) == set(codes)
        levels = np.array([np.median(picture[mask == code, 0]) for code in codes])
        assert (np.diff(levels) > 15).all()
        nearest = np.array(codes)[np.abs(picture[..., :1] - levels).argmin(axis=2)]
        assert (nearest == mask).mean() > 0.97  # a slip of two pixels fails this
    assert changed >= 2


def test_the_hybrid_has_the_papers_eight_augmentations_and_a_view_depends_on_its_generator_alone():
    first, second = (augmented(PICTURE, [], EIGHT, np.random.default_rng(3))[0] for _ in range(2))
    assert len(set(EIGHT)) == 8
    assert np.array_equal(first, second)
    assert augmented(PICTURE, [], EIGHT, None)[0] is PICTURE
