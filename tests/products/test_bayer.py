import numpy as np
import pytest

from marsight import read_frame
from tests import fakes


def mosaic_of(picture):
    mosaic = picture[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = picture[::2, ::2, 0], picture[1::2, 1::2, 2]
    return mosaic


@pytest.mark.parametrize("shape", [(256, 256), (255, 301)])
@pytest.mark.parametrize("bands", [1, 3])
def test_a_mosaic_gets_its_colours_back(shape, bands):
    picture = fakes.colour(shape=shape)
    frame = read_frame(np.dstack([mosaic_of(picture)] * bands))
    assert frame.demosaiced
    assert np.abs(frame.pixels.astype(int) - picture).mean() < 1


@pytest.mark.parametrize("shape", [(128, 160), (129, 161)])
def test_a_mosaic_read_at_half_size_keeps_its_colours_and_its_own_shape(shape):
    picture = fakes.colour(shape=shape)
    frame = read_frame(mosaic_of(picture), min_side=64)
    assert (frame.shape, frame.pixels.shape, frame.demosaiced) == (shape, (64, 80, 3), True)
    assert frame.pixels.mean(axis=(0, 1)) == pytest.approx(picture.mean(axis=(0, 1)), abs=1)


def test_grey_noise_and_stripes_are_not_mosaics():
    noise = np.random.default_rng(0).integers(0, 256, (128, 128), np.uint8)
    stripes = fakes.ground() // 2 + np.uint8([0, 60] * 64)
    assert [read_frame(picture).demosaiced for picture in (fakes.ground(), noise, stripes)] == [False] * 3


def test_a_real_mosaic_matches_its_colour_twin(data_root):
    raw, twin = (
        read_frame(data_root / "products" / "raw_msl" / f"1399ML0068460000601687{version}_DXXX.jpg").pixels
        for version in ("C00", "E01")
    )
    # Both files are lossy, so they differ pixel by pixel. No shift or swap of bands may bring them closer.
    versions = [raw, raw[..., ::-1], *(np.roll(raw, shift, axis) for shift in (-1, 1) for axis in (0, 1))]
    assert np.argmin([np.abs(version.astype(int) - twin).mean() for version in versions]) == 0
    assert raw.mean(axis=(0, 1)) == pytest.approx(twin.mean(axis=(0, 1)), rel=0.05)
