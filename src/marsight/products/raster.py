"""A picture as a reader found it, before it is made a Frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from marsight.arrays import Samples
from marsight.errors import ProductError
from marsight.products.names import Identity

MAX_PIXELS = 250_000_000
"""Above a 20992x10496 panorama, and below what exhausts a workstation."""
LARGE = 2048 * 1024
"""A picture of more pixels is not held whole, where its format and its reader's needs allow."""

SideNeeded = Callable[[tuple[int, int]], int | None]
"""From an image's height and width, the least short side that its reader needs, or None for all of it."""


@dataclass(frozen=True)
class Raster:
    shape: tuple[int, int]
    rows: Callable[[slice], Samples]
    """Gives (rows, width) or (rows, width, bands), of any numeric type. It is asked once for each row, from the top."""
    special: Sequence[Any] = ()
    """The values that mark a pixel as missing."""
    orientation: int = 1
    """As in EXIF."""
    full_shape: tuple[int, int] | None = None
    """The stored height and width, where the decoder reduced them."""
    identity: Identity = field(default_factory=Identity)
    colour_dropped: bool = False

    @classmethod
    def of(cls, samples: Samples, **fields: Any) -> Self:
        """From grey, or 1 to 4 bands on the last or the first axis."""
        if samples.dtype.kind not in "buif" or samples.size == 0 or samples.ndim not in (2, 3):
            raise ProductError(f"an array of shape {samples.shape} and type {samples.dtype} is not an image")
        if samples.ndim == 3 and samples.shape[2] > 4:
            if samples.shape[0] > 4:
                raise ProductError(
                    f"an array of shape {samples.shape} is neither grey nor colour; pick one band, or three"
                )
            samples = np.moveaxis(samples, 0, 2)
        return cls((samples.shape[0], samples.shape[1]), samples.__getitem__, **fields)


def check_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise ProductError(
            f"the image is {width}x{height}, over the limit of {MAX_PIXELS // 10**6} megapixels; reduce or cut it"
        )
