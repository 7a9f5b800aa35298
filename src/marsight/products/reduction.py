"""Average a picture's pixels in square blocks, a strip at a time, so that memory does not grow with the picture."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from marsight.arrays import Flags, Samples
from marsight.products.missing import blackened, separate
from marsight.products.orientation import mirrored, stored_backwards
from marsight.products.raster import Raster
from marsight.products.stretch import probe_of

_STRIP_PIXELS = 1 << 17


class Reduced(NamedTuple):
    samples: Samples
    """Each block's mean over the pixels that hold data, in their own type."""
    empty: Flags | None
    """The blocks with no such pixel."""
    gaps: Flags | None
    """The blocks that are mostly missing, with a margin that covers the rest of each such gap."""
    probe: Samples
    """Some of the stored values, since means have lost their range."""


def reduced(raster: Raster, step: int) -> Reduced:
    """Blocks start at the corner that is shown top left, so how a picture is stored does not change them."""
    (height, width), turn = raster.shape, raster.orientation
    rows, backwards = step * max(1, _STRIP_PIXELS // (step * width)), stored_backwards(turn)[0]
    edges = [0, *range((height % rows if backwards else 0) or rows, height, rows), height]
    means, shares, probes = [], [], []
    for top, bottom in pairwise(edges):
        samples, missing = separate(mirrored(raster.rows(slice(top, bottom)), turn), raster.special)
        shares.append(None if missing is None else _means(missing, step))
        means.append(_block_means(samples, missing, shares[-1], step))
        probes.append(probe_of(samples, missing, step))
    order = -1 if backwards else 1
    mean, probe = mirrored(np.concatenate(means[::order]), turn), np.concatenate(probes)
    if all(share is None for share in shares):
        return Reduced(mean, None, None, probe)
    strips = [np.zeros(m.shape[:2], np.float32) if s is None else s for m, s in zip(means, shares, strict=True)]
    lost = np.concatenate(strips[::order])
    return Reduced(mean, mirrored(lost > 1 - 0.5 / step**2, turn), mirrored(_grown(lost > 0.5), turn), probe)


def _block_means(samples: Samples, missing: Flags | None, share_missing: Samples | None, step: int) -> Samples:
    if missing is None and samples.dtype == np.uint8:
        return np.asarray(Image.fromarray(samples).reduce(step))
    bands, present = np.moveaxis(np.atleast_3d(samples), 2, 0), 1 if share_missing is None else 1 - share_missing
    sums = (_means(band if missing is None else blackened(band, missing), step) for band in bands)
    mean = np.dstack([band / np.maximum(present, 1e-6) for band in sums])
    mean = (mean if samples.dtype.kind == "f" else np.floor(mean + 0.5)).astype(samples.dtype)
    return mean if samples.ndim == 3 else mean[..., 0]


def _means(band: Samples, step: int) -> Samples:
    return np.asarray(Image.fromarray(band.astype(np.float32)).reduce(step))


def _grown(blocks: Flags) -> Flags:
    """By one block all round. The last blocks may be cut short, which shifts the others by up to one more."""
    for view in (blocks, blocks.T):
        view[:-1] |= view[1:]
        view[1:] |= view[:-1]
        view[1:] |= view[:-1]
    return blocks
