"""Average a picture's pixels in square blocks, a strip at a time, so that memory does not grow with the picture."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from marsight.arrays import Flags, Samples
from marsight.products.missing import blackened, separate
from marsight.products.raster import Raster

_STRIP_PIXELS = 1 << 17


class Reduced(NamedTuple):
    samples: Samples
    """Each block's mean over the pixels that hold data, in their own type."""
    empty: Flags | None
    """The blocks with no such pixel."""
    gaps: Flags | None
    """The blocks that are mostly missing, with a margin that covers the rest of each such gap."""


def reduced(raster: Raster, step: int) -> Reduced:
    height, width = raster.shape
    rows = step * max(1, _STRIP_PIXELS // (step * width))
    means, lost = [], None
    for top in range(0, height, rows):
        samples, missing = separate(raster.rows(slice(top, min(top + rows, height))), raster.special)
        if missing is None and samples.dtype == np.uint8:
            means.append(np.asarray(Image.fromarray(samples).reduce(step)))
            continue
        bands = list(np.moveaxis(np.atleast_3d(samples), 2, 0))
        share: Samples | float = 0
        if missing is not None:
            lost = np.zeros((-(-height // step), -(-width // step)), np.float32) if lost is None else lost
            lost[top // step : (top + rows) // step] = share = _means(missing, step)
            bands = [blackened(band, missing) for band in bands]
        mean = np.dstack([_means(band, step) / np.maximum(1 - share, 1e-6) for band in bands])
        mean = (mean if samples.dtype.kind == "f" else np.rint(mean)).astype(samples.dtype)
        means.append(mean if samples.ndim == 3 else mean[..., 0])
    if lost is None:
        return Reduced(np.concatenate(means), None, None)
    return Reduced(np.concatenate(means), lost > 1 - 0.5 / step**2, _grown(lost > 0.5))


def _means(band: Samples, step: int) -> Samples:
    return np.asarray(Image.fromarray(band.astype(np.float32)).reduce(step))


def _grown(blocks: Flags) -> Flags:
    """By one block all round. The last blocks may be cut short, which shifts the others by up to one more."""
    for view in (blocks, blocks.T):
        view[:-1] |= view[1:]
        view[1:] |= view[:-1]
        view[1:] |= view[:-1]
    return blocks
