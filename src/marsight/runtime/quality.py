"""Frames that cannot be judged, whatever a network makes of them."""

import numpy as np

from marsight.arrays import Bytes, Flags, Floats
from marsight.products import Frame
from marsight.runtime.area import Verdict
from marsight.runtime.preprocessing import BLACK, to_grey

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


def blank(frame: Frame, grey: Bytes) -> str | None:
    """Why a frame is blank (flat, a smooth gradient or pure noise), or None. `grey` is it at the network's size."""
    # Enlarging makes neighbours alike, so noise is sought at the frame's own size.
    unenlarged = min(len(grey), frame.shape[0]), min(grey.shape[1], frame.shape[1])
    return _flat(grey) or _noise(grey if unenlarged == grey.shape else to_grey(frame, unenlarged))


def _probe(grey: Bytes) -> tuple[Floats, Flags]:
    rows = grey[:: 8 if grey.size >= 1 << 16 else 2].astype(np.float32)
    return rows, rows > BLACK


def _flat(grey: Bytes) -> str | None:
    rows, lit = _probe(grey)
    if lit.mean() < 0.05:
        return f"The frame is blank: {1 - lit.mean():.0%} of it is black."
    steps = rows[:, 2 * _BLOCK :] - 2 * rows[:, _BLOCK:-_BLOCK] + rows[:, : -2 * _BLOCK]
    inside = lit[:, 2 * _BLOCK :] & lit[:, _BLOCK:-_BLOCK] & lit[:, : -2 * _BLOCK]
    detail = float(np.abs(steps[inside]).mean()) if inside.any() else 0
    if detail < 1:
        return f"The frame is blank: its detail is {detail:.1f} grey levels."
    return None


def _noise(grey: Bytes) -> str | None:
    """Ground looks alike over a few pixels, and noise does not."""
    rows, lit = _probe(grey)
    pairs = lit[:, 2:] & lit[:, :-2]
    if not (pairs.any() and (spread := rows[lit].var())):
        return "The frame is blank but for noise: single pixels or lines are all that it shows."
    likeness = 1 - float(np.square((rows[:, 2:] - rows[:, :-2])[pairs]).mean() / (2 * spread))
    if likeness < 0.05:
        return f"The frame is blank but for noise: nearby pixels correlate by {likeness:.2f}."
    return None
