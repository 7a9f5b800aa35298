"""Average a picture's pixels in square blocks, a strip at a time, so that memory does not grow with the picture."""

from typing import Any, NamedTuple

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
    """Blocks that cover every missing pixel, also once they are stretched over the picture's own size."""


def reduced(raster: Raster, step: int) -> Reduced:
    height, width = raster.shape
    rows = step * max(1, _STRIP_PIXELS // (step * width))
    means, lost = [], None
    for top in range(0, height, rows):
        samples, missing = separate(raster.rows(slice(top, min(top + rows, height))), raster.special)
        if missing is None:
            mean = _means(samples, step)
        else:
            lost = np.zeros((-(-height // step), -(-width // step)), np.float32) if lost is None else lost
            lost[top // step : (top + rows) // step] = share = _means(missing, step)
            mean = _means(blackened(samples, missing).astype(np.float32), step)
            mean = mean / np.maximum(1 - share, 1e-6).reshape(share.shape + (1,) * (mean.ndim - 2))
        means.append(mean if mean.dtype == samples.dtype else _as_type(mean, samples.dtype))
    if lost is None:
        return Reduced(np.concatenate(means), None, None)
    return Reduced(np.concatenate(means), lost > 1 - 0.5 / step**2, _grown(lost > 0))


def _means(samples: Samples, step: int) -> Samples:
    if samples.dtype == np.uint8:
        return np.asarray(Image.fromarray(samples).reduce(step))
    if samples.ndim == 3:
        return np.dstack([_means(band, step) for band in np.moveaxis(samples, 2, 0)])
    return np.asarray(Image.fromarray(samples.astype(np.float32)).reduce(step))


def _as_type(means: Samples, kind: np.dtype[Any]) -> Samples:
    return (means if kind.kind == "f" else np.rint(means)).astype(kind)


def _grown(blocks: Flags) -> Flags:
    """The last row and column of blocks may be cut short, so stretching shifts the others by up to one block."""
    blocks[1:] |= blocks[:-1]
    blocks[:, 1:] |= blocks[:, :-1]
    return blocks
