"""Frames that cannot be judged, whatever a network makes of them."""

import numpy as np

from marsight.arrays import Bytes
from marsight.runtime.area import Verdict
from marsight.runtime.preprocessing import BLACK

MIN_SIDE = 96
"""Below this a rock of 1% of the frame is under ten pixels wide."""
_BLOCK = 4
_MOST_DAMAGE = 0.7


def too_small(shape: tuple[int, int]) -> str | None:
    if min(shape) < MIN_SIDE:
        return f"The frame is {shape[1]}x{shape[0]}, too small to judge; each side needs {MIN_SIDE} pixels."
    return None


def if_damaged(strength: float) -> Verdict | None:
    """Past this, hazards can vanish without leaving the network in any doubt."""
    if strength < _MOST_DAMAGE:
        return None
    return Verdict("report", f"Blur, noise or dust may hide hazards: the frame's damage is {strength:.2f} of 1.")


def blank(grey: Bytes) -> str | None:
    """Why a frame at the network's size is blank (flat, a smooth gradient or pure noise), or None."""
    rows = grey[::8].astype(np.float32)
    lit = rows > BLACK
    if lit.mean() < 0.05:
        return f"The frame is blank: {1 - lit.mean():.0%} of it is black."
    steps = rows[:, 2 * _BLOCK :] - 2 * rows[:, _BLOCK:-_BLOCK] + rows[:, : -2 * _BLOCK]
    inside = lit[:, 2 * _BLOCK :] & lit[:, _BLOCK:-_BLOCK] & lit[:, : -2 * _BLOCK]
    detail = float(np.abs(steps[inside]).mean()) if inside.any() else 0
    if detail < 1:
        return f"The frame is blank: its detail is {detail:.1f} grey levels."
    # Ground looks alike over a few pixels, and noise does not.
    pairs = lit[:, 2:] & lit[:, :-2]
    likeness = 1 - float(np.square((rows[:, 2:] - rows[:, :-2])[pairs]).mean() / (2 * rows[lit].var()))
    if likeness < 0.05:
        return f"The frame is blank but for noise: nearby pixels correlate by {likeness:.2f}."
    return None
