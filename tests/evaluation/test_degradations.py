import numpy as np
import pytest

from marsight.evaluation.degradations import DEGRADATIONS
from tests import fakes


@pytest.mark.parametrize("name", DEGRADATIONS)
def test_a_stronger_fault_changes_the_frame_more(name):
    grey = fakes.ground(shape=(256, 300))
    weak, strong = (DEGRADATIONS[name](grey, strength, np.random.default_rng(0)) for strength in (0.3, 1))
    assert (strong.shape, strong.dtype) == (grey.shape, np.uint8)
    assert 0 < np.abs(weak - grey.astype(int)).mean() < np.abs(strong - grey.astype(int)).mean()
