"""TIFF, through tifffile, a row of its strips or tiles at a time."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from marsight.arrays import Samples
from marsight.errors import ProductError
from marsight.products.missing import numbers_in
from marsight.products.raster import Raster, check_size

_PIXELS_AT_ONCE = 1 << 17
_BANDS = {"MINISBLACK": 1, "MINISWHITE": 1, "PALETTE": 1, "RGB": 3, "YCBCR": 3, "SEPARATED": 4}

logging.getLogger("tifffile").addHandler(logging.NullHandler())


def read_tiff(path: Path) -> Raster:
    """The first picture that is no preview of another, less what a mask of its size hides."""
    with tifffile.TiffFile(path) as file:
        pages: list[Any] = [file.pages.get(number) for number in range(min(len(file.pages), 3))]
        page = next((page for page in pages if not (page.is_reduced or page.is_mask)), pages[0])
        check_size(*(shape := (page.imagelength, page.imagewidth)))
        if page.size > 5 * shape[0] * shape[1] or page.samplesperpixel > 4 + (
            page.photometric == PHOTOMETRIC.SEPARATED
        ):
            raise ProductError("the TIFF has more than four bands; pick one band, or three")
        if PHOTOMETRIC(page.photometric).name not in _BANDS or page.imagedepth > 1 or page.dtype.kind == "c":
            raise ProductError("the TIFF is a volume, or its colours are of a rare kind; save it as grey or RGB")
        mask = next((other.index for other in pages if other.is_mask and other.shape == shape), None)
        stored, shown = _Rows(path, page.index), None if mask is None else _Rows(path, mask)
        nodata = _nodata(page)
        orientation, colours = int(page.tags.valueof("Orientation", 1)), page.colormap

    def rows(wanted: slice) -> Samples:
        samples = stored.take(wanted.stop - wanted.start)
        hidden = [] if shown is None else [shown.take(len(samples))[..., 0] == 0]
        if nodata is not None:
            hidden.append(np.logical_and.reduce(list(np.moveaxis(samples[..., :3] == nodata, 2, 0))))
        bands = (
            3 if page.photometric == PHOTOMETRIC.MINISBLACK and samples.shape[2] > 2 else _BANDS[page.photometric.name]
        )
        if samples.shape[2] > bands and page.extrasamples[-1:] != (EXTRASAMPLE.UNSPECIFIED,):
            hidden.append(samples[..., -1] == 0)
        picture = _grey_or_rgb(samples[..., :bands], page, colours)
        if not hidden:
            return picture
        return np.ma.array(picture, mask=np.broadcast_to(np.logical_or.reduce(hidden)[..., None], picture.shape))

    return Raster(shape, rows, orientation=orientation)


def _nodata(page: Any) -> float | None:
    """tifffile's own reading gives 0 for a type's largest value, for "-9999.0" and for one out of range."""
    for value in numbers_in(page.tags.valueof("GDAL_NODATA")):
        if page.dtype.kind == "f":
            return value if abs(value) <= float(np.finfo(page.dtype).max) else np.nan
        if page.dtype.kind in "iu" and value % 1 == 0 and np.iinfo(page.dtype).min <= value <= np.iinfo(page.dtype).max:
            return int(value)
    return None


def _grey_or_rgb(samples: Samples, page: Any, colours: Any) -> Samples:
    white = 1 if samples.dtype.kind == "f" else 2**page.bitspersample - 1
    if page.photometric == PHOTOMETRIC.PALETTE:
        return np.asarray((colours.T >> 8 * (colours.max() > 255)).astype(np.uint8).take(samples[..., 0], axis=0))
    if page.photometric == PHOTOMETRIC.SEPARATED:
        left = 1 - samples / np.float32(white)
        return np.asarray(np.rint(255 * left[..., :3] * left[..., 3:]), np.uint8)
    if page.photometric == PHOTOMETRIC.YCBCR and page.compression not in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
        planes = [Image.fromarray(band) for band in np.moveaxis(samples, 2, 0)]
        return np.asarray(Image.merge("YCbCr", planes).convert("RGB"))
    if page.bitspersample < 8:
        samples, white = samples * np.uint8(255 // white), 255
    return white - samples if page.photometric == PHOTOMETRIC.MINISWHITE else samples


class _Rows:
    """A page's rows in order, as (rows, width, bands)."""

    def __init__(self, path: Path, page: int) -> None:
        self._strips, self._rest = _strips(path, page), np.empty((0, 0, 0))

    def take(self, count: int) -> Samples:
        parts = []
        while count:
            self._rest = self._rest if len(self._rest) else next(self._strips)
            parts.append(self._rest[:count])
            self._rest, count = self._rest[count:], count - len(parts[-1])
        return _joined(parts, 0)


def _strips(path: Path, number: int) -> Iterator[Samples]:
    with tifffile.TiffFile(path) as file:
        page: Any = file.pages.get(number)
        planes, _, height, width, bands = page.shaped
        if page.is_final:  # not compressed, and often one strip
            step, row = max(1, _PIXELS_AT_ONCE // width), width * bands
            for top in range(0, height, step):
                parts = []
                for plane in range(planes):
                    file.filehandle.seek(page.dataoffsets[0] + (plane * height + top) * row * page.dtype.itemsize)
                    parts.append(
                        file.filehandle.read_array(file.byteorder + page.dtype.char, min(step, height - top) * row)
                    )
                yield _joined([part.reshape(-1, width, bands) for part in parts], 2)
        else:
            across = -(-width // page.tilewidth) if page.is_tiled else 1
            for by_plane in np.arange(len(page.dataoffsets)).reshape(planes, -1, across).swapaxes(0, 1).tolist():
                yield _joined([_joined([_segment(page, at) for at in row], 1)[:, :width] for row in by_plane], 2)


def _segment(page: Any, index: int) -> Samples:
    size, content = page.databytecounts[index], None
    if size:
        page.parent.filehandle.seek(page.dataoffsets[index])
        if len(content := page.parent.filehandle.read(min(size, page.parent.filehandle.size))) < size:
            raise EOFError("a strip or tile is past the file's end")
    samples, _, shape = page.decode(content, index, jpegtables=page.jpegtables, jpegheader=page.jpegheader)
    return np.full(shape[1:], _nodata(page) or 0, page.dtype) if samples is None else np.asarray(samples[0])


def _joined(parts: list[Samples], axis: int) -> Samples:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis)
