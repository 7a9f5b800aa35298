import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marsight.runtime.outputs import Outputs
from marsight.runtime.preprocessing import input_shape
from marsight.runtime.tiling import run_in_tiles
from tests import fakes


@given(st.integers(2, 150), st.sampled_from([64, 256, 384, 1024]), st.booleans())
def test_tiles_add_up_to_the_whole_picture(strides, side, tall):
    grey = np.random.default_rng(strides).integers(256, size=(side, 32 * strides), dtype=np.uint8)
    grey, sizes = grey.T if tall else grey, []

    def run(tile):
        sizes.append(max(tile.shape))
        return Outputs(np.ones(3, np.float32), tile[None, ::2, ::2] / 255, cells=tile[None, ::32, ::32] / 255)

    outputs = run_in_tiles(run, grey)
    assert max(sizes) <= max(512, side + 96) + 96 and not any(size % 32 for size in sizes)
    np.testing.assert_allclose(outputs.terrain[0], grey[::2, ::2] / 255, atol=1e-5)
    np.testing.assert_allclose(outputs.cells[0], grey[::32, ::32] / 255, atol=1e-5)
    np.testing.assert_allclose(outputs.embedding, 1, atol=1e-5)


def test_tiles_that_disagree_leave_no_seam():
    turns = iter(range(99))
    outputs = run_in_tiles(
        lambda tile: Outputs(terrain=np.full((1, *tile[::2, ::2].shape), next(turns) % 2, np.float32)),
        fakes.ground(shape=(64, 3200)),
    )
    assert np.ptp(outputs.terrain) == pytest.approx(1)
    assert np.abs(np.diff(outputs.terrain)).max() < 0.06


@pytest.mark.parametrize("shape", [(500, 1000), (10496, 20992), (500, 6000), (15000, 500), (200, 60000)])
def test_a_panorama_keeps_its_aspect_within_a_bounded_size(shape):
    height, width = input_shape(shape, 384)
    assert width / height == pytest.approx(shape[1] / shape[0], rel=0.05)
    assert height * width <= 384 * 4640
