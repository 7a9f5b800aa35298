"""Samples of any depth become 8-bit grey levels."""

import numpy as np

from marsight.arrays import Bytes, Flags, Samples

_STRIP_SAMPLES = 1 << 16
_WIDENED_WHITES = (255, 255 << 2, 255 << 4, 4095, 255 << 8, 65535, 1, *(255 << bits for bits in (7, 6, 5, 3, 1)))


def probe_of(samples: Samples, missing: Flags | None, step: int) -> Samples:
    """Enough of the values that hold data to tell their range. 8-bit samples need none."""
    some = np.s_[:0] if samples.dtype == np.uint8 else np.s_[:: step | 1, :: step | 1]  # odd, for a mosaic's colours
    return (samples[some] if missing is None else samples[some][~missing[some]]).flatten()


def to_bytes(samples: Samples, probe: Samples) -> Bytes:
    """Scale by the data's own range: "16-bit" maxima run from 255 to 65535, and label statistics can be stale."""
    if samples.dtype == np.uint8:
        return samples
    black, white = _range(probe)
    pixels, rows = np.empty(samples.shape, np.uint8), max(1, _STRIP_SAMPLES // samples[0].size)
    with np.errstate(over="ignore", invalid="ignore"):  # only missing pixels overflow
        for top in range(0, len(samples), rows):
            levels = np.subtract(samples[top : top + rows], black, dtype=np.float32)
            levels *= 255 / (white - black)
            pixels[top : top + rows] = np.rint(levels, out=levels).clip(0, 255, out=levels)
    return pixels


def _range(probe: Samples) -> tuple[float, float]:
    if probe.size == 0:
        return 0, 255
    if white := _white_of_eight_bits(probe):
        return 0, white
    low, high = (float(value) for value in np.percentile(probe.astype(np.float64), [0.05, 99.95]))
    if high <= low:
        return 0, max(high, 255)
    # Zero stays black, which keeps tone and colour, unless the picture would then get under a quarter of the levels.
    return min(low, max(0, high - 4 * (high - low))), high


def _white_of_eight_bits(probe: Samples) -> float | None:
    """What 255 has become, if these are an 8-bit picture's levels in a wider type. They then get those levels back."""
    least, most, some = float(probe.min()), float(probe.max()), probe[:: len(probe) // 1000 | 1].astype(np.float64)
    for white in (white for white in _WIDENED_WHITES if least >= 0 and most <= white):
        levels = some * (255 / white)
        if np.abs(levels - levels.round()).max() < 0.07 and (
            most > white / 32 or (white == 255 and probe.dtype.kind != "f")
        ):
            return white
    return None
