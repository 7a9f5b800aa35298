import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from marsight.runtime import terrain
from marsight.runtime.area import Shares
from marsight.runtime.terrain import TerrainSettings, black_border, classify, resize_codes


@given(st.integers(0, 1000))
def test_classify_is_the_argmax_where_terrain_is_likely_enough(seed):
    logits = np.random.default_rng(seed).normal(0, 3, (5, 9, 7)).astype(np.float32)
    offsets = (0, 0.5, -1, -0.5)
    best = (logits[:4] + np.float32(offsets)[:, None, None]).argmax(0)
    expected = np.where(1 / (1 + np.exp(-logits[4])) >= 0.2, best, 255)
    assert (classify(logits, TerrainSettings(class_offsets=offsets, terrain_cut=0.2)) == expected).all()


@given(st.integers(1, 300), st.integers(1, 300))
def test_a_resized_pixel_takes_the_code_under_its_centre(height, width):
    codes = np.arange(35, dtype=np.uint8).reshape(5, 7)
    rows, columns = ((np.arange(new) + 0.5) * old // new for new, old in ((height, 5), (width, 7)))
    assert (resize_codes(codes, (height, width)) == rows[:, None] * 7 + columns).all()


def test_black_fill_is_border_and_a_shadow_inside_is_not():
    grey = np.full((20, 20), 100, np.uint8)
    grey[:, :3] = 0
    fill = grey == 0
    grey[8:12, 8:12] = 0
    assert (black_border(grey) == fill).all()


@given(st.integers(1, 700), st.integers(1, 700))
def test_shares_are_exactly_those_of_the_full_size_mask(height, width):
    codes = np.random.default_rng(height).choice(np.uint8([0, 1, 2, 3, 255]), (16, 24))
    assert terrain.shares_at(codes, (height, width)) == Shares.of(terrain.resize_codes(codes, (height, width)))


def test_far_ground_counts_in_a_panorama_alone_and_a_doubtful_hazard_needs_the_higher_cut():
    logits = np.zeros((6, 2, 4), np.float32)
    logits[2, 0], logits[4], logits[5] = 1, [-0.5, -9, -9, -9], [9, 9, 9, -9]
    settings = terrain.TerrainSettings(terrain_cut=0.1, hazard_cut=0.5)
    assert terrain.classify(logits[..., :2], settings).tolist() == [[255, 255], [0, 255]]
    assert terrain.classify(logits, settings).tolist() == [[2, 2, 2, 255], [0, 0, 0, 255]]
