"""Large pictures, which are averaged as they are read."""

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from marsight import ProductError, read_frame
from marsight.products.raster import Raster
from marsight.products.reduction import reduced
from marsight.runtime.terrain import resize_codes
from tests import fakes

PICTURE = fakes.colour(shape=(1301, 2603))
BANDS = np.moveaxis(PICTURE, 2, 0)


@given(st.integers(1, 60), st.integers(1, 60), st.integers(2, 9), st.sampled_from(["u1", ">i2", "f8"]), st.floats(0, 1))
def test_a_block_is_the_mean_of_its_data(height, width, step, kind, share):
    generator = np.random.default_rng(height)
    samples, missing = generator.integers(1, 256, (height, width, 3)), generator.random((height, width)) < share**4
    samples[missing] = 0
    means, empty, *_ = reduced(Raster.of(samples.astype(kind), special=[0]), step)
    for row, column in np.ndindex(means.shape[:2]):
        block = np.s_[row * step : (row + 1) * step, column * step : (column + 1) * step]
        assert missing[block].all() == (empty is not None and empty[row, column])
        if not missing[block].all():
            assert np.abs(means[row, column] - samples[block][~missing[block]].mean(axis=0)).max() <= 1


@given(st.integers(2, 9), st.integers(0, 99), st.integers(0, 99), st.integers(0, 9), st.integers(200, 220))
def test_a_gap_is_covered_whole_and_scattered_pixels_make_none(step, top, left, more, side):
    samples, gap = np.ones((side, side), np.uint8), np.s_[top : top + 2 * step + more, left : left + 2 * step]
    samples[gap] = samples[140::2, ::3] = 0
    gaps = resize_codes(reduced(Raster.of(samples, special=[0]), step).gaps, samples.shape)
    assert gaps[gap].all() and not gaps[160:180, :180].any()


def turned(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


WAYS = {
    "x.png": lambda path: fakes.save(path, PICTURE, compress_level=0),
    "alpha.png": lambda path: fakes.save(path, Image.fromarray(PICTURE).convert("RGBA"), compress_level=0),
    "turned.png": lambda path: fakes.save(path, np.rot90(PICTURE), exif=turned(6), compress_level=0),
    "upside down.tif": lambda path: tifffile.imwrite(path, PICTURE[::-1, ::-1], extratags=[(274, "H", 1, 3)]),
    "deep.tif": lambda path: tifffile.imwrite(path, PICTURE * np.uint16(257)),
    "x.tif": lambda path: fakes.save(path, PICTURE),
    "inks.tif": lambda path: fakes.save(path, Image.fromarray(PICTURE).convert("CMYK")),
    "tiles.tif": lambda path: tifffile.imwrite(path, PICTURE.astype(np.uint16), tile=(256, 256)),
    "zstd.tif": lambda path: tifffile.imwrite(path, PICTURE, compression="zstd"),
    "bands.tif": lambda path: tifffile.imwrite(path, BANDS, photometric="minisblack", planarconfig="separate"),
    "band tiles.tif": lambda path: tifffile.imwrite(
        path, BANDS, photometric="rgb", planarconfig="separate", tile=(256, 512), extratags=[(274, "H", 1, 0)]
    ),
    "big-endian.tif": lambda path: tifffile.imwrite(path, PICTURE.astype(">u2"), byteorder=">", rowsperstrip=100),
    "x.IMG": lambda path: fakes.pds3(path, PICTURE, attached=True),
}


@pytest.mark.parametrize("name", WAYS)
def test_a_large_picture_is_the_same_however_it_is_saved(tmp_path, name):
    WAYS[name](tmp_path / name)
    frame, plain = (read_frame(source, min_side=320, grey=True) for source in (tmp_path / name, PICTURE))
    assert (frame.shape, frame.pixels.shape) == ((1301, 2603), (326, 651, 3))
    assert np.abs(frame.pixels.astype(int) - plain.pixels).max() <= 1
    assert (read_frame(tmp_path / name).pixels == PICTURE).all()


@pytest.mark.parametrize("name", ["x.png", "x.tif", "tiles.tif"])
def test_a_large_file_that_is_cut_short_is_an_error(tmp_path, name):
    WAYS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:-200_000])
    with pytest.raises(ProductError, match="damaged or cut short"):
        read_frame(path, min_side=320, grey=True)


def test_a_large_file_that_changes_is_read_anew(tmp_path):
    path = tmp_path / "odd [name=1] \udcff.png"
    for picture in (PICTURE, PICTURE[::-1]):
        assert (read_frame(fakes.save(path, picture, compress_level=0)).pixels == picture).all()


def test_a_large_mosaic_keeps_its_colour_if_that_is_wanted_and_else_loses_its_pattern():
    mosaic = np.tile(np.uint8([[200, 120], [120, 40]]), (1000, 1300))
    assert (read_frame(mosaic, min_side=256).pixels == (200, 120, 40)).all()
    assert (read_frame(mosaic, min_side=256, grey=True).pixels == 120).all()


def test_no_transparent_pixel_of_a_large_picture_is_terrain(model, scenes):
    picture = np.array(Image.open(scenes["gravel"]).resize((2603, 1801)).convert("RGBA"))
    picture[1201:1507, 1903:2111, 3] = 0
    (result,) = model.analyze(picture)
    assert (result.mask[1201:1507, 1903:2111] == 255).all() and (result.mask[1201:1507, 1700:1880] != 255).all()
