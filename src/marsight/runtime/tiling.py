"""A panorama goes through the network in overlapping tiles, so that memory does not grow with its length."""

from collections.abc import Callable

import numpy as np

from marsight.arrays import Bytes, Floats
from marsight.runtime.outputs import Outputs
from marsight.runtime.preprocessing import STRIDE

_TILE, _OVERLAP = 512, 96


def run_in_tiles(run: Callable[[Bytes], Outputs], grey: Bytes) -> Outputs:
    """Maps fade from one tile into the next, which leaves no seam. Vectors are the tiles' mean."""
    axis = int(grey.shape[1] > grey.shape[0])
    length = grey.shape[axis]
    size = max(_TILE, grey.shape[1 - axis] + _OVERLAP)
    if length <= size + _OVERLAP:
        return run(grey)
    count = -(-(length - _OVERLAP) // (size - _OVERLAP))
    size = -(-(length + (count - 1) * _OVERLAP) // (count * STRIDE)) * STRIDE
    starts = (np.linspace(0, length - size, count) // STRIDE).astype(int) * STRIDE
    edge = np.minimum(np.arange(size) + 0.5, size - 0.5 - np.arange(size))
    fade = np.minimum(edge, _OVERLAP).astype(np.float32) ** 2
    total = np.zeros(length, np.float32)
    for start in starts:
        total[start : start + size] += fade

    sums: dict[str, Floats] = {}
    for start in starts:
        share = fade / total[start : start + size]
        for name, values in vars(run(grey.take(range(start, start + size), axis))).items():
            if values is not None and values.ndim == 1:
                sums[name] = sums.get(name, 0) + values / count
            elif values is not None:
                step = size // values.shape[1 + axis]
                if name not in sums:
                    sums[name] = np.zeros((len(values), *(side // step for side in grey.shape)), np.float32)
                part = np.moveaxis(sums[name], 1 + axis, -1)[..., start // step : (start + size) // step]
                part += np.moveaxis(values, 1 + axis, -1) * share[step // 2 :: step]
    return Outputs(**sums)
