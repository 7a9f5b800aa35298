import io

import imagecodecs
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from marsight.report.masks import PALETTE, mask_png
from marsight.runtime.terrain import resize_codes

SIDES = st.integers(1, 12)


@given(st.tuples(SIDES, SIDES), st.tuples(st.integers(1, 400), st.integers(1, 700)), st.integers(1, 5))
def test_the_file_holds_the_enlarged_mask_for_any_decoder(small, shape, classes):
    codes = np.random.default_rng(shape).choice(np.uint8([255, 0, 1, 2, 3][:classes]), small)
    content, mask = mask_png(codes, shape), resize_codes(codes, shape)
    assert np.array_equal(Image.open(io.BytesIO(content)), mask)
    assert np.array_equal(imagecodecs.png_decode(content), PALETTE[mask])
